package dev.cleat;

/**
 * Counter-based random numbers from Philox4x32-10, for a {@link KernelBody} or for the host.
 *
 * <p>There is no state: a number depends only on a seed and an index, and has the same bits on the
 * host and on every device. Give each draw its own index, such as {@code path * stepCount + step}.
 * Methods of different types draw from the same bits, so use different seeds for them. Normal
 * numbers are independent of the others.
 *
 * <p>A number equals the element at its index in {@code Buffers.uniform} for the same seed and
 * type. A normal number equals that of {@code Buffers.normal} to within rounding.
 */
public final class Philox {
  private static final int ROUND_COUNT = 10;
  private static final long FIRST_MULTIPLIER = 0xD2511F53L;
  private static final long SECOND_MULTIPLIER = 0xCD9E8D57L;
  private static final int FIRST_KEY_INCREMENT = 0x9E3779B9;
  private static final int SECOND_KEY_INCREMENT = 0xBB67AE85;
  private static final int UNIFORM_STREAM = 0;
  private static final int NORMAL_STREAM = 1;

  private static final long LOW_HALF = 0xFFFF_FFFFL;
  private static final double LN_2 = 0.6931471805599453;
  private static final int FLOAT_SQRT_HALF_BITS = 0x3F35_04F3;
  private static final long DOUBLE_SQRT_HALF_BITS = 0x3FE6_A09E_667F_3BCDL;

  private Philox() {}

  /**
   * {@return 32 random bits}
   *
   * @param seed the generator's key
   * @param index the number's position in the sequence
   */
  public static int getInt(long seed, long index) {
    long word = getLong(seed, index >>> 1);
    return (int) ((index & 1) == 0 ? word : word >>> Integer.SIZE);
  }

  /**
   * {@return 64 random bits}
   *
   * @param seed the generator's key
   * @param index the number's position in the sequence
   */
  public static long getLong(long seed, long index) {
    return generateWord(seed, index >>> 1, UNIFORM_STREAM, (index & 1) != 0);
  }

  /**
   * {@return a uniform number in [0, 1), with 24 random bits}
   *
   * @param seed the generator's key
   * @param index the number's position in the sequence
   */
  public static float getUniformFloat(long seed, long index) {
    return (float) (getInt(seed, index) >>> (Integer.SIZE - Float.PRECISION)) * 0x1p-24f;
  }

  /**
   * {@return a uniform number in [0, 1), with 53 random bits}
   *
   * @param seed the generator's key
   * @param index the number's position in the sequence
   */
  public static double getUniformDouble(long seed, long index) {
    return toUnitDouble(getLong(seed, index));
  }

  /**
   * {@return a normal number with mean 0 and standard deviation 1}
   *
   * @param seed the generator's key
   * @param index the number's position in the sequence
   */
  public static float getNormalFloat(long seed, long index) {
    // The Box-Muller transform gives the cosine to an even index, and the sine to an odd one.
    long word = generateWord(seed, index >>> 2, NORMAL_STREAM, (index & 2) != 0);
    float nonzero = ((float) (word & LOW_HALF) + 0.5f) * 0x1p-32f;
    int phase = (int) (word >>> Integer.SIZE) & (-1 << (Integer.SIZE - Float.PRECISION));
    int quarterTurn = (index & 1) == 0 ? 1 << (Integer.SIZE - 2) : 0;
    return (float) Math.sqrt(-2 * computeLog(nonzero)) * computeSine(phase + quarterTurn);
  }

  /**
   * {@return a normal number with mean 0 and standard deviation 1}
   *
   * @param seed the generator's key
   * @param index the number's position in the sequence
   */
  public static double getNormalDouble(long seed, long index) {
    double nonzero = 1 - toUnitDouble(generateWord(seed, index >>> 1, NORMAL_STREAM, false));
    long phase =
        generateWord(seed, index >>> 1, NORMAL_STREAM, true)
            & (-1L << (Long.SIZE - Double.PRECISION));
    long quarterTurn = (index & 1) == 0 ? 1L << (Long.SIZE - 2) : 0;
    return Math.sqrt(-2 * computeLog(nonzero)) * computeSine(phase + quarterTurn);
  }

  /** Returns half of the 128 bits of a counter. A device runs the IR's Philox function instead. */
  private static long generateWord(long seed, long counter, long stream, boolean isHighHalf) {
    int a = (int) counter;
    int b = (int) (counter >>> Integer.SIZE);
    int c = (int) stream;
    int d = (int) (stream >>> Integer.SIZE);
    for (int round = 0; round < ROUND_COUNT; round++) {
      long first = (a & LOW_HALF) * FIRST_MULTIPLIER;
      long second = (c & LOW_HALF) * SECOND_MULTIPLIER;
      int firstKey = (int) seed + round * FIRST_KEY_INCREMENT;
      int secondKey = (int) (seed >>> Integer.SIZE) + round * SECOND_KEY_INCREMENT;
      a = (int) (second >>> Integer.SIZE) ^ b ^ firstKey;
      b = (int) second;
      c = (int) (first >>> Integer.SIZE) ^ d ^ secondKey;
      d = (int) first;
    }
    return isHighHalf
        ? (c & LOW_HALF) | ((long) d << Integer.SIZE)
        : (a & LOW_HALF) | ((long) b << Integer.SIZE);
  }

  private static double toUnitDouble(long bits) {
    return (double) (bits >>> (Long.SIZE - Double.PRECISION)) * 0x1p-53;
  }

  // The logarithms and sines below are series in exactly rounded operations, because the results
  // of Math.log and Math.sin differ between devices.

  /** Returns the logarithm of a normal positive number, as 2 atanh((m - 1) / (m + 1)) + e ln 2. */
  private static float computeLog(float value) {
    int bits = Float.floatToRawIntBits(value);
    int exponent = (bits - FLOAT_SQRT_HALF_BITS) >> (Float.PRECISION - 1);
    float mantissa = Float.intBitsToFloat(bits - (exponent << (Float.PRECISION - 1)));
    float ratio = (mantissa - 1) / (mantissa + 1);
    float sum = 0;
    for (int degree = 9; degree > 0; degree -= 2) {
      sum = sum * (ratio * ratio) + 2f / (float) degree;
    }
    return sum * ratio + (float) exponent * (float) LN_2;
  }

  private static double computeLog(double value) {
    long bits = Double.doubleToRawLongBits(value);
    long exponent = (bits - DOUBLE_SQRT_HALF_BITS) >> (Double.PRECISION - 1);
    double mantissa = Double.longBitsToDouble(bits - (exponent << (Double.PRECISION - 1)));
    double ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int degree = 21; degree > 0; degree -= 2) {
      sum = sum * (ratio * ratio) + 2.0 / degree;
    }
    return sum * ratio + (double) exponent * LN_2;
  }

  /** Returns the sine of {@code phase / 2^32} revolutions. */
  private static float computeSine(int phase) {
    // Reflects the second and third quadrants, in which the two highest bits differ.
    int reflected = (phase ^ (phase << 1)) < 0 ? Integer.MIN_VALUE - phase : phase;
    float angle = (float) reflected * (float) (Math.TAU * 0x1p-32);
    float sum = 1;
    for (int degree = 13; degree > 1; degree -= 2) {
      sum = 1 - sum * (angle * angle) * (1f / (float) (degree * (degree - 1)));
    }
    return sum * angle;
  }

  /** Returns the sine of {@code phase / 2^64} revolutions. */
  private static double computeSine(long phase) {
    long reflected = (phase ^ (phase << 1)) < 0 ? Long.MIN_VALUE - phase : phase;
    double angle = (double) reflected * (Math.TAU * 0x1p-64);
    double sum = 1;
    for (int degree = 21; degree > 1; degree -= 2) {
      sum = 1 - sum * (angle * angle) * (1.0 / (degree * (degree - 1)));
    }
    return sum * angle;
  }
}
