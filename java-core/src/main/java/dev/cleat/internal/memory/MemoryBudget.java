package dev.cleat.internal.memory;

import com.sun.management.OperatingSystemMXBean;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.queue.ContextLock;
import java.lang.management.ManagementFactory;

/**
 * A context's memory limit, and the thresholds that follow from it.
 *
 * <p>Querying the host's memory size slows start-up, so the default limit is computed only when
 * usage exceeds {@link #UNCHECKED_BYTES}. Guarded by the {@link ContextLock}.
 */
final class MemoryBudget {
  /** An amount that fits on every machine. */
  private static final long UNCHECKED_BYTES = 64L << 20;

  private static final long MAX_SLACK_BYTES_IN_HOST_MEMORY = 1L << 30;
  private static final long NOT_COMPUTED = -1;

  private final NativeDevice device;
  private long limitBytes = NOT_COMPUTED;

  MemoryBudget(NativeDevice device) {
    this.device = device;
  }

  /** The limit. By default it is the device's memory, and at most 3/4 of the host's if shared. */
  long getLimitBytes() {
    if (limitBytes == NOT_COMPUTED) {
      limitBytes = device.globalMemoryBytes;
      if (device.usesHostMemory()
          && ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean host) {
        limitBytes = Math.min(limitBytes, host.getTotalMemorySize() / 4 * 3);
      }
    }
    return limitBytes;
  }

  void setLimitBytes(long bytes) {
    limitBytes = bytes;
  }

  /** Whether {@code bytes} must be compared with {@link #getLimitBytes}. */
  boolean needsLimitCheck(long bytes) {
    return limitBytes != NOT_COMPUTED || bytes > UNCHECKED_BYTES;
  }

  /**
   * How many bytes may be pooled, may await a deferred free, or may accumulate before a garbage
   * collection: an eighth of the limit.
   *
   * @param currentBytes the amount that the caller compares with the result
   */
  long getSlackBytes(long currentBytes) {
    if (!needsLimitCheck(currentBytes)) {
      return UNCHECKED_BYTES;
    }
    long slackBytes = getLimitBytes() / 8;
    return device.usesHostMemory()
        ? Math.min(slackBytes, MAX_SLACK_BYTES_IN_HOST_MEMORY)
        : slackBytes;
  }
}
