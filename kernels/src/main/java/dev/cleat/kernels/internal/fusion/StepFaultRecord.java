package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.ir.DebugInfo;
import dev.cleat.internal.parallel.SiteExceptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * The {@link FaultRecord} of an {@link IrStep} that has checks. An entry holds the fault code of a
 * check, its two values, and the element's index as the work-item.
 */
public final class StepFaultRecord implements DeferredBuffer {
  /** The name of the step's parameter for the record, the only buffer that a step writes. */
  static final String PARAMETER_NAME = "cleat_ir_faults";

  private final DebugInfo debugInfo;

  StepFaultRecord(DebugInfo debugInfo) {
    this.debugInfo = debugInfo;
  }

  /** Returns the fault code of the check at {@code site}. */
  static int getCode(int site) {
    return Faults.FIRST_SITE_CODE + site;
  }

  /** Waits for the device, and returns the entry of the lowest element in a record's buffer. */
  static Optional<FaultRecord.Entry> readFirstEntry(Buffer<?> buffer) {
    ByteBuffer bytes = ByteBuffer.wrap(buffer.reinterpret(Type.UCHAR).read());
    return FaultRecord.findFirstEntry(bytes.order(ByteOrder.nativeOrder()));
  }

  @Override
  public Buffer<?> createBuffer(Context context) {
    return context.buffer(Type.ULONG, FaultRecord.SIZE / Long.BYTES);
  }

  /**
   * Returns the exception of a failed check.
   *
   * @param index the index of the element, or -1 in a reducer
   */
  public Throwable createException(int code, long index, long firstValue, long secondValue) {
    return new SiteExceptions(debugInfo, PipelineRun.class)
        .create(
            code - Faults.FIRST_SITE_CODE,
            index < 0 ? "the reducer" : "element " + index,
            firstValue,
            secondValue);
  }
}
