package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.internal.util.Sizes;

/** The arithmetic of the row-major word layout. It must match dev/cleat/bits/bits.h. */
public final class BitLayout {
  /** The 64-bit words in a cache line. */
  public static final int LINE_WORDS = 8;

  /** Rows with more words than this are padded to whole cache lines. */
  static final int MAX_SHORT_ROW_WORDS = 32;

  private BitLayout() {}

  /** Returns the number of 64-bit words that hold {@code bitCount} bits. */
  public static long countWords(long bitCount) {
    return Math.ceilDiv(bitCount, Long.SIZE);
  }

  /** Returns the distance in words between the starts of two rows of {@code columns} bits. */
  public static long computeStride(long columns) {
    long wordCount = countWords(columns);
    return wordCount <= 1
        ? wordCount
        : Sizes.roundUp(wordCount, wordCount <= MAX_SHORT_ROW_WORDS ? 2 : LINE_WORDS);
  }
}
