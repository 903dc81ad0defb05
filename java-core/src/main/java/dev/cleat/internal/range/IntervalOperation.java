package dev.cleat.internal.range;

import static dev.cleat.internal.range.Interval.NEGATIVE_INFINITY;
import static dev.cleat.internal.range.Interval.POSITIVE_INFINITY;

/**
 * A binary operation on intervals of mathematical integers. The result of an arithmetic operation
 * contains the result for every pair of elements; bounds saturate to infinity and never wrap.
 *
 * <p>A <em>check</em> is an interval that is zero if a condition is proven and unbounded otherwise.
 * So the hull of two checks is their conjunction, their intersection is their disjunction, and
 * adding a check to a bound discards the bound unless the check passes.
 */
public enum IntervalOperation {
  ADD,
  SUBTRACT,
  MULTIPLY,
  /** Division that rounds toward zero; unbounded if the divisor may be zero. */
  DIVIDE,
  /** The remainder of {@link #DIVIDE}. */
  REMAINDER,
  /** Multiplication by a power of two; unbounded unless the exponent is from 0 to 63. */
  SHIFT_LEFT,
  /** Division by a power of two that rounds down; unbounded unless the exponent is from 0 to 63. */
  SHIFT_RIGHT,
  MIN,
  MAX,
  AND,
  OR,
  XOR,
  /** The elements of both operands. */
  INTERSECT,
  /** The least interval that contains both operands. */
  HULL,
  /** The left operand if it is finite and within the right one, and otherwise the right one. */
  WRAP,
  /** The integers whose product with an element of the right operand is in the left one. */
  SOLVE_PRODUCT,
  /** The elements of the left operand that differ from some element of the right one. */
  EXCLUDE,
  /** The check that the left operand is finite and within the right one. */
  CHECK_WITHIN,
  /** The check that the left operand is within the right one; either may be infinite. */
  CHECK_SUBSET,
  /** The check that the operands have no common element. */
  CHECK_DISJOINT;

  private static final int MAX_SHIFT = Long.SIZE - 1;

  /** Returns the result for two intervals. */
  public Interval apply(Interval left, Interval right) {
    var registers = new Registers(2);
    registers.set(0, left);
    registers.set(1, right);
    apply(registers, 0, 0, 1);
    return registers.get(0);
  }

  /** Stores the result for registers {@code left} and {@code right} in register {@code target}. */
  void apply(Registers registers, int target, int left, int right) {
    long a = registers.getLow(left);
    long b = registers.getHigh(left);
    long c = registers.getLow(right);
    long d = registers.getHigh(right);
    if (a > b || c > d) {
      applyToEmpty(registers, target, left, right);
      return;
    }
    // Here and in the methods below, the operands are [a, b] and [c, d].
    switch (this) {
      case ADD -> registers.set(target, addLow(a, c), addHigh(b, d));
      case SUBTRACT -> registers.set(target, addLow(a, negate(d)), addHigh(b, negate(c)));
      case MULTIPLY -> storeProduct(registers, target, a, b, c, d);
      case DIVIDE -> storeQuotient(registers, target, a, b, c, d);
      case REMAINDER -> storeRemainder(registers, target, a, b, c, d);
      case SHIFT_LEFT, SHIFT_RIGHT -> storeShift(registers, target, a, b, c, d);
      case MIN -> registers.set(target, Math.min(a, c), Math.min(b, d));
      case MAX -> registers.set(target, Math.max(a, c), Math.max(b, d));
      case AND, OR, XOR -> storeBitwise(registers, target, a, b, c, d);
      case INTERSECT -> registers.set(target, Math.max(a, c), Math.min(b, d));
      case HULL -> registers.set(target, Math.min(a, c), Math.max(b, d));
      case WRAP -> {
        boolean within = isWithin(a, b, c, d);
        registers.set(target, within ? a : c, within ? b : d);
      }
      case SOLVE_PRODUCT -> storeFactor(registers, target, a, b, c, d);
      case EXCLUDE ->
          registers.set(target, c == d && a == c ? a + 1 : a, c == d && b == c ? b - 1 : b);
      case CHECK_WITHIN -> storeCheck(registers, target, isWithin(a, b, c, d));
      case CHECK_SUBSET -> storeCheck(registers, target, a >= c && b <= d);
      case CHECK_DISJOINT -> storeCheck(registers, target, b < c || d < a);
    }
  }

  private void applyToEmpty(Registers registers, int target, int left, int right) {
    boolean leftEmpty = registers.getLow(left) > registers.getHigh(left);
    switch (this) {
      case HULL -> {
        int source = leftEmpty ? right : left;
        registers.set(target, registers.getLow(source), registers.getHigh(source));
      }
      case CHECK_WITHIN, CHECK_SUBSET -> storeCheck(registers, target, leftEmpty);
      case CHECK_DISJOINT -> storeCheck(registers, target, true);
      default -> registers.set(target, Interval.EMPTY);
    }
  }

  private static void storeCheck(Registers registers, int target, boolean passed) {
    registers.set(target, passed ? Interval.ZERO : Interval.UNBOUNDED);
  }

  private static void storeProduct(
      Registers registers, int target, long a, long b, long c, long d) {
    if (a >= 0 && c >= 0) {
      registers.set(target, multiply(a, c), multiply(b, d));
    } else if (c == d) {
      registers.set(target, multiply(c < 0 ? b : a, c), multiply(c < 0 ? a : b, c));
    } else {
      storeHull(registers, target, multiply(a, c), multiply(a, d), multiply(b, c), multiply(b, d));
    }
  }

  private static void storeQuotient(
      Registers registers, int target, long a, long b, long c, long d) {
    if (c <= 0 && d >= 0) {
      registers.setUnbounded(target);
    } else {
      storeHull(registers, target, divide(a, c), divide(a, d), divide(b, c), divide(b, d));
    }
  }

  private static void storeRemainder(
      Registers registers, int target, long a, long b, long c, long d) {
    if (c <= 0 && d >= 0) {
      registers.setUnbounded(target);
    } else if (c == d && !isInfinite(a) && !isInfinite(b) && a / c == b / c) {
      registers.set(target, a % c, b % c);
    } else {
      long limit = addHigh(Math.max(negate(c), d), -1);
      registers.set(target, Math.clamp(a, negate(limit), 0), Math.clamp(b, 0, limit));
    }
  }

  private void storeShift(Registers registers, int target, long a, long b, long c, long d) {
    if (c < 0 || d > MAX_SHIFT) {
      registers.setUnbounded(target);
    } else if (this == SHIFT_LEFT) {
      long minFactor = 1L << Math.min(c, MAX_SHIFT - 1);
      storeProduct(registers, target, a, b, minFactor, d < MAX_SHIFT ? 1L << d : POSITIVE_INFINITY);
    } else {
      registers.set(
          target,
          isInfinite(a) ? a : Math.min(a >> c, a >> d),
          isInfinite(b) ? b : Math.max(b >> c, b >> d));
    }
  }

  private void storeBitwise(Registers registers, int target, long a, long b, long c, long d) {
    if (a == b && c == d) {
      long value = this == AND ? a & c : this == OR ? a | c : a ^ c;
      registers.set(target, value, value);
    } else if (this == AND && (a >= 0 || c >= 0)) {
      registers.set(
          target, 0, Math.min(a >= 0 ? b : POSITIVE_INFINITY, c >= 0 ? d : POSITIVE_INFINITY));
    } else if (a >= 0 && c >= 0) {
      long allBits = (Long.highestOneBit(b | d | 1) << 1) - 1;
      registers.set(target, this == OR ? Math.max(a, c) : 0, Math.min(allBits, addHigh(b, d)));
    } else {
      registers.setUnbounded(target);
    }
  }

  private static void storeFactor(Registers registers, int target, long a, long b, long c, long d) {
    if (d < 0) {
      storeFactor(registers, target, negate(b), negate(a), negate(d), negate(c));
    } else if (c <= 0) {
      registers.setUnbounded(target);
    } else {
      registers.set(
          target,
          isInfinite(a) ? a : Math.ceilDiv(a, a < 0 ? c : d),
          isInfinite(b) ? b : Math.floorDiv(b, b < 0 ? d : c));
    }
  }

  private static void storeHull(Registers registers, int target, long w, long x, long y, long z) {
    registers.set(
        target, Math.min(Math.min(w, x), Math.min(y, z)), Math.max(Math.max(w, x), Math.max(y, z)));
  }

  private static boolean isWithin(long a, long b, long c, long d) {
    return a >= c && b <= d && !isInfinite(a) && !isInfinite(b);
  }

  private static boolean isInfinite(long bound) {
    return bound == NEGATIVE_INFINITY || bound == POSITIVE_INFINITY;
  }

  private static long getInfinity(boolean negative) {
    return negative ? NEGATIVE_INFINITY : POSITIVE_INFINITY;
  }

  private static long negate(long bound) {
    return isInfinite(bound) ? getInfinity(bound > 0) : -bound;
  }

  private static long addLow(long x, long y) {
    return x == NEGATIVE_INFINITY || y == NEGATIVE_INFINITY ? NEGATIVE_INFINITY : add(x, y);
  }

  private static long addHigh(long x, long y) {
    return x == POSITIVE_INFINITY || y == POSITIVE_INFINITY ? POSITIVE_INFINITY : add(x, y);
  }

  private static long add(long x, long y) {
    long sum = x + y;
    return ((x ^ sum) & (y ^ sum)) < 0 ? getInfinity(x < 0) : sum;
  }

  private static long multiply(long x, long y) {
    long product = x * y;
    boolean finite = !isInfinite(x) && !isInfinite(y) && Math.multiplyHigh(x, y) == product >> 63;
    return finite || x == 0 || y == 0 ? product : getInfinity((x ^ y) < 0);
  }

  private static long divide(long x, long y) {
    if (isInfinite(y)) {
      return 0;
    }
    return isInfinite(x) ? getInfinity((x ^ y) < 0) : x / y;
  }
}
