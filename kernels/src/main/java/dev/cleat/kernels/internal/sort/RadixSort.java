package dev.cleat.kernels.internal.sort;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import dev.cleat.kernels.internal.map.Mapping;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.scan.Scan;
import dev.cleat.kernels.internal.sort.SegmentSort.IndexRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One stable radix sort with 8-bit digits. Its buffers belong to the caller's scope.
 *
 * <p>The general case is a least-significant-digit (LSD) sort. Each pass counts the digits of every
 * span, scans the counts into output offsets, and scatters the keys. A digit that is the same in
 * all keys is skipped. There are three shortcuts:
 *
 * <ul>
 *   <li>A GPU sorts small inputs with {@link MergeSort}.
 *   <li>A GPU may sort by the high digits alone, and leave the rest to {@link SegmentSort}.
 *   <li>A CPU partitions by the most significant digit (MSD) first, if the buckets are balanced,
 *       and then sorts each bucket within one core's cache.
 * </ul>
 */
final class RadixSort {
  private static final int DIGIT_BITS = 8;
  private static final int RADIX = 1 << DIGIT_BITS;

  /** Up to this length, one CPU core sorts all keys in one launch. */
  private static final int MAX_SINGLE_CORE_LENGTH = 1 << 16;

  private static final int CPU_ITEMS_PER_THREAD = 16;

  // The local memory for one work-item's part of a tile, which holds keys and then the payload.
  private static final int BALLOT_TILE_BYTES_PER_THREAD = 80;
  private static final int PORTABLE_TILE_BYTES_PER_THREAD = 48;

  // The groups that are resident on a compute unit. More spans would only add partial writes.
  private static final int BALLOT_GROUPS_PER_UNIT = 2;
  private static final int PORTABLE_GROUPS_PER_UNIT = 8;

  /** A range that {@link SegmentSort} leaves is sorted apart if it is at most 1/16 of the keys. */
  private static final int LEFTOVER_LENGTH_DIVISOR = 16;

  private final Context context;
  private final SortBuffers input;
  private final boolean hasPayload;
  private final boolean isCpu;
  private final long length;
  private final int keyBits;
  private final SpanLayout layout;
  private final KernelSpec spec;

  /** The elements of {@code payload} have 1, 2, 4 or 8 bytes. */
  RadixSort(Buffer<?> keys, @Nullable Buffer<?> payload) {
    ElementTypes.checkScalar(keys.type(), "The keys of a sort");
    context = keys.context();
    // The passes compare raw bytes, so every true must be the same byte.
    Buffer<?> normalizedKeys =
        ElementTypes.isBool(keys.type())
            ? Mapping.mapToBuffer(BoundPipeline.ofBuffers(List.of(keys)))
            : keys;
    input = new SortBuffers(normalizedKeys, payload == null ? normalizedKeys : payload);
    hasPayload = payload != null;
    length = keys.length();
    keyBits = keys.type().bytes() * Byte.SIZE;

    DeviceCapabilities capabilities = DeviceCapabilities.of(context);
    isCpu = capabilities.prefersCpuKernels();
    boolean usesBallot = capabilities.hasWarpBallot();
    int payloadBytes = input.payload().type().bytes();
    int elementBytes = Math.max(Integer.BYTES, Math.max(keys.type().bytes(), payloadBytes));
    int tileBytesPerThread =
        usesBallot ? BALLOT_TILE_BYTES_PER_THREAD : PORTABLE_TILE_BYTES_PER_THREAD;
    layout =
        SpanLayout.of(
            context,
            length,
            isCpu ? CPU_ITEMS_PER_THREAD : tileBytesPerThread / elementBytes,
            SpanLayout.getMaxGroupSize(context),
            usesBallot ? BALLOT_GROUPS_PER_UNIT : PORTABLE_GROUPS_PER_UNIT);
    List<Object> defines = new ArrayList<>(ElementTypes.createTotalOrderDefines(keys.type()));
    Collections.addAll(defines, "HAS_PAYLOAD", hasPayload);
    Collections.addAll(defines, "PAYLOAD_TYPE", ElementTypes.getUnsignedType(payloadBytes));
    Collections.addAll(defines, "USE_BALLOT", usesBallot, "SAMPLE_COUNT", SegmentSort.SAMPLE_COUNT);
    String fileName = isCpu ? "radix_sort_cpu.cl" : "radix_sort_gpu.cl";
    spec = KernelSpec.of(RadixSort.class, fileName, null, layout).withDefines(defines);
  }

  /** Returns the sorted keys and payload, in new buffers. */
  SortBuffers sort() {
    SegmentSort segmentSort =
        isCpu || length <= MergeSort.MAX_LENGTH
            ? null
            : SegmentSort.plan(spec.withFile("segment_sort.cl"), layout, input.keys()).orElse(null);
    if (segmentSort == null) {
      return sortByAllDigits();
    }
    SortBuffers segmented =
        sortByDigits(segmentSort.lowBitCount(), segmentSort.sampledDifferingBits());
    SortBuffers output = allocateBuffers();
    List<IndexRange> leftovers = segmentSort.sortSegments(segmented, output);
    // Sorting a long range while these two copies are live would take too much memory.
    if (leftovers.stream()
        .anyMatch(range -> range.to() - range.from() > length / LEFTOVER_LENGTH_DIVISOR)) {
      segmented.close();
      output.close();
      return sortByAllDigits();
    }
    for (IndexRange range : leftovers) {
      sortRange(segmented, output, range);
    }
    return output;
  }

  @SuppressWarnings("try") // The scope closes the temporaries.
  private void sortRange(SortBuffers source, SortBuffers output, IndexRange range) {
    try (Scope scope = context.scope()) {
      Buffer<?> keys = source.keys().slice(range.from(), range.to());
      Buffer<?> payload = hasPayload ? source.payload().slice(range.from(), range.to()) : null;
      SortBuffers sorted = new RadixSort(keys, payload).sortByAllDigits();
      copyToRange(sorted.keys(), output.keys(), range);
      if (hasPayload) {
        copyToRange(sorted.payload(), output.payload(), range);
      }
    }
  }

  private static <A> void copyToRange(Buffer<A> source, Buffer<?> target, IndexRange range) {
    source.copyTo(target.slice(range.from(), range.to()).reinterpret(source.type()));
  }

  private SortBuffers sortByAllDigits() {
    return sortByDigits(0, 0);
  }

  /**
   * Sorts by the digits from {@code beginBit} up.
   *
   * @param knownDifferingBits bits in which the keys are known to differ. With one in each digit,
   *     no pass can be skipped, so the host need not wait for the first count.
   */
  private SortBuffers sortByDigits(int beginBit, long knownDifferingBits) {
    if (isCpu && length <= MAX_SINGLE_CORE_LENGTH) {
      return sortBuckets(input, allocateBuffers(), keyBits, 1, context.buffer(Type.LONG, 0));
    }
    if (!isCpu && length <= MergeSort.MAX_LENGTH) {
      return MergeSort.sort(spec, layout, input, hasPayload);
    }
    int countedShift = isCpu ? keyBits - DIGIT_BITS : beginBit;
    Buffer<long[]> differingBitsBuffer = context.buffer(Type.LONG, 1);
    Buffer<long[]> offsets = computeOffsets(input, countedShift, differingBitsBuffer);
    boolean allDigitsDiffer =
        IntStream.range(beginBit / DIGIT_BITS, keyBits / DIGIT_BITS)
            .allMatch(digitIndex -> extractDigit(knownDifferingBits, digitIndex * DIGIT_BITS) != 0);
    long differingBits = allDigitsDiffer ? knownDifferingBits : differingBitsBuffer.read()[0];

    if (isCpu) {
      // The MSD pass takes the eight bits that end with the highest differing one.
      int msdShift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(differingBits) - DIGIT_BITS);
      if (msdShift != countedShift) {
        offsets = computeOffsets(input, msdShift, differingBitsBuffer);
        countedShift = msdShift;
      }
      if (areBucketsBalanced(offsets.read())) {
        SortBuffers buckets = scatterByDigit(input, allocateBuffers(), msdShift, msdShift, offsets);
        return msdShift == 0 ? buckets : sortBuckets(buckets, buckets, msdShift, RADIX, offsets);
      }
    }

    // The LSD passes alternate between two sets of buffers, and never write to the input.
    SortBuffers current = input;
    SortBuffers reusable = null;
    for (int shift = beginBit; shift < keyBits; shift += DIGIT_BITS) {
      // Even if all keys are equal, one pass must copy them to the result.
      boolean isOnlyPass = differingBits >>> beginBit == 0 && shift == beginBit;
      if (extractDigit(differingBits, shift) != 0 || isOnlyPass) {
        boolean isFirstPass = current.keys().equals(input.keys());
        if (!isFirstPass || shift != countedShift) {
          offsets.close();
          offsets = computeOffsets(current, shift, differingBitsBuffer);
        }
        SortBuffers output = reusable == null ? allocateBuffers() : reusable;
        scatterByDigit(current, output, beginBit, shift, offsets);
        reusable = isFirstPass ? null : current;
        current = output;
      }
    }
    if (reusable != null) {
      reusable.close();
    }
    return current;
  }

  private static long extractDigit(long bits, int shift) {
    return bits >>> shift & (RADIX - 1);
  }

  /** Whether no bucket holds more than one core's share of the keys. */
  private boolean areBucketsBalanced(long[] offsets) {
    long maxBucketLength = 0;
    long end = length;
    for (int digit = RADIX - 1; digit >= 0; digit--) {
      long start = offsets[(int) (digit * layout.spanCount())];
      maxBucketLength = Math.max(maxBucketLength, end - start);
      end = start;
    }
    long coreCount = Math.min(context.device().computeUnits(), layout.spanCount());
    return maxBucketLength <= length / coreCount;
  }

  /**
   * Returns the output index of each span's first key with each digit, in digit-major order. It
   * also sets the bits in which the keys differ in {@code differingBits}.
   */
  @SuppressWarnings("unchecked") // Sums of integers are longs.
  private Buffer<long[]> computeOffsets(
      SortBuffers source, int shift, Buffer<long[]> differingBits) {
    Buffer.Placement keys = BufferOperands.getAlignedPlacement(source.keys());
    try (Buffer<int[]> counts = context.uninitialized(Type.UINT, RADIX * layout.spanCount())) {
      spec.getKernel(context, "count_digits")
          .run(
              layout.createRange(),
              keys,
              keys.offset(),
              length,
              layout.spanLength(),
              shift,
              counts,
              differingBits);
      return (Buffer<long[]>)
          Scan.scan(BoundPipeline.ofBuffers(List.of(counts)), BuiltIn.SUM, 0, null);
    }
  }

  /**
   * Moves the keys to {@code output} by their digit at {@code shift}, and returns {@code output}.
   * They are already sorted by the bits from {@code beginBit} up to {@code shift}.
   */
  private SortBuffers scatterByDigit(
      SortBuffers source, SortBuffers output, int beginBit, int shift, Buffer<long[]> offsets) {
    spec.getKernel(context, "scatter_by_digit")
        .run(
            layout.createRange(),
            source.createArguments(output, length, layout.spanLength(), beginBit, shift, offsets));
    return output;
  }

  /** Sorts each bucket on one CPU core, by the bits below {@code endBit}, into new buffers. */
  private SortBuffers sortBuckets(
      SortBuffers source,
      SortBuffers scratch,
      int endBit,
      int bucketCount,
      Buffer<long[]> offsets) {
    SortBuffers output = allocateBuffers();
    spec.getKernel(context, "sort_buckets")
        .run(
            layout.createRange(bucketCount),
            source.createArguments(
                output,
                length,
                scratch.keys(),
                scratch.payload(),
                endBit,
                offsets,
                layout.spanCount()));
    return output;
  }

  private SortBuffers allocateBuffers() {
    return input.allocateLike(hasPayload);
  }
}
