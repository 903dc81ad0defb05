package dev.cleat.internal.memory;

import dev.cleat.CleatException;
import dev.cleat.internal.queue.ContextLock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Detects unchecked kernels that write just outside a buffer on a CPU device, where they would
 * otherwise corrupt the JVM's memory.
 *
 * <p>Each block lies between two {@link GuardZones}, which are verified at the first wait after a
 * kernel has used the block. Guarded by the {@link ContextLock}.
 */
public final class OverrunDetector {
  private static final int MAX_REPORT_COUNT = 8;

  private final ContextLock lock;
  private final Set<MemoryBlock> unverifiedBlocks = new LinkedHashSet<>();
  private final List<String> reports = new ArrayList<>();
  private int canaryPhase;

  public OverrunDetector(ContextLock lock) {
    this.lock = lock;
  }

  /**
   * Throws {@link CleatException} if a kernel that has ended wrote into a guard zone.
   *
   * @param retainsReports whether the next check throws for the same overruns again. A wait whose
   *     exception may go unobserved, such as one in the background, passes true.
   */
  public void checkForOverruns(boolean retainsReports) {
    synchronized (lock) {
      if (!unverifiedBlocks.isEmpty()) {
        unverifiedBlocks.removeIf(this::verifyIfIdle);
      }
      if (!reports.isEmpty()) {
        String message =
            String.join("\n", reports) + "\nCheck the range and the indices against the length.";
        if (!retainsReports) {
          reports.clear();
        }
        throw new CleatException(message);
      }
    }
  }

  GuardZones createGuardZones(long hostAddress, long blockBytes) {
    canaryPhase = (canaryPhase + 1) % GuardZones.CANARY_PERIOD;
    return new GuardZones(hostAddress, blockBytes, canaryPhase);
  }

  /** Records that a kernel parameter has received {@code allocation}. */
  void recordKernelUse(Allocation allocation, String parameterLabel) {
    GuardZones zones = allocation.block.guardZones;
    if (zones != null && zones.recordKernelUse(allocation.label, parameterLabel)) {
      unverifiedBlocks.add(allocation.block);
    }
  }

  /** Verifies an idle block for the last time. The next check reports any overrun. */
  void verifyBeforeFree(MemoryBlock block) {
    if (unverifiedBlocks.remove(block)) {
      verifyBlock(block);
    }
  }

  private boolean verifyIfIdle(MemoryBlock block) {
    if (!block.isIdle()) {
      return false;
    }
    verifyBlock(block);
    return true;
  }

  private void verifyBlock(MemoryBlock block) {
    String report = block.guardZones == null ? null : block.guardZones.verifyAndReset();
    if (report != null && reports.size() < MAX_REPORT_COUNT) {
      reports.add(report);
    }
  }
}
