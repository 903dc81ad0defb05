package dev.cleat.kernels.internal.arithmetic;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.map.Mapping;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.reduce.Reduction;
import java.math.BigInteger;
import java.util.List;

/** Exact arithmetic on the corresponding elements of two buffers: dot product, GCD and LCM. */
public final class PairwiseArithmetic {
  private static final String INCLUDE_CHECKED_INT =
      "#include \"dev/cleat/kernels/internal/reduce/checked_int.h\"";

  private static final String PRODUCT_MAGNITUDE_IF_SIGN_MATCHES =
      "(a, b, negative) -> (a < 0 || b < 0) == negative"
          + " ? ulong_from_checked_int(checked_int_multiply(CHECKED_INT(a), CHECKED_INT(b)), fault)"
          + " : 0";

  private PairwiseArithmetic() {}

  /** Returns the sum of the products, which for integers is exact or throws. */
  public static Number computeDotProduct(Buffer<?> x, Buffer<?> y) {
    ElementTypes.checkScalar(x.type(), "x");
    ElementTypes.checkScalar(y.type(), "y");
    BoundPipeline pairs = BoundPipeline.ofBuffers(List.of(x, y));
    if (!ElementTypes.isIntegerOrBool(x.type()) || !ElementTypes.isIntegerOrBool(y.type())) {
      Type<?> realType = DeviceCapabilities.of(x.context()).getWidestFloatType();
      return sumResults(pairs, Fn.of(realType, "(a, b) -> (" + realType + ")a * b"));
    }
    boolean isAnySigned = ElementTypes.isSigned(x.type()) || ElementTypes.isSigned(y.type());
    if (x.type().equals(Type.ULONG) || y.type().equals(Type.ULONG)) {
      // No 64-bit type holds both signs of these products, so each sign has its own sum.
      Number positiveSum = sumProductMagnitudes(pairs, false);
      return isAnySigned
          ? subtractExact(positiveSum, sumProductMagnitudes(pairs, true))
          : positiveSum;
    }
    boolean productFitsInLong = x.type().bytes() + y.type().bytes() <= Long.BYTES && isAnySigned;
    String product = productFitsInLong ? "(long)a * b" : "multiply_exact(a, b, fault)";
    return sumResults(pairs, Fn.of(Type.LONG, "(a, b) -> " + product));
  }

  /** Returns a new buffer with the greatest common divisor of each pair. */
  public static Buffer<long[]> computeGcds(Buffer<?> x, Buffer<?> y) {
    return mapIntegerPairs(x, y, "CHECKED_ABS(gcd_of_ulongs(abs(a), abs(b)))");
  }

  /** Returns a new buffer with the least common multiple of each pair. */
  public static Buffer<long[]> computeLcms(Buffer<?> x, Buffer<?> y) {
    return mapIntegerPairs(x, y, "checked_int_lcm(CHECKED_ABS(a), CHECKED_ABS(b))");
  }

  /** Maps with a C expression in {@code a} and {@code b} whose type is {@code checked_int_t}. */
  @SuppressWarnings("unchecked") // The result is long or ulong.
  private static Buffer<long[]> mapIntegerPairs(Buffer<?> x, Buffer<?> y, String expression) {
    ElementTypes.checkInteger(x.type(), "x");
    ElementTypes.checkInteger(y.type(), "y");
    Type<long[]> resultType =
        y.type().equals(Type.ULONG) ? Type.ULONG : ElementTypes.widenTo64Bits(x.type());
    String lambda = "(a, b) -> " + resultType + "_from_checked_int(" + expression + ", fault)";
    return (Buffer<long[]>)
        Mapping.mapToBuffer(
            BoundPipeline.ofBuffers(List.of(x, y))
                .map(Fn.of(resultType, lambda).using(INCLUDE_CHECKED_INT)));
  }

  /** Sums the magnitudes of the products of one sign. One factor of each pair is unsigned. */
  private static Number sumProductMagnitudes(BoundPipeline pairs, boolean negative) {
    return sumResults(
        pairs,
        Fn.of(Type.ULONG, PRODUCT_MAGNITUDE_IF_SIGN_MATCHES, negative ? 1 : 0)
            .using(INCLUDE_CHECKED_INT));
  }

  private static Number sumResults(BoundPipeline pairs, Fn function) {
    return (Number) Reduction.reduce(pairs.map(function), BuiltIn.SUM).total();
  }

  /** Subtracts two ulongs, and throws unless the difference fits in a long or a ulong. */
  private static Number subtractExact(Number minuend, Number subtrahend) {
    BigInteger difference =
        new BigInteger(minuend.toString()).subtract(new BigInteger(subtrahend.toString()));
    if (difference.bitLength() < Long.SIZE) {
      return difference.longValue();
    }
    if (difference.signum() < 0) {
      throw new ArithmeticException("long overflow");
    }
    return difference;
  }
}
