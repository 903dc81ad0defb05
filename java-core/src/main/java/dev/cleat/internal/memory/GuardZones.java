package dev.cleat.internal.memory;

import dev.cleat.internal.driver.os.HostMemory;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The canary bytes before and after one block of host memory. See {@link OverrunDetector}. */
final class GuardZones {
  static final int LEADING_BYTES = 1024;

  /**
   * The canary repeats the bytes 0x3B to 0x41. They read as floats of moderate magnitude, which any
   * arithmetic changes. Blocks start at different phases of the period, so that a copy of one
   * block's zone over another's is detected too.
   */
  static final int CANARY_PERIOD = 7;

  private static final int FIRST_CANARY_BYTE = 0x3B;
  private static final int MIN_TRAILING_BYTES = 4 << 10;
  private static final int MAX_TRAILING_BYTES = 64 << 10;
  private static final byte[] CANARY = new byte[MAX_TRAILING_BYTES + CANARY_PERIOD];

  static {
    for (int i = 0; i < CANARY.length; i++) {
      CANARY[i] = (byte) (FIRST_CANARY_BYTE + i % CANARY_PERIOD);
    }
  }

  private final ByteBuffer leadingZone;
  private final ByteBuffer trailingZone;
  private final int phase;

  /** The kernel parameters that have received the block since it was last verified. */
  private final Set<String> parameterLabels = new LinkedHashSet<>();

  private String allocationLabel = "";

  /** Writes the zones around the {@code blockBytes} bytes at {@code hostAddress}. */
  GuardZones(long hostAddress, long blockBytes, int phase) {
    this.leadingZone = HostMemory.asByteBuffer(hostAddress - LEADING_BYTES, LEADING_BYTES);
    this.trailingZone =
        HostMemory.asByteBuffer(hostAddress + blockBytes, computeTrailingBytes(blockBytes));
    this.phase = phase;
    writeCanaries();
  }

  /** The size of the zone after a block. */
  static int computeTrailingBytes(long blockBytes) {
    return Math.clamp(blockBytes, MIN_TRAILING_BYTES, MAX_TRAILING_BYTES);
  }

  /** Records a kernel argument, and returns whether it is the first since the last verification. */
  boolean recordKernelUse(String allocationLabel, String parameterLabel) {
    boolean isFirstUse = parameterLabels.isEmpty();
    parameterLabels.add(parameterLabel);
    this.allocationLabel = allocationLabel;
    return isFirstUse;
  }

  /** Returns null if both zones are intact. Otherwise restores them, and describes the overrun. */
  @Nullable String verifyAndReset() {
    int trailingIndex = findFirstMismatch(trailingZone);
    int leadingIndex = findFirstMismatch(leadingZone);
    String report = null;
    if (trailingIndex >= 0 || leadingIndex >= 0) {
      String location =
          trailingIndex >= 0
              ? "past the end of %s, from byte %d after it"
                  .formatted(allocationLabel, trailingIndex)
              : "before the start of %s, by %d bytes"
                  .formatted(allocationLabel, LEADING_BYTES - leadingIndex);
      report =
          "A kernel wrote %s. It was used by %s."
              .formatted(location, String.join(", ", parameterLabels));
      writeCanaries();
    }
    parameterLabels.clear();
    return report;
  }

  private void writeCanaries() {
    leadingZone.put(0, CANARY, phase, leadingZone.capacity());
    trailingZone.put(0, CANARY, phase, trailingZone.capacity());
  }

  private int findFirstMismatch(ByteBuffer zone) {
    return zone.mismatch(ByteBuffer.wrap(CANARY, phase, zone.capacity()));
  }
}
