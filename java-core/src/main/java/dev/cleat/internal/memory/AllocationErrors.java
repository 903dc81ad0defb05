package dev.cleat.internal.memory;

import static dev.cleat.internal.util.Sizes.formatBytes;

import dev.cleat.CleatException;
import dev.cleat.MemoryUse;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.util.OutOfMemoryAdvice;
import java.util.List;
import java.util.stream.Collectors;

/** Creates the exceptions for allocations that cannot be satisfied. */
final class AllocationErrors {
  private static final int MAX_LISTED_ALLOCATION_COUNT = 5;

  private AllocationErrors() {}

  /** The request exceeds the device's limit for a single buffer. */
  static CleatException createTooLargeError(String label, long bytes, NativeDevice device) {
    return new CleatException(
        OutOfMemoryAdvice.MESSAGE_PREFIX
            + "%s needs %s, and %s allows at most %s in one buffer."
                .formatted(
                    label,
                    formatBytes(bytes),
                    device.name,
                    formatBytes(device.maxAllocationBytes)));
  }

  /** The request exceeds what remains of the context's limit, or the driver rejected it. */
  static CleatException createExhaustedError(
      String label,
      long bytes,
      NativeDevice device,
      long limitBytes,
      long liveBytes,
      List<MemoryUse.Entry> largestFirst) {
    String listing =
        largestFirst.stream()
            .limit(MAX_LISTED_ALLOCATION_COUNT)
            .map(entry -> "\n  " + entry.label() + ", " + formatBytes(entry.bytes()))
            .collect(Collectors.joining());
    return new CleatException(
        OutOfMemoryAdvice.MESSAGE_PREFIX
            + "%s needs %s on %s. Of %s, %s is live in %d objects%s%s\n%s"
                .formatted(
                    label,
                    formatBytes(bytes),
                    device.name,
                    formatBytes(limitBytes),
                    formatBytes(liveBytes),
                    largestFirst.size(),
                    largestFirst.isEmpty() ? "." : ". The largest:",
                    listing,
                    liveBytes + bytes > limitBytes
                        ? "Close what you no longer need, or use a scope."
                        : "Other contexts or programs hold the rest."));
  }
}
