package dev.cleat.kernels.internal.arithmetic;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.Fp64Diagnostics;
import dev.cleat.kernels.internal.map.Mapping;
import java.math.BigInteger;
import java.util.List;

/** Generates arithmetic sequences, as a map over indices. */
public final class Sequences {
  private Sequences() {}

  /** Returns a new buffer with {@code start + i * step} at each index {@code i}. */
  public static Buffer<?> createSequence(
      Context context, Type<?> type, long length, Number start, Number step) {
    boolean isInteger = ElementTypes.isInteger(type);
    if (!isInteger && !ElementTypes.isFloatingPoint(type)) {
      throw new IllegalArgumentException(
          "type must be a scalar numeric type, but was " + type + ".");
    }
    Fp64.checkType(context.device(), type, Fp64Diagnostics.TYPE_ADVICE);
    Type<?> termType =
        isInteger
            ? ElementTypes.widenTo64Bits(type)
            : DeviceCapabilities.of(context).getWidestFloatType();
    Type<?> stepType = isInteger ? Type.LONG : termType;
    if (isInteger && length > 0) {
      checkLastTerm(type, length, start, step);
    }
    return Mapping.mapToBuffer(
        BoundPipeline.ofIndices(context, length)
            .map(
                Fn.of(
                    termType,
                    "(i, start, step) -> start + (ulong)i * step",
                    new Type.Value(termType, start),
                    new Type.Value(stepType, step)))
            .convert(type));
  }

  /** Throws if the terms would wrap around in 64 bits. The kernel checks any narrower type. */
  private static void checkLastTerm(Type<?> type, long length, Number start, Number step) {
    Type<long[]> termType = ElementTypes.widenTo64Bits(type);
    BigInteger distance =
        toExactInteger(Type.LONG, "step", step).multiply(BigInteger.valueOf(length - 1));
    BigInteger lastTerm = toExactInteger(termType, "start", start).add(distance);
    if (termType.equals(Type.ULONG)
        ? lastTerm.shiftRight(Long.SIZE).signum() != 0
        : lastTerm.bitLength() >= Long.SIZE) {
      throw new ArithmeticException(
          "The last term of the sequence must fit in %s, but was %s.".formatted(type, lastTerm));
    }
  }

  private static BigInteger toExactInteger(Type<long[]> type, String parameterName, Number value) {
    long bits;
    try {
      bits = type.toArray(List.of(value))[0];
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "%s must be representable as %s, but was %s.".formatted(parameterName, type, value), e);
    }
    return new BigInteger(
        type.equals(Type.ULONG) ? Long.toUnsignedString(bits) : Long.toString(bits));
  }
}
