package dev.cleat.internal.clc.range;

import java.math.BigInteger;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * The concrete state of a work-item of a generated kernel, and what all work-items have done so
 * far. It shares no code with the analysis. An undefined result is an arbitrary value.
 */
final class WorkItemModel {
  static final long MAX_BUFFER_LENGTH = 1L << 40;

  /** The integer types, in order of conversion rank. */
  enum Type {
    UCHAR(8, false),
    SHORT(16, true),
    INT(32, true),
    UINT(32, false),
    LONG(64, true),
    ULONG(64, false);

    final int bitCount;
    final boolean signed;

    Type(int bitCount, boolean signed) {
      this.bitCount = bitCount;
      this.signed = signed;
    }

    Type promote() {
      return getCommonType(INT);
    }

    Type getCommonType(Type other) {
      return Collections.max(List.of(INT, this, other));
    }

    long wrap(long value) {
      int shift = 64 - bitCount;
      return signed ? value << shift >> shift : value << shift >>> shift;
    }

    BigInteger toBigInteger(long value) {
      return this == ULONG && value < 0
          ? BigInteger.valueOf(value).add(BigInteger.ONE.shiftLeft(64))
          : BigInteger.valueOf(wrap(value));
    }
  }

  final Random random;
  Map<String, Long> variables = new HashMap<>();
  long result;

  /** For each line with an access, the greatest index that a buffer could hold. */
  final Map<Integer, Long> maxIndicesByLine = new HashMap<>();

  /** The lines with an index that no buffer can hold. */
  final Set<Integer> invalidIndexLines = new HashSet<>();

  final Set<Integer> endlessLoopLines = new HashSet<>();

  boolean hasBadDivision;

  /** The number of loop iterations that the work-item may still run. */
  int remainingIterations;

  WorkItemModel(Random random) {
    this.random = random;
  }

  long createArbitrary(Type type) {
    return type.wrap(random.nextInt(3) == 0 ? random.nextLong() : random.nextInt(-4, 20));
  }

  void recordAccess(int line, BigInteger index) {
    if (index.signum() < 0 || index.compareTo(BigInteger.valueOf(MAX_BUFFER_LENGTH)) >= 0) {
      invalidIndexLines.add(line);
    } else {
      maxIndicesByLine.merge(line, index.longValue(), Math::max);
    }
  }

  /**
   * Applies a binary operator, or {@code min} or {@code max}, in {@code type}.
   *
   * @param folded whether the operands are constants, for which compilers wrap on overflow
   */
  long apply(String operator, Type type, long leftBits, long rightBits, boolean folded) {
    BigInteger left = type.toBigInteger(leftBits);
    BigInteger right = type.toBigInteger(rightBits);
    int shift = (int) rightBits & (type.bitCount - 1);
    int order = left.compareTo(right);
    if ((operator.equals("/") || operator.equals("%"))
        && (right.signum() == 0 || overflows(type, left.divide(right)))) {
      hasBadDivision = true;
      return createArbitrary(type);
    }
    BigInteger exact =
        switch (operator) {
          case "+" -> left.add(right);
          case "-" -> left.subtract(right);
          case "*" -> left.multiply(right);
          case "/" -> left.divide(right);
          case "%" -> left.remainder(right);
          case "&" -> left.and(right);
          case "|" -> left.or(right);
          case "^" -> left.xor(right);
          case "<<" -> type.toBigInteger(leftBits << shift);
          case ">>" -> left.shiftRight(shift);
          case "min" -> left.min(right);
          case "max" -> left.max(right);
          case "<" -> toBit(order < 0);
          case "<=" -> toBit(order <= 0);
          case ">" -> toBit(order > 0);
          case ">=" -> toBit(order >= 0);
          case "==" -> toBit(order == 0);
          case "!=" -> toBit(order != 0);
          default -> throw new IllegalArgumentException("Unknown operator " + operator);
        };
    return !folded && overflows(type, exact) ? createArbitrary(type) : type.wrap(exact.longValue());
  }

  private static boolean overflows(Type type, BigInteger value) {
    return type.signed && value.bitLength() >= type.bitCount;
  }

  private static BigInteger toBit(boolean condition) {
    return condition ? BigInteger.ONE : BigInteger.ZERO;
  }
}
