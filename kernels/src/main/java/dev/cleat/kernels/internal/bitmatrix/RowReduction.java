package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Type;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Reduces each row to a count or a dot product, in one launch of row_reduction.cl. A task is a
 * slice of {@link #sliceWords} words of each of {@link #bandRows} rows. The host combines the
 * partial results of a row's slices.
 */
public final class RowReduction {
  // The values of REDUCTION, which must match row_reduction.cl.
  private static final int POPCOUNT = 0;
  private static final int BOOLEAN_DOT = 1;
  private static final int GF2_DOT = 2;

  /** This many GPU work-items read one 128-byte cache line of a row together. */
  private static final int MAX_ITEMS_PER_ROW = 16;

  private static final int WORDS_PER_ITEM = 4;

  /** The fewest words that justify a separate task. */
  private static final int MIN_TASK_WORDS = 1 << 12;

  /** Keeps the population count of a slice within a uint. */
  private static final int MAX_SLICE_WORDS = 1 << 25;

  private final DeviceMatrix matrix;
  private final long bandRows;
  private final long sliceWords;

  private RowReduction(DeviceMatrix matrix) {
    this.matrix = matrix;
    long stride = Math.max(1, matrix.stride());
    long rows = Math.max(1, matrix.rows());
    long itemsPerRow =
        Math.min(MAX_ITEMS_PER_ROW, Long.highestOneBit(Math.ceilDiv(stride, WORDS_PER_ITEM)));
    bandRows = Math.min(BitKernels.GROUP_SIZE / itemsPerRow, Long.highestOneBit(2 * rows - 1));
    long saturatingSliceCount =
        Math.ceilDiv(
            BitKernels.getSaturatingGroupCount(matrix.getContext()), Math.ceilDiv(rows, bandRows));
    long preferredWords =
        Math.max(MIN_TASK_WORDS / bandRows, Math.ceilDiv(stride, saturatingSliceCount));
    sliceWords = Math.min(MAX_SLICE_WORDS, Sizes.roundUp(preferredWords, BitLayout.LINE_WORDS));
  }

  /** Returns the number of set bits in each row. Waits for the device. */
  public static long[] countPerRow(DeviceMatrix matrix) {
    matrix.checkOpen();
    return new RowReduction(matrix).computeCounts();
  }

  /** Returns the product of a matrix with a column vector. Waits for the device. */
  public static BitSet multiplyVector(Semiring semiring, DeviceMatrix matrix, BitSet vector) {
    matrix.checkOpen();
    if (vector.length() > matrix.columns()) {
      throw new IndexOutOfBoundsException(
          "vector must contain only columns of the %s, but has bit %s set."
              .formatted(matrix, vector.length() - 1));
    }
    return new RowReduction(matrix).computeDotProducts(semiring, vector);
  }

  private long[] computeCounts() {
    int rows = matrix.getSize().toArrayLength(matrix.rows());
    try (Buffer<int[]> partialCounts =
        matrix.getContext().uninitialized(Type.UINT, countSlices() * rows)) {
      // POPCOUNT ignores the vector, but may load it, so the matrix serves as that argument.
      launchKernel(POPCOUNT, matrix.buffer(), partialCounts.reinterpret(Type.UCHAR));
      return BitCounts.sumPartialCounts(partialCounts, rows);
    }
  }

  private BitSet computeDotProducts(Semiring semiring, BitSet vector) {
    Context context = matrix.getContext();
    MatrixSize size = matrix.getSize();
    int resultBytes = Math.ceilDiv(size.toArrayLength(matrix.rows()), Byte.SIZE);
    long[] vectorWords = Arrays.copyOf(vector.toLongArray(), size.toArrayLength(matrix.stride()));
    try (Buffer<long[]> deviceVector = context.buffer(Type.ULONG, vectorWords);
        Buffer<byte[]> partialResults =
            context.uninitialized(Type.UCHAR, countSlices() * resultBytes)) {
      launchKernel(semiring == Semiring.GF2 ? GF2_DOT : BOOLEAN_DOT, deviceVector, partialResults);
      byte[] bytes = partialResults.read();
      BitSet sum = new BitSet();
      for (int start = 0; start < bytes.length; start += resultBytes) {
        BitSet partialResult = BitSet.valueOf(ByteBuffer.wrap(bytes, start, resultBytes));
        if (semiring == Semiring.GF2) {
          sum.xor(partialResult);
        } else {
          sum.or(partialResult);
        }
      }
      return sum;
    }
  }

  private long countSlices() {
    return Math.ceilDiv(matrix.stride(), sliceWords);
  }

  private void launchKernel(int reduction, Buffer<long[]> vector, Buffer<byte[]> results) {
    Context context = matrix.getContext();
    Kernel kernel =
        KernelLaunches.getKernel(
            context,
            List.of(RowReduction.class, reduction),
            () ->
                BitKernels.loadSource(context, RowReduction.class, "row_reduction.cl")
                    .define("REDUCTION", reduction),
            "reduce_rows");
    long taskCount = countSlices() * Math.ceilDiv(matrix.rows(), bandRows);
    BitKernels.runGroupPerTask(
        kernel,
        taskCount,
        matrix,
        vector,
        matrix.rows(),
        matrix.stride(),
        bandRows,
        sliceWords,
        results);
  }
}
