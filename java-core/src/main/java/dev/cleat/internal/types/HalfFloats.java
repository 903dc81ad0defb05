package dev.cleat.internal.types;

import java.nio.FloatBuffer;
import java.nio.ShortBuffer;
import java.util.stream.IntStream;

/**
 * The IEEE 754 binary16 operations that the JDK lacks: conversion from {@code double} without
 * double rounding, bulk conversion, and overflow checks.
 */
public final class HalfFloats {
  private static final int SIGN_MASK = 0x8000;
  private static final int INFINITY = 0x7C00;
  private static final int QUIET_NAN = 0x7E00;
  private static final int FRACTION_BITS = 10;
  private static final int EXPONENT_BIAS = 15;
  private static final double MIN_NORMAL = 0x1p-14;

  /** The ulp of this double is the spacing of subnormal halves, so adding it rounds to them. */
  private static final double SUBNORMAL_ROUNDING_CONSTANT = 0x1p28;

  /** The number of fraction bits that a double has and a half does not. */
  private static final int DISCARDED_BITS = 42;

  /** The smallest float that rounds to an infinite half. */
  private static final float MIN_OVERFLOW = 65520;

  /** Halves pass through a heap array of this length: the JIT vectorizes only array loops. */
  private static final int BLOCK_LENGTH = 2048;

  /** An NIO buffer is checked for overflow through a heap array of this length. */
  private static final int BUFFER_CHECK_LENGTH = 4096;

  /** The floats in one task of a parallel overflow check. Fewer do not justify waking a thread. */
  private static final int CHECK_TASK_LENGTH = 1 << 19;

  private HalfFloats() {}

  /** Returns whether {@code value} is finite but rounds to an infinite half. */
  public static boolean overflows(float value) {
    return Math.abs(value) >= MIN_OVERFLOW && Float.isFinite(value);
  }

  /** Returns the index of the first float that overflows, or -1. Long arrays use several cores. */
  static int findOverflow(float[] floats) {
    int taskCount = Math.ceilDiv(floats.length, CHECK_TASK_LENGTH);
    if (taskCount <= 1) {
      return findOverflow(floats, 0, floats.length);
    }
    return IntStream.range(0, taskCount)
        .parallel()
        .map(task -> task * CHECK_TASK_LENGTH)
        .map(start ->
            findOverflow(floats, start, Math.min(CHECK_TASK_LENGTH, floats.length - start)))
        .filter(index -> index >= 0)
        .min()
        .orElse(-1);
  }

  /** Returns the array index of the first overflow among {@code count} floats, or -1. */
  static int findOverflow(float[] floats, int start, int count) {
    for (int blockStart = start, end = start + count; blockStart < end; ) {
      int blockEnd = blockStart + Math.min(BLOCK_LENGTH, end - blockStart);
      // An infinity or a NaN also fails this test, so each float of such a block is examined.
      if (!(computeMaxMagnitude(floats, blockStart, blockEnd) < MIN_OVERFLOW)) {
        for (int i = blockStart; i < blockEnd; i++) {
          if (overflows(floats[i])) {
            return i;
          }
        }
      }
      blockStart = blockEnd;
    }
    return -1;
  }

  /** Returns the index of the first overflow relative to the buffer's position, or -1. */
  static int findOverflow(FloatBuffer floats) {
    float[] block = new float[Math.min(BUFFER_CHECK_LENGTH, floats.remaining())];
    for (int start = 0, count; start < floats.remaining(); start += count) {
      count = Math.min(block.length, floats.remaining() - start);
      floats.get(floats.position() + start, block, 0, count);
      int index = findOverflow(block, 0, count);
      if (index >= 0) {
        return start + index;
      }
    }
    return -1;
  }

  /** The JIT compiler vectorizes this reduction, but none over the floats' bits. */
  private static float computeMaxMagnitude(float[] floats, int start, int end) {
    float max = 0;
    for (int i = start; i < end; i++) {
      max = Math.max(max, Math.abs(floats[i]));
    }
    return max;
  }

  /** Returns the bits of the nearest half, with ties to even. */
  static short fromDouble(double value) {
    if (Double.isNaN(value)) {
      return QUIET_NAN;
    }
    long bits = Double.doubleToRawLongBits(value);
    long magnitude;
    if (Math.abs(value) < MIN_NORMAL) {
      magnitude =
          Double.doubleToRawLongBits(Math.abs(value) + SUBNORMAL_ROUNDING_CONSTANT)
              - Double.doubleToRawLongBits(SUBNORMAL_ROUNDING_CONSTANT);
    } else {
      // A carry out of the fraction correctly increments the exponent.
      long roundingBias = (1L << (DISCARDED_BITS - 1)) - 1 + (bits >> DISCARDED_BITS & 1);
      long rounded = ((bits & Long.MAX_VALUE) + roundingBias) >> DISCARDED_BITS;
      magnitude = rounded - ((Double.MAX_EXPONENT - EXPONENT_BIAS) << FRACTION_BITS);
    }
    return (short) ((bits >> (Long.SIZE - Short.SIZE) & SIGN_MASK) | Math.min(magnitude, INFINITY));
  }

  /** Fills {@code target} with the halves nearest to {@code floats} from {@code start} on. */
  static void encode(float[] floats, int start, ShortBuffer target) {
    short[] block = new short[Math.min(BLOCK_LENGTH, target.remaining())];
    while (target.hasRemaining()) {
      int blockStart = start + target.position();
      int count = Math.min(BLOCK_LENGTH, target.remaining());
      for (int i = 0; i < count; i++) {
        block[i] = Float.floatToFloat16(floats[blockStart + i]);
      }
      target.put(block, 0, count);
    }
  }

  /** Widens all halves of {@code source} into {@code floats} from {@code start} on. */
  static void decode(ShortBuffer source, float[] floats, int start) {
    short[] block = new short[Math.min(BLOCK_LENGTH, source.remaining())];
    while (source.hasRemaining()) {
      int blockStart = start + source.position();
      int count = Math.min(BLOCK_LENGTH, source.remaining());
      source.get(block, 0, count);
      for (int i = 0; i < count; i++) {
        floats[blockStart + i] = Float.float16ToFloat(block[i]);
      }
    }
  }
}
