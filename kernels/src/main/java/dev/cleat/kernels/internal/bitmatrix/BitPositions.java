package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Atomics;
import dev.cleat.Buffer;
import dev.cleat.Kernel;
import dev.cleat.Type;
import dev.cleat.internal.util.DeviceCode;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.nio.LongBuffer;
import java.util.BitSet;

/** Reads and writes the bits of a matrix by (row, column) position. */
public final class BitPositions {
  /** Receives the position of a set bit. */
  @FunctionalInterface
  public interface Visitor {
    void visit(long row, long column);
  }

  /** The largest single transfer. */
  private static final int BATCH_WORDS = 1 << 20;

  /** Up to this size, downloading a matrix and counting on the host is faster than a launch. */
  private static final int MAX_HOST_COUNT_WORDS = 1 << 12;

  private static final int HALF_WORD_SHIFT = 5;

  private BitPositions() {}

  public static boolean getBit(DeviceMatrix matrix, long row, long column) {
    long index = locateHalfWord(matrix, row, column);
    return ((getHalfWords(matrix).getInt(index) >>> column) & 1) != 0;
  }

  /** Sets or clears a bit. In a compiled lambda, work-items may update one word concurrently. */
  public static void setBit(DeviceMatrix matrix, long row, long column, boolean value) {
    long index = locateHalfWord(matrix, row, column);
    if (!DeviceCode.isOnDevice()) {
      MatrixFills.getKernel(matrix, "set_bit")
          .run(
              KernelLaunches.createRange(1, 1),
              matrix,
              matrix.stride(),
              row,
              column,
              value ? 1 : 0);
    } else if (value) {
      Atomics.getAndOr(getHalfWords(matrix), index, 1 << column);
    } else {
      Atomics.getAndAnd(getHalfWords(matrix), index, ~(1 << column));
    }
  }

  /** Sets the bits at interleaved (row, column) pairs, after checking all of them. */
  public static void setBits(DeviceMatrix matrix, long[] pairs) {
    matrix.checkOpen();
    if (pairs.length % 2 != 0) {
      throw new IllegalArgumentException(
          "pairs must hold a row and a column for each position, but has %s numbers."
              .formatted(pairs.length));
    }
    MatrixSize size = matrix.getSize();
    for (int i = 0; i < pairs.length; i += 2) {
      size.checkPosition(pairs[i], pairs[i + 1]);
    }
    for (int offset = 0; offset < pairs.length; ) {
      int length = Math.min(BATCH_WORDS, pairs.length - offset);
      int pairCount = length / 2;
      try (Buffer<long[]> batch = matrix.getContext().uninitialized(Type.ULONG, length)) {
        batch.writeFrom(LongBuffer.wrap(pairs, offset, length));
        Kernel kernel = MatrixFills.getKernel(matrix, "set_bits");
        BitKernels.run(kernel, pairCount, matrix, matrix.stride(), batch, pairCount);
      }
      offset += length;
    }
  }

  /** Returns the positions of the set bits as interleaved (row, column) pairs, in row order. */
  public static long[] downloadPositions(DeviceMatrix matrix) {
    matrix.checkOpen();
    long setBitCount =
        matrix.buffer().length() <= MAX_HOST_COUNT_WORDS
            ? BitSet.valueOf(matrix.buffer().read()).cardinality()
            : BitCounts.countSetBits(matrix);
    LongBuffer pairs = LongBuffer.allocate(matrix.getSize().toArrayLength(2 * setBitCount));
    visitSetBits(
        matrix,
        (row, column) -> {
          checkUnchanged(matrix, pairs.hasRemaining());
          pairs.put(row).put(column);
        });
    checkUnchanged(matrix, !pairs.hasRemaining());
    return pairs.array();
  }

  /** Visits the set bits in row order, downloading the matrix in batches. */
  public static void visitSetBits(DeviceMatrix matrix, Visitor visitor) {
    matrix.checkOpen();
    Buffer<long[]> words = matrix.buffer();
    long[] batch = new long[(int) Math.min(BATCH_WORDS, words.length())];
    for (long start = 0; start < words.length(); start += batch.length) {
      int wordCount = (int) Math.min(batch.length, words.length() - start);
      words.slice(start, start + wordCount).readInto(batch);
      for (int i = 0; i < wordCount; i++) {
        if (batch[i] != 0) {
          long row = (start + i) / matrix.stride();
          long firstColumn = (start + i - row * matrix.stride()) * Long.SIZE;
          for (long bits = batch[i]; bits != 0; bits &= bits - 1) {
            visitor.visit(row, firstColumn + Long.numberOfTrailingZeros(bits));
          }
        }
      }
    }
  }

  /** Returns the words as 32-bit halves, since not all devices have 64-bit atomics. */
  private static Buffer<int[]> getHalfWords(DeviceMatrix matrix) {
    return matrix.buffer().reinterpret(Type.UINT);
  }

  /** Checks a position, and returns its index in {@link #getHalfWords}. */
  private static long locateHalfWord(DeviceMatrix matrix, long row, long column) {
    if (!DeviceCode.isOnDevice()) {
      matrix.checkOpen();
      matrix.getSize().checkPosition(row, column);
    } else if (row < 0 || row >= matrix.rows() || column < 0 || column >= matrix.columns()) {
      throw new IndexOutOfBoundsException(
          "The position (" + row + ", " + column + ") is outside the bit matrix.");
    }
    return 2 * row * matrix.stride() + (column >>> HALF_WORD_SHIFT);
  }

  private static void checkUnchanged(DeviceMatrix matrix, boolean unchanged) {
    if (!unchanged) {
      throw new IllegalStateException(
          "The " + matrix + " was modified while its positions were being read.");
    }
  }
}
