package dev.cleat.kernels.internal.keyed;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Local;
import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;

/** Launches exact_bins.cl, which sums floats or narrow integers by dense keys on a GPU. */
final class ExactBins {
  /** Up to this length, a bin of 32-bit magnitudes stays below 2^62. */
  private static final long MAX_LENGTH = 1L << 30;

  private static final int BIN_BITS = 62;
  private static final int SIGNIFICAND_BITS = 24;

  /** A finite float is its significand times 2^-149, shifted by less than this many bits. */
  private static final int SHIFT_COUNT = 254;

  private static final int MIN_DIGIT_BITS = 8;
  private static final int MAX_DIGIT_BITS = 16;
  private static final int FLOAT_WINDOW_LENGTH = 3;
  private static final int ITEMS_PER_THREAD = 8;
  private static final int GROUPS_PER_UNIT = 8;

  /** Bins of this size cost less than the launches of a sort. */
  private static final long MIN_BYTE_LIMIT = 16 << 20;

  /** About the memory that a sort of keys and values would take instead. */
  private static final int MAX_BYTES_PER_ELEMENT = 32;

  private final BoundPipeline pipeline;
  private final boolean sumsFloats;
  private final int digitBits;
  private final int digitCount;

  /** {@code pipeline} has the values and the keys as its inputs. */
  ExactBins(BoundPipeline pipeline) {
    this.pipeline = pipeline;
    this.sumsFloats = ElementTypes.isFloatingPoint(pipeline.getValueType());
    int lengthBits = Long.SIZE - Long.numberOfLeadingZeros(pipeline.length() - 1);
    this.digitBits =
        Math.clamp(BIN_BITS - lengthBits - SIGNIFICAND_BITS + 1, MIN_DIGIT_BITS, MAX_DIGIT_BITS);
    this.digitCount = sumsFloats ? Math.ceilDiv(SHIFT_COUNT, digitBits) : 1;
  }

  static boolean canSum(BoundPipeline pipeline) {
    Type<?> type = pipeline.getValueType();
    return type.bytes() <= Integer.BYTES && pipeline.length() <= MAX_LENGTH;
  }

  /** Returns the most keys for which the bins are not much larger than the input. */
  long getMaxKeyCount() {
    long maxBytes =
        Math.min(
            Math.max(MIN_BYTE_LIMIT, MAX_BYTES_PER_ELEMENT * pipeline.length()),
            pipeline.context().device().maxAllocation() / 2);
    return maxBytes / Long.BYTES / getPlaneCount();
  }

  /** Call it in a scope. The totals are floats or longs. */
  DenseTotals sum(KeyRange range) {
    Context context = pipeline.context();
    int keyCount = Math.toIntExact(range.keyCount());
    int windowLength = sumsFloats ? FLOAT_WINDOW_LENGTH : 1;
    long localWordCount = (4L * windowLength + 1) * keyCount;
    boolean usesLocalBins = localWordCount * Integer.BYTES <= SpanLayout.LOCAL_MEMORY_BUDGET;
    SpanLayout layout =
        SpanLayout.of(
            context,
            pipeline.length(),
            ITEMS_PER_THREAD,
            SpanLayout.getMaxGroupSize(context),
            GROUPS_PER_UNIT);
    KernelSpec spec =
        KernelSpec.of(ExactBins.class, "exact_bins.cl", pipeline.signature(), layout)
            .withDefines("SUMS_FLOATS", sumsFloats, "USES_LOCAL_BINS", usesLocalBins)
            .withDefines("WINDOW_LENGTH", windowLength)
            .withDefines("MAX_DIGIT_COUNT", Math.ceilDiv(SHIFT_COUNT, MIN_DIGIT_BITS))
            .withDefines("LOAD_WIDTH", layout.computeLoadWidth(pipeline));
    Buffer<long[]> bins = context.buffer(Type.ULONG, (long) getPlaneCount() * keyCount);
    spec.getKernel(context, "fill_bins")
        .run(
            layout.createRange(),
            pipeline.createArguments(
                layout.spanLength(),
                range.minKey(),
                keyCount,
                digitBits,
                digitCount,
                bins,
                Local.of(Type.UINT, usesLocalBins ? localWordCount : 1)));
    Type<?> totalType = sumsFloats ? Type.FLOAT : Type.LONG;
    Buffer<?> totals = context.uninitialized(totalType, keyCount);
    Buffer<byte[]> presence = context.uninitialized(Type.UCHAR, keyCount);
    SpanLayout keyLayout = SpanLayout.ofElementwise(context, keyCount, 1, 1);
    spec.getKernel(context, "round_bins")
        .run(
            keyLayout.createRange(),
            keyLayout.spanLength(),
            keyCount,
            digitBits,
            digitCount,
            bins,
            totals,
            presence);
    return new DenseTotals(totals, presence);
  }

  private int getPlaneCount() {
    return 2 * digitCount + 1;
  }
}
