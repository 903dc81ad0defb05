package dev.cleat.kernels.internal.bitmatmul;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.bitmatrix.PackedWords;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import dev.cleat.kernels.internal.device.AssemblyVariants;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** Checks a multiplier with inline assembly against one product that the host computes. */
final class KernelSelfTest {
  private static final String LOGGER_NAME = "dev.cleat.bits";

  // The product spans several tiles in each direction, and several steps of every kernel.
  private static final int ROWS = 200;
  private static final int DEPTH_WORDS = 36;
  private static final int COLUMN_WORDS = 9;
  private static final int DEPTH = DEPTH_WORDS * Long.SIZE;
  private static final int COLUMNS = COLUMN_WORDS * Long.SIZE;

  /** At a density of 2^-6, a Boolean product of this depth has both set and clear bits. */
  private static final int LOG2_INVERSE_DENSITY = 6;

  private KernelSelfTest() {}

  /** Returns whether the multiplier builds, runs and is correct. Logs a warning otherwise. */
  static boolean verifyMultiplier(
      Context context, Semiring semiring, Multiplier multiplier, String variantName) {
    SplittableRandom random = new SplittableRandom(0);
    long[] leftWords = generateSparseWords(random, ROWS * DEPTH_WORDS);
    long[] rightWords = generateSparseWords(random, DEPTH * COLUMN_WORDS);
    try (DeviceMatrix left = uploadMatrix(context, ROWS, DEPTH, leftWords);
        DeviceMatrix right = uploadMatrix(context, DEPTH, COLUMNS, rightWords);
        DeviceMatrix target = DeviceMatrix.createZeros(context, ROWS, COLUMNS)) {
      Product product =
          Product.of(
              semiring,
              MatrixWindow.of(left),
              MatrixWindow.of(right),
              MatrixWindow.of(target),
              false);
      return AssemblyVariants.runSelfTest(
          context,
          LOGGER_NAME,
          variantName,
          () -> {
            multiplier.multiply(product);
            return Arrays.equals(
                PackedWords.downloadRowMajor(target),
                multiplyOnHost(semiring, leftWords, rightWords));
          });
    }
  }

  private static DeviceMatrix uploadMatrix(Context context, int rows, int columns, long[] words) {
    return DeviceMatrix.create(
        context, rows, columns, matrix -> PackedWords.uploadRowMajor(matrix, words));
  }

  /** Each AND with a random word halves the density. */
  private static long[] generateSparseWords(SplittableRandom random, int wordCount) {
    long[] words = LongStream.generate(random::nextLong).limit(wordCount).toArray();
    for (int round = 1; round < LOG2_INVERSE_DENSITY; round++) {
      Arrays.setAll(words, i -> words[i] & random.nextLong());
    }
    return words;
  }

  private static long[] multiplyOnHost(Semiring semiring, long[] left, long[] right) {
    long[] sums = new long[ROWS * COLUMN_WORDS];
    for (int leftIndex = 0; leftIndex < left.length; leftIndex++) {
      for (long bits = left[leftIndex]; bits != 0; bits &= bits - 1) {
        int rightRow = leftIndex % DEPTH_WORDS * Long.SIZE + Long.numberOfTrailingZeros(bits);
        for (int wordIndex = 0; wordIndex < COLUMN_WORDS; wordIndex++) {
          int sumIndex = leftIndex / DEPTH_WORDS * COLUMN_WORDS + wordIndex;
          long term = right[rightRow * COLUMN_WORDS + wordIndex];
          sums[sumIndex] = semiring == Semiring.GF2 ? sums[sumIndex] ^ term : sums[sumIndex] | term;
        }
      }
    }
    return sums;
  }
}
