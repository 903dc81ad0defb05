package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Type;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.BitSet;
import java.util.OptionalLong;

/** Reduces a whole matrix to one value, with counts.cl. Each method waits for the device. */
public final class BitCounts {
  // The bounds on the words that one GPU work-item counts.
  private static final int MIN_WORDS_PER_ITEM = 8;
  private static final int MAX_WORDS_PER_ITEM = 128;

  private static final int SAMPLE_WORD_COUNT = 1024;

  private BitCounts() {}

  public static long countSetBits(DeviceMatrix matrix) {
    return runCount(matrix, matrix, false);
  }

  /** Whether both matrices have the same dimensions and bits. */
  public static boolean haveEqualContent(DeviceMatrix left, DeviceMatrix right) {
    left.checkCompatible(right);
    return left.rows() == right.rows()
        && left.columns() == right.columns()
        && runCount(left, right, true) == 0;
  }

  /** Returns the lowest {@code i} for which the bit at (i, i) is set. */
  public static OptionalLong findFirstOnDiagonal(DeviceMatrix matrix) {
    matrix.checkOpen();
    Context context = matrix.getContext();
    Kernel kernel = getKernel(context, "read_diagonal");
    long length = Math.min(matrix.rows(), matrix.columns());
    try (Buffer<byte[]> diagonal =
        context.uninitialized(Type.UCHAR, Math.ceilDiv(length, Byte.SIZE))) {
      BitKernels.run(kernel, diagonal.length(), matrix, matrix.stride(), length, diagonal);
      int index = BitSet.valueOf(diagonal.read()).nextSetBit(0);
      return index < 0 ? OptionalLong.empty() : OptionalLong.of(index);
    }
  }

  /** Estimates the fraction of set bits in a non-empty window, from a sample of its words. */
  public static double estimateDensity(MatrixWindow window) {
    Context context = window.getContext();
    try (Buffer<long[]> setBitCount = context.buffer(Type.ULONG, 1)) {
      getKernel(context, "count_sampled_bits")
          .run(
              KernelLaunches.createRange(1, 1),
              MatrixWindow.expandArguments(
                  window, window.rows(), window.columns(), SAMPLE_WORD_COUNT, setBitCount));
      return (double) setBitCount.read()[0]
          * (double) window.countRowWords()
          / SAMPLE_WORD_COUNT
          / (double) window.columns();
    }
  }

  /** Reads consecutive slices of {@code length} unsigned partial counts, and sums them. */
  static long[] sumPartialCounts(Buffer<int[]> slices, int length) {
    long[] sums = new long[length];
    int[] partialCounts = slices.read();
    for (int start = 0; start < partialCounts.length; start += length) {
      for (int i = 0; i < length; i++) {
        sums[i] += Integer.toUnsignedLong(partialCounts[start + i]);
      }
    }
    return sums;
  }

  /** Counts the set bits of {@code left} or, with {@code countDifferences}, of left XOR right. */
  private static long runCount(DeviceMatrix left, DeviceMatrix right, boolean countDifferences) {
    left.checkOpen();
    Context context = left.getContext();
    long wordCount = left.buffer().length();
    Kernel kernel = getKernel(context, "count_set_bits");
    long saturatingItemCount = BitKernels.getSaturatingGroupCount(context) * BitKernels.GROUP_SIZE;
    long itemCount =
        Sizes.roundUp(
            Math.max(
                Math.ceilDiv(wordCount, MAX_WORDS_PER_ITEM),
                Math.min(saturatingItemCount, wordCount / MIN_WORDS_PER_ITEM)),
            BitKernels.GROUP_SIZE);
    try (Buffer<long[]> total = context.buffer(Type.ULONG, 1)) {
      BitKernels.runCoarse(
          kernel, itemCount, left, right, countDifferences ? 1 : 0, wordCount, itemCount, total);
      return total.read()[0];
    }
  }

  private static Kernel getKernel(Context context, String kernelName) {
    return BitKernels.getKernel(context, "counts.cl", kernelName);
  }
}
