package dev.cleat;

import dev.cleat.internal.launch.NdRange;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The work-items of a launch, in one to three dimensions: OpenCL's NDRange. An offset shifts the
 * global IDs without changing their number. If no local size is set, Cleat selects one. Ranges are
 * immutable.
 */
public final class Range {
  /** Indexed by the dimension count minus 1. */
  private static final long[][] ZERO_OFFSETS = {new long[1], new long[2], new long[3]};

  private final long[] globalSize;
  private final long[] offset;
  private final long @Nullable [] localSize;
  private final long workItemCount;

  private Range(long[] globalSize, long[] offset, long @Nullable [] localSize) {
    this.globalSize = globalSize;
    this.offset = offset;
    this.localSize = localSize;
    long count = 1;
    try {
      for (int d = 0; d < globalSize.length; d++) {
        if (globalSize[d] < 0 || offset[d] < 0) {
          throw new IllegalArgumentException(
              "A range's sizes and offsets must be non-negative, but the range was " + this + ".");
        }
        if (localSize != null) {
          checkLocalSize(globalSize[d], localSize[d], d);
        }
        count = Math.multiplyExact(count, globalSize[d]);
        var _ = Math.addExact(offset[d], globalSize[d]);
      }
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(
          "The range " + this + " is too large: its work-item count and IDs must fit in a long.",
          e);
    }
    this.workItemCount = count;
  }

  /**
   * Creates a one-dimensional range that starts at ID 0.
   *
   * @param size the number of work-items
   * @return the range
   * @throws IllegalArgumentException if {@code size} is negative
   */
  public static Range of(long size) {
    return new Range(new long[] {size}, ZERO_OFFSETS[0], null);
  }

  /**
   * Creates a range that starts at ID 0 in each dimension, as in {@code of(width, height)}.
   *
   * @param sizes the number of work-items in each of one to three dimensions
   * @return the range
   * @throws IllegalArgumentException if there are no sizes or more than three, if one is negative,
   *     or if their product overflows
   */
  public static Range of(long... sizes) {
    if (sizes.length < 1 || sizes.length > ZERO_OFFSETS.length) {
      throw new IllegalArgumentException(
          "A range has one to three dimensions, but got " + Arrays.toString(sizes) + ".");
    }
    return new Range(sizes.clone(), ZERO_OFFSETS[sizes.length - 1], null);
  }

  /**
   * Creates a one-dimensional range from an interval of IDs.
   *
   * @param from the first ID, inclusive
   * @param to the last ID, exclusive
   * @return the range
   * @throws IllegalArgumentException unless {@code 0 <= from <= to}
   */
  public static Range between(long from, long to) {
    return between(new long[] {from}, new long[] {to});
  }

  /**
   * Creates a range from an interval of IDs in each dimension.
   *
   * @param from the first IDs, inclusive
   * @param to the last IDs, exclusive
   * @return the range
   * @throws IllegalArgumentException unless both have the same length of one to three, and {@code 0
   *     <= from[d] <= to[d]}
   */
  public static Range between(long[] from, long[] to) {
    long[] sizes = of(to).checkAndCopy("start", from);
    for (int d = 0; d < to.length; d++) {
      if (to[d] < from[d]) {
        throw new IllegalArgumentException(
            "A range cannot end at " + to[d] + ", before its start at " + from[d] + ".");
      }
      sizes[d] = to[d] - from[d];
    }
    return of(sizes).offset(from);
  }

  /**
   * Sets the global offset.
   *
   * @param firstIds the first ID in each dimension
   * @return a range with the same sizes
   * @throws IllegalArgumentException unless there is one non-negative ID for each dimension
   */
  public Range offset(long... firstIds) {
    return new Range(globalSize, checkAndCopy("offset", firstIds), localSize);
  }

  /**
   * Sets the local size.
   *
   * @param sizes the size of a work-group in each dimension
   * @return a range with the same work-items
   * @throws IllegalArgumentException unless each dimension has a positive size that divides its
   *     global size
   */
  public Range local(long... sizes) {
    return new Range(globalSize, offset, checkAndCopy("local size", sizes));
  }

  /**
   * Sets the local size, and rounds each global size up to a multiple of it. The kernel must
   * recognize the extra work-items by their IDs, and keep them from writing.
   *
   * @param sizes the size of a work-group in each dimension
   * @return the smallest range of whole work-groups that covers this one
   * @throws IllegalArgumentException unless there is one positive size for each dimension
   */
  public Range tiled(long... sizes) {
    long[] tileSize = checkAndCopy("tile size", sizes);
    long[] roundedSize = globalSize.clone();
    for (int d = 0; d < tileSize.length; d++) {
      // The constructor rejects a tile size below 1, and a sum that has overflowed.
      roundedSize[d] += tileSize[d] < 1 ? 0 : Math.floorMod(-globalSize[d], tileSize[d]);
    }
    return new Range(roundedSize, offset, tileSize);
  }

  /** {@return the total number of work-items} */
  public long count() {
    return workItemCount;
  }

  /** {@return the number of work-items in each dimension} */
  public List<Long> sizes() {
    return toList(globalSize);
  }

  /** {@return the first ID in each dimension} */
  public List<Long> offsets() {
    return toList(offset);
  }

  /** {@return the local size in each dimension, or an empty list if Cleat selects it} */
  public List<Long> localSizes() {
    return localSize == null ? List.of() : toList(localSize);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Range that
        && Arrays.equals(globalSize, that.globalSize)
        && Arrays.equals(offset, that.offset)
        && Arrays.equals(localSize, that.localSize);
  }

  @Override
  public int hashCode() {
    return Objects.hash(
        Arrays.hashCode(globalSize), Arrays.hashCode(offset), Arrays.hashCode(localSize));
  }

  @Override
  public String toString() {
    return NdRange.formatSizes(globalSize)
        + (Arrays.equals(offset, ZERO_OFFSETS[offset.length - 1]) ? "" : " from " + offsets())
        + (localSize == null ? "" : " in groups of " + NdRange.formatSizes(localSize));
  }

  NdRange toNdRange() {
    return new NdRange(this, offset, globalSize, localSize);
  }

  Range withoutLocalSize() {
    return new Range(globalSize, offset, null);
  }

  static List<Long> toList(long[] values) {
    // A stream would add a tenth of a microsecond to each launch that reads its range.
    Long[] boxed = new Long[values.length];
    Arrays.setAll(boxed, i -> values[i]);
    return List.of(boxed);
  }

  private static void checkLocalSize(long globalSize, long localSize, int dimension) {
    if (localSize < 1) {
      throw new IllegalArgumentException(
          "A local size must be positive, but got " + localSize + ".");
    }
    if (globalSize % localSize != 0) {
      throw new IllegalArgumentException(
          ("The local size %s does not divide the global size %s in dimension %s. Leave the local"
                  + " size out, or round up to %s with %s, and let the extra work-items do nothing.")
              .formatted(
                  localSize,
                  globalSize,
                  dimension,
                  (globalSize / localSize + 1) * localSize,
                  NdRange.TILED_METHOD_NAME));
    }
  }

  /** Checks that {@code values} has one element for each dimension, and returns a copy. */
  private long[] checkAndCopy(String valueName, long[] values) {
    if (values.length != globalSize.length) {
      throw new IllegalArgumentException(
          "The range %s needs one %s for each dimension, but got %s."
              .formatted(this, valueName, Arrays.toString(values)));
    }
    return values.clone();
  }
}
