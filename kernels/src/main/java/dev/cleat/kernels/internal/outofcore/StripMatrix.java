package dev.cleat.kernels.internal.outofcore;

import dev.cleat.Buffer;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixSize;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * A bit matrix on the host, stored as consecutive vertical strips of columns. Each strip has the
 * layout of a {@link DeviceMatrix}, so any range of its rows is one contiguous transfer, and needs
 * no rearranging on the device. Bits beyond the last column are zero. Callers check the indices.
 */
public final class StripMatrix {
  /**
   * A block of a matrix. To be transferred, it must lie within one strip and start at a word
   * boundary. On the device it has the layout of a {@link DeviceMatrix}, at the start of a buffer.
   */
  record Tile(StripMatrix matrix, long row, long column, long rows, long columns) {
    long getStride() {
      return BitLayout.computeStride(columns);
    }

    /** Whether it consists of whole rows of one strip. */
    boolean isContiguous() {
      return column % matrix.stripColumns == 0 && columns == matrix.countStripColumns(column);
    }

    /** Returns a window on this tile's copy in {@code buffer}. */
    MatrixWindow createWindow(Buffer<long[]> buffer) {
      return new MatrixWindow(buffer, 0, getStride(), rows, columns);
    }

    void uploadTo(Buffer<long[]> buffer) {
      matrix.transferTile(this, buffer, true);
    }

    void downloadFrom(Buffer<long[]> buffer) {
      matrix.transferTile(this, buffer, false);
    }
  }

  /**
   * The usual width of a strip, which is part of the file format. Products of tiles of this size
   * run at an H100's peak rate, and the tiles are large enough for the peak transfer rate.
   */
  public static final int STRIP_COLUMNS = 16_384;

  /** Small enough for all cores to share the zeroing of a few gigabytes. */
  private static final int HEAP_PAGE_WORDS = 1 << 24;

  private final MatrixSize size;

  /** A power of two. */
  private final int stripColumns;

  private final PagedWordArray storage;
  private final LongAdder transferredBytes = new LongAdder();

  StripMatrix(MatrixSize size, int stripColumns, PagedWordArray storage) {
    this.size = size;
    this.stripColumns = stripColumns;
    this.storage = storage;
  }

  /**
   * Allocates a matrix of zeros on the Java heap.
   *
   * @throws IllegalArgumentException if the size is invalid, or exceeds the maximum heap
   */
  public static StripMatrix allocateOnHeap(MatrixSize size) {
    long wordCount = countStorageWords(size, STRIP_COLUMNS);
    long maxHeapBytes = Runtime.getRuntime().maxMemory();
    if (wordCount > maxHeapBytes / Long.BYTES) {
      throw new IllegalArgumentException(
          "A %s needs %s bytes, but the maximum Java heap is %s bytes. Raise -Xmx, or create the matrix in a file."
              .formatted(size, wordCount * Long.BYTES, maxHeapBytes));
    }
    return allocateOnHeap(size, STRIP_COLUMNS, HEAP_PAGE_WORDS);
  }

  /** Allocates a matrix of zeros with a given strip width, a power of two, and page size. */
  public static StripMatrix allocateOnHeap(MatrixSize size, int stripColumns, int pageWords) {
    long wordCount = countStorageWords(size, stripColumns);
    return new StripMatrix(size, stripColumns, PagedWordArray.allocateOnHeap(wordCount, pageWords));
  }

  /** Validates a size, and returns the words of all its strips. */
  static long countStorageWords(MatrixSize size, int stripColumns) {
    size.checkValid();
    long lastStripColumns = size.columns() % stripColumns;
    long fullStripWords = (size.columns() - lastStripColumns) / Long.SIZE;
    return size.rows() * (fullStripWords + BitLayout.computeStride(lastStripColumns));
  }

  public MatrixSize getSize() {
    return size;
  }

  /** Returns the bytes that have been transferred to or from devices. */
  public long getTransferredBytes() {
    return transferredBytes.sum();
  }

  /** Returns {@code bitCount} bits (1 to 64) of a row, starting at any column. */
  public long getBits(long row, long column, int bitCount) {
    int shift = (int) (column % Long.SIZE);
    long bits = storage.getWord(computeWordIndex(row, column)) >>> shift;
    if (shift + bitCount > Long.SIZE) {
      bits |= storage.getWord(computeWordIndex(row, column + Long.SIZE - shift)) << -shift;
    }
    return bits & (-1L >>> -bitCount);
  }

  /** Overwrites {@code bitCount} bits (1 to 64) of a row, starting at any column. */
  public void setBits(long row, long column, int bitCount, long bits) {
    int shift = (int) (column % Long.SIZE);
    int bitsInWord = Math.min(bitCount, Long.SIZE - shift);
    long mask = -1L >>> -bitsInWord << shift;
    long index = computeWordIndex(row, column);
    storage.setWord(index, (storage.getWord(index) & ~mask) | (bits << shift & mask));
    if (bitsInWord < bitCount) {
      setBits(row, column + bitsInWord, bitCount - bitsInWord, bits >>> bitsInWord);
    }
  }

  /** Releases the heap memory, or unmaps the file. */
  public void close() {
    storage.close();
  }

  int getStripColumns() {
    return stripColumns;
  }

  void addTransferredBytes(long byteCount) {
    transferredBytes.add(byteCount);
  }

  /** Returns the tile that starts at (row, column), clipped to the matrix. */
  Tile getTile(long row, long column, long maxRows, long maxColumns) {
    return new Tile(
        this,
        row,
        column,
        Math.min(maxRows, size.rows() - row),
        Math.min(maxColumns, size.columns() - column));
  }

  void clear() {
    for (long index = countStorageWords(size, stripColumns) - 1; index >= 0; index--) {
      storage.setWord(index, 0);
    }
  }

  /** Copies {@code bitCount} bits of a row to the array, starting at {@code words[offset]}. */
  void readRow(long row, long column, long bitCount, long[] words, int offset) {
    copyRow(row, column, bitCount, words, offset, true);
  }

  /**
   * Overwrites {@code bitCount} bits of a row from the array, starting at {@code words[offset]}.
   */
  void writeRow(long row, long column, long bitCount, long[] words, int offset) {
    copyRow(row, column, bitCount, words, offset, false);
  }

  /** Copies aligned whole words in bulk, one strip at a time, and all other bits word by word. */
  private void copyRow(
      long row, long firstColumn, long bitCount, long[] words, int offset, boolean toArray) {
    for (long copiedBits = 0; copiedBits < bitCount; ) {
      long column = firstColumn + copiedBits;
      int arrayIndex = offset + (int) (copiedBits / Long.SIZE);
      long runBits = Math.min(bitCount - copiedBits, Long.SIZE);
      if (column % Long.SIZE == 0 && runBits == Long.SIZE) {
        runBits =
            Math.min(bitCount - copiedBits, stripColumns - column % stripColumns) & -Long.SIZE;
        storage.visitRange(
            computeWordIndex(row, column),
            runBits / Long.SIZE,
            (view, viewOffset) -> {
              if (toArray) {
                view.get(words, arrayIndex + (int) viewOffset, view.remaining());
              } else {
                view.put(words, arrayIndex + (int) viewOffset, view.remaining());
              }
            });
      } else if (toArray) {
        words[arrayIndex] = getBits(row, column, (int) runBits);
      } else {
        setBits(row, column, (int) runBits, words[arrayIndex]);
      }
      copiedBits += runBits;
    }
  }

  private void transferTile(Tile tile, Buffer<long[]> buffer, boolean upload) {
    long wordCount = tile.rows * tile.getStride();
    transferredBytes.add(wordCount * Long.BYTES);
    if (tile.isContiguous()) {
      storage.visitRange(
          computeWordIndex(tile.row, tile.column),
          wordCount,
          (view, viewOffset) -> {
            Buffer<long[]> slice = buffer.slice(viewOffset, viewOffset + view.remaining());
            if (upload) {
              slice.writeFrom(view);
            } else {
              slice.readTo(view);
            }
          });
      return;
    }
    // A device with little free memory gets tiles that are narrower than a strip. They are staged.
    long[] staging = upload ? new long[(int) wordCount] : buffer.slice(0, wordCount).read();
    int stride = (int) tile.getStride();
    IntStream.range(0, (int) tile.rows)
        .parallel()
        .forEach(
            i -> copyRow(tile.row + i, tile.column, tile.columns, staging, i * stride, upload));
    if (upload) {
      buffer.write(0, staging);
    }
  }

  /** Returns the width of the strip that contains a column. Only the last may be narrower. */
  private long countStripColumns(long column) {
    return Math.min(stripColumns, size.columns() - (column & -stripColumns));
  }

  /** Returns the index in {@link #storage} of the word that holds a bit. */
  private long computeWordIndex(long row, long column) {
    return (column & -stripColumns) / Long.SIZE * size.rows()
        + row * BitLayout.computeStride(countStripColumns(column))
        + (column & (stripColumns - 1)) / Long.SIZE;
  }
}
