package dev.cleat.internal.launch;

import dev.cleat.Range;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Range} with its arrays, which have one element for each dimension and must not be
 * modified.
 *
 * @param localSize null if Cleat selects the local size
 */
@SuppressWarnings("ArrayRecordComponent") // Instances are never compared.
public record NdRange(Range range, long[] offset, long[] globalSize, long @Nullable [] localSize) {
  /** How error messages refer to {@link Range#tiled}. */
  public static final String TILED_METHOD_NAME = "Range.tiled, or in Clojure :tile";

  /** Formats sizes as in {@code 640 x 480}. */
  public static String formatSizes(long[] sizes) {
    return Arrays.stream(sizes).mapToObj(Long::toString).collect(Collectors.joining(" x "));
  }

  public int getDimensionCount() {
    return globalSize.length;
  }

  long getWorkItemCount() {
    return range.count();
  }

  @Override
  public String toString() {
    return range.toString();
  }

  /** Returns one value for each dimension as a {@code ulong4} argument. */
  static byte[] encodeUlong4(long[] values, long unusedLaneValue) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * Long.BYTES).order(ByteOrder.nativeOrder());
    for (int lane = 0; bytes.hasRemaining(); lane++) {
      bytes.putLong(lane < values.length ? values[lane] : unusedLaneValue);
    }
    return bytes.array();
  }
}
