package dev.cleat.kernels.internal.downsample;

import dev.cleat.Buffer;
import dev.cleat.Type;
import java.util.Map;

/** Counts the set bits in each block of a bit matrix, with block_popcount.cl. */
public final class BlockPopcount {
  private BlockPopcount() {}

  /**
   * Returns the number of set bits in each block of {@code grid}, whose cells are the matrix's
   * bits.
   *
   * @param words the matrix in row-major order, with column 0 in the lowest bit of a row's first
   *     word
   * @param rowStride the distance between rows, in words
   */
  public static long[] countSetBits(BlockGrid grid, Buffer<long[]> words, long rowStride) {
    if (grid.isFullResolution()) {
      return unpackBits(grid, words.read(), rowStride);
    }
    try (Buffer<long[]> counts = words.context().uninitialized(Type.LONG, grid.getBlockCount())) {
      new BlockReduction("block_popcount.cl", Map.of())
          .launch(grid, words, 0, rowStride, 1, counts);
      return counts.read();
    }
  }

  private static long[] unpackBits(BlockGrid grid, long[] words, long rowStride) {
    long[] bits = new long[grid.getBlockCount()];
    for (int i = 0; i < bits.length; i++) {
      long row = i / grid.width();
      long column = i % grid.width();
      bits[i] = (words[(int) (row * rowStride + column / Long.SIZE)] >>> (column % Long.SIZE)) & 1;
    }
    return bits;
  }
}
