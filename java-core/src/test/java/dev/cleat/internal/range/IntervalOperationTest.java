package dev.cleat.internal.range;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigInteger;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IntervalOperationTest {
  private static final int SAMPLE_COUNT = 5000;

  @Test
  void resultContainsTheExactResultOfAnyElements() {
    var random = new Random(1);
    for (IntervalOperation operation : IntervalOperation.values()) {
      for (int i = 0; i < SAMPLE_COUNT; i++) {
        BigInteger x = createElement(random);
        BigInteger y = createElement(random);
        Interval left = createIntervalAround(x, random);
        Interval right = createIntervalAround(y, random);
        Interval result = operation.apply(left, right);
        computeExactly(operation, x, y)
            .ifPresent(exact ->
                assertTrue(
                    contains(result, exact),
                    () -> operation + " " + left + " " + right + " omits " + exact));
      }
    }
  }

  @Test
  void arithmeticOnAnEmptyIntervalIsEmpty() {
    assertEquals(Interval.EMPTY, IntervalOperation.ADD.apply(Interval.EMPTY, Interval.UNBOUNDED));
    assertEquals(Interval.of(3), IntervalOperation.HULL.apply(Interval.EMPTY, Interval.of(3)));
  }

  @Test
  void saturatedIntervalIsNotWithinA64BitType() {
    Interval product =
        IntervalOperation.MULTIPLY.apply(Interval.of(1L << 40), Interval.of(1L << 40));
    Interval limits = new IntegerType(64, false).getRange();

    assertEquals(Interval.UNBOUNDED, IntervalOperation.CHECK_WITHIN.apply(product, limits));
    assertEquals(Interval.ZERO, IntervalOperation.CHECK_SUBSET.apply(product, limits));
  }

  private static Optional<BigInteger> computeExactly(
      IntervalOperation operation, BigInteger x, BigInteger y) {
    boolean divides = y.signum() != 0;
    boolean shifts = y.signum() >= 0 && y.bitLength() < 8;
    return Optional.ofNullable(
        switch (operation) {
          case ADD -> x.add(y);
          case SUBTRACT -> x.subtract(y);
          case MULTIPLY -> x.multiply(y);
          case DIVIDE -> divides ? x.divide(y) : null;
          case REMAINDER -> divides ? x.remainder(y) : null;
          case SOLVE_PRODUCT -> divides && x.remainder(y).signum() == 0 ? x.divide(y) : null;
          case SHIFT_LEFT -> shifts ? x.shiftLeft(y.intValue()) : null;
          case SHIFT_RIGHT -> shifts ? x.shiftRight(y.intValue()) : null;
          case MIN -> x.min(y);
          case MAX -> x.max(y);
          case AND -> x.and(y);
          case OR -> x.or(y);
          case XOR -> x.xor(y);
          case HULL -> y;
          case INTERSECT -> x.equals(y) ? x : null;
          case EXCLUDE -> x.equals(y) ? null : x;
          case CHECK_DISJOINT -> x.equals(y) ? BigInteger.ONE : null;
          case WRAP, CHECK_WITHIN, CHECK_SUBSET -> null;
        });
  }

  /** Returns a small number, or one near a power of two that may exceed 64 bits. */
  private static BigInteger createElement(Random random) {
    BigInteger small = BigInteger.valueOf(random.nextInt(-6, 7));
    if (random.nextBoolean()) {
      return small;
    }
    int exponent = random.nextBoolean() ? random.nextInt(61, 66) : random.nextInt(66);
    BigInteger large = BigInteger.ONE.shiftLeft(exponent).add(small);
    return random.nextBoolean() ? large : large.negate();
  }

  private static Interval createIntervalAround(BigInteger element, Random random) {
    BigInteger first = random.nextBoolean() ? element : createElement(random);
    BigInteger second = random.nextBoolean() ? element : createElement(random);
    return new Interval(saturate(element.min(first)), saturate(element.max(second)));
  }

  private static long saturate(BigInteger value) {
    return value.bitLength() < Long.SIZE
        ? value.longValue()
        : value.signum() < 0 ? Interval.NEGATIVE_INFINITY : Interval.POSITIVE_INFINITY;
  }

  private static boolean contains(Interval interval, BigInteger value) {
    return interval.low() <= saturate(value) && saturate(value) <= interval.high();
  }
}
