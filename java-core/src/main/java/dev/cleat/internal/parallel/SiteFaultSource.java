package dev.cleat.internal.parallel;

import dev.cleat.internal.fault.FaultMonitor;
import dev.cleat.internal.fault.FaultSource;
import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.range.launch.LaunchInputs;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Turns the fault records of a generated kernel into the exceptions of its check sites. */
final class SiteFaultSource implements FaultSource {
  private final DebugInfo debugInfo;
  private final boolean isInterruptible;

  /** For each dimension, what the kernel adds to the driver's global ID. */
  private final long[] idOffsets;

  SiteFaultSource(DebugInfo debugInfo, boolean isInterruptible, long[] idOffsets) {
    this.idOffsets = Arrays.copyOf(idOffsets, LaunchInputs.MAX_DIMENSION_COUNT);
    this.debugInfo = debugInfo;
    this.isInterruptible = isInterruptible;
  }

  SiteFaultSource withIdOffsets(long[] offsets) {
    return new SiteFaultSource(debugInfo, isInterruptible, offsets);
  }

  @Override
  public String getKernelName() {
    return debugInfo.name();
  }

  @Override
  public boolean isInterruptible() {
    return isInterruptible;
  }

  @Override
  public Throwable createException(ByteBuffer record) {
    FaultRecord.Entry entry = FaultRecord.findFirstEntry(record).orElseThrow().addToId(idOffsets);
    return new SiteExceptions(debugInfo, FaultMonitor.class)
        .create(
            RecordFaultStrategy.getSiteIndex(entry),
            entry.formatWorkItem(),
            entry.index(),
            entry.size());
  }
}
