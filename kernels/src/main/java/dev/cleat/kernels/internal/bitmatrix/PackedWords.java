package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Buffer;
import dev.cleat.Kernel;
import dev.cleat.Type;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Converts between a device matrix and the packed layouts of other libraries: M4RI's row-major
 * longs without padding, and clm4rm's column-major ints. The array is transferred unchanged, in
 * chunks, and rearranged on the device. Only small row-major arrays are padded on the host.
 */
public final class PackedWords {
  /** Transfers consecutive vectors of an array, through a staging buffer of exactly their size. */
  private interface ChunkTransfer<A> {
    void apply(int firstVector, int vectorCount, Buffer<A> staging);
  }

  /** A chunk of this size reaches the full transfer rate. */
  public static final int CHUNK_BYTES = 32 << 20;

  /** The host pads this many words in about the time of a launch. */
  private static final int MAX_HOST_PADDED_WORDS = 1 << 13;

  /** The ints of each row that one task of column_major.cl converts. */
  private static final int LINE_INTS = 2 * BitLayout.LINE_WORDS;

  private PackedWords() {}

  /** Overwrites the matrix from rows of {@code ceil(columns / 64)} words. */
  public static void uploadRowMajor(DeviceMatrix matrix, long[] words) {
    checkLength(matrix, Long.SIZE, words.length);
    int rowWords = countRowWords(matrix, words);
    if (rowWords == matrix.stride() && matrix.columns() % Long.SIZE == 0) {
      matrix.buffer().write(words);
    } else if (words.length <= MAX_HOST_PADDED_WORDS) {
      RowTransfers.uploadRows(
          matrix,
          (row, batch, offset) -> System.arraycopy(words, row * rowWords, batch, offset, rowWords));
    } else {
      transferInChunks(
          matrix,
          Type.ULONG,
          words.length,
          rowWords,
          1,
          (firstRow, rowCount, staging) -> {
            staging.writeFrom(LongBuffer.wrap(words, firstRow * rowWords, rowCount * rowWords));
            MatrixWindow source =
                new MatrixWindow(staging, 0, rowWords, rowCount, matrix.columns());
            BlockCopies.copyBlock(source, 0, MatrixWindow.of(matrix), firstRow, 0, true);
          });
    }
  }

  /** Returns the matrix in the layout of {@link #uploadRowMajor}. */
  public static long[] downloadRowMajor(DeviceMatrix matrix) {
    matrix.checkOpen();
    long[] words = new long[matrix.getSize().toArrayLength(countPackedWords(matrix, Long.SIZE))];
    int rowWords = countRowWords(matrix, words);
    if (rowWords == matrix.stride()) {
      matrix.buffer().readInto(words);
    } else if (words.length <= MAX_HOST_PADDED_WORDS) {
      RowTransfers.downloadRows(
          matrix,
          (row, batch, offset) -> System.arraycopy(batch, offset, words, row * rowWords, rowWords));
    } else {
      transferInChunks(
          matrix,
          Type.ULONG,
          words.length,
          rowWords,
          1,
          (firstRow, rowCount, staging) -> {
            MatrixWindow source =
                MatrixWindow.of(matrix).getBlock(firstRow, 0, rowCount, matrix.columns());
            MatrixWindow target =
                new MatrixWindow(staging, 0, rowWords, rowCount, matrix.columns());
            BlockCopies.copyBlock(source, 0, target, 0, 0, true);
            staging.readTo(LongBuffer.wrap(words, firstRow * rowWords, rowCount * rowWords));
          });
    }
    return words;
  }

  /** Overwrites the matrix from an array in which int x of a row is at {@code x * rows + row}. */
  public static void uploadColumnMajor(DeviceMatrix matrix, int[] words) {
    checkLength(matrix, Integer.SIZE, words.length);
    int rows = (int) matrix.rows();
    transferInChunks(
        matrix,
        Type.UINT,
        words.length,
        rows,
        LINE_INTS,
        (firstInt, intsPerRow, staging) -> {
          staging.writeFrom(IntBuffer.wrap(words, firstInt * rows, intsPerRow * rows));
          launchConversion("from_column_major", matrix, firstInt, intsPerRow, staging);
        });
  }

  /** Returns the matrix in the layout of {@link #uploadColumnMajor}. */
  public static int[] downloadColumnMajor(DeviceMatrix matrix) {
    matrix.checkOpen();
    int[] words = new int[matrix.getSize().toArrayLength(countPackedWords(matrix, Integer.SIZE))];
    int rows = (int) matrix.rows();
    transferInChunks(
        matrix,
        Type.UINT,
        words.length,
        rows,
        LINE_INTS,
        (firstInt, intsPerRow, staging) -> {
          launchConversion("to_column_major", matrix, firstInt, intsPerRow, staging);
          staging.readTo(IntBuffer.wrap(words, firstInt * rows, intsPerRow * rows));
        });
    return words;
  }

  /**
   * Divides an array of equally long vectors into chunks of about {@link #CHUNK_BYTES}.
   *
   * @param vectorLength the length of a row in a row-major array, or of a column otherwise
   * @param vectorAlignment every chunk starts at a multiple of this many vectors
   */
  private static <A> void transferInChunks(
      DeviceMatrix matrix,
      Type<A> type,
      int arrayLength,
      int vectorLength,
      int vectorAlignment,
      ChunkTransfer<A> transfer) {
    for (int offset = 0; offset < arrayLength; ) {
      long maxVectorCount =
          Math.max(1L, CHUNK_BYTES / type.bytes() / vectorLength / vectorAlignment)
              * vectorAlignment;
      int vectorCount = (int) Math.min(maxVectorCount, (arrayLength - offset) / vectorLength);
      try (Buffer<A> staging =
          matrix.getContext().uninitialized(type, (long) vectorCount * vectorLength)) {
        transfer.apply(offset / vectorLength, vectorCount, staging);
      }
      offset += vectorCount * vectorLength;
    }
  }

  private static void launchConversion(
      String kernelName, DeviceMatrix matrix, int firstInt, int intsPerRow, Buffer<int[]> staging) {
    Kernel kernel = BitKernels.getKernel(matrix.getContext(), "column_major.cl", kernelName);
    long taskCount =
        Math.ceilDiv(intsPerRow, LINE_INTS) * Math.ceilDiv(matrix.rows(), BitLayout.LINE_WORDS);
    BitKernels.runCoarse(
        kernel,
        taskCount,
        matrix,
        matrix.rows(),
        matrix.columns(),
        firstInt / 2,
        intsPerRow,
        staging);
  }

  private static long countPackedWords(DeviceMatrix matrix, int wordBits) {
    return matrix.rows() * Math.ceilDiv(matrix.columns(), wordBits);
  }

  private static int countRowWords(DeviceMatrix matrix, long[] words) {
    return words.length == 0 ? 0 : (int) (words.length / matrix.rows());
  }

  private static void checkLength(DeviceMatrix matrix, int wordBits, int length) {
    long expectedLength = countPackedWords(matrix, wordBits);
    if (length != expectedLength) {
      throw new IllegalArgumentException(
          "words must have length %s for a %s in %s-bit words, but has length %s."
              .formatted(expectedLength, matrix, wordBits, length));
    }
  }
}
