package dev.cleat.internal.ir;

import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.Unary;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** Each operation of the IR on one type, with a reference on the bits of two operands. */
final class OperationCases {
  /** Stands for a result that is unspecified. */
  static final long UNSPECIFIED = 0x5EED_1234_ABCD_9876L;

  /** An operation, whose result may be {@code maxUlpError} from the reference. */
  record Case(
      String name,
      BiFunction<Expression, Expression, Expression> factory,
      LongBinaryOperator reference,
      int maxUlpError) {}

  /** The largest error that OpenCL allows any math function. */
  private static final int MAX_ULP_ERROR = 16;

  private final ScalarType type;
  private final List<Case> cases = new ArrayList<>();

  private OperationCases(ScalarType type) {
    this.type = type;
  }

  static List<Case> listCases(ScalarType type) {
    OperationCases all = new OperationCases(type);
    if (type.isFloatingPoint()) {
      all.addRealCases();
      all.addTranscendentalCases();
    } else {
      all.addIntegerCases();
      all.addBitCases();
    }
    return all.cases;
  }

  static long[] listEdgeValues(ScalarType type) {
    if (type.isFloatingPoint()) {
      boolean isFloat = type == ScalarType.FLOAT;
      return DoubleStream.of(
              0,
              1,
              0.1,
              0.5,
              1.5,
              2.5,
              3,
              127.9,
              255.5,
              65520,
              6e-8,
              0x1.00200000001p0,
              0x1p31,
              0x1p32,
              0x1p63,
              0x1p64,
              8388609,
              isFloat ? 0.49999997f : 0.49999999999999994,
              isFloat ? Float.MAX_VALUE : Double.MAX_VALUE,
              isFloat ? Float.MIN_VALUE : Double.MIN_VALUE,
              Double.POSITIVE_INFINITY,
              Double.NaN)
          .flatMap(value -> DoubleStream.of(value, -value))
          .mapToLong(value -> Constant.ofReal(type, value).bits())
          .toArray();
    }
    return LongStream.of(
            0,
            1,
            2,
            7,
            31,
            33,
            64,
            46341,
            3037000500L,
            0x8000_0080_0000_0001L,
            0x1234_5678_9ABC_DEF0L,
            type.getMaxValue(),
            type.toSigned().getMinValue())
        .flatMap(value -> LongStream.of(value, -value))
        .map(type::wrap)
        .distinct()
        .toArray();
  }

  private void addIntegerCases() {
    addExact(BinaryOperator.ADD, BigInteger::add);
    addExact(BinaryOperator.SUBTRACT, BigInteger::subtract);
    addExact(BinaryOperator.MULTIPLY, BigInteger::multiply);
    addExact(BinaryOperator.DIVIDE, BigInteger::divide);
    addExact(BinaryOperator.REMAINDER, BigInteger::remainder);
    addExact(BinaryOperator.FLOOR_DIVIDE, OperationCases::divideFloor);
    addExact(BinaryOperator.FLOOR_MODULO, (a, b) -> a.subtract(divideFloor(a, b).multiply(b)));
    addExact(BinaryOperator.MIN, BigInteger::min);
    addExact(BinaryOperator.MAX, BigInteger::max);
    addExact(BinaryOperator.AND, BigInteger::and);
    addExact(BinaryOperator.OR, BigInteger::or);
    addExact(BinaryOperator.XOR, BigInteger::xor);
    int mask = type.getBitCount() - 1;
    addExact(BinaryOperator.SHIFT_LEFT, (a, b) -> a.shiftLeft(b.intValue() & mask));
    addExact(BinaryOperator.SHIFT_RIGHT, (a, b) -> a.shiftRight(b.intValue() & mask));
    add(BinaryOperator.SHIFT_RIGHT_UNSIGNED, (a, b) -> toUnsigned(a) >>> (b & mask));
    add(UnaryOperator.NEGATE, (a, _) -> -a);
    add(UnaryOperator.NOT, (a, _) -> ~a);
    add(UnaryOperator.ABS, (a, _) -> toExact(a).abs().longValue());
    add(MathFunction.SIGNUM, (a, _) -> toExact(a).signum());
    add(Comparison.LESS, (a, b) -> toBit(toExact(a).compareTo(toExact(b)) < 0));
    add(Comparison.GREATER_OR_EQUAL, (a, b) -> toBit(toExact(a).compareTo(toExact(b)) >= 0));
    add(Comparison.SUM_FITS, (a, b) -> testFit(toExact(a).add(toExact(b))));
    add(Comparison.DIFFERENCE_FITS, (a, b) -> testFit(toExact(a).subtract(toExact(b))));
    add(Comparison.PRODUCT_FITS, (a, b) -> testFit(toExact(a).multiply(toExact(b))));
    addConversion(
        Convert.Mode.ROUND,
        ScalarType.FLOAT,
        (a, _) -> Float.floatToIntBits(toExact(a).floatValue()));
    addConversion(Convert.Mode.WRAP, ScalarType.USHORT, (a, _) -> (char) a);
    addConversion(
        Convert.Mode.SATURATE, ScalarType.SHORT, (a, _) -> clamp(toExact(a), ScalarType.SHORT));
    add(
        "abs < 0",
        (a, _) ->
            new Compare(Comparison.LESS, new Unary(UnaryOperator.ABS, a), new Constant(type, 0)),
        (a, _) -> toBit(a < 0 && a == type.getMinValue()));
    add(
        "a + 1 > a",
        (a, _) ->
            new Compare(
                Comparison.GREATER, new Binary(BinaryOperator.ADD, a, new Constant(type, 1)), a),
        (a, _) -> toBit(a != type.getMaxValue()));
  }

  private void addBitCases() {
    int width = type.getBitCount();
    int spare = Long.SIZE - width;
    add(MathFunction.BIT_COUNT, (a, _) -> Long.bitCount(toUnsigned(a)));
    add(MathFunction.LEADING_ZEROS, (a, _) -> Long.numberOfLeadingZeros(toUnsigned(a)) - spare);
    add(MathFunction.TRAILING_ZEROS, (a, _) -> Math.min(width, Long.numberOfTrailingZeros(a)));
    add(MathFunction.HIGHEST_ONE_BIT, (a, _) -> Long.highestOneBit(toUnsigned(a)));
    add(MathFunction.LOWEST_ONE_BIT, (a, _) -> Long.lowestOneBit(a));
    add(MathFunction.REVERSE, (a, _) -> Long.reverse(a) >>> spare);
    add(MathFunction.REVERSE_BYTES, (a, _) -> Long.reverseBytes(a) >>> spare);
    add(MathFunction.COMPRESS, (a, b) -> Long.compress(a, toUnsigned(b)));
    add(MathFunction.EXPAND, (a, b) -> Long.expand(a, toUnsigned(b)));
    add(
        MathFunction.MULTIPLY_HIGH,
        (a, b) -> toExact(a).multiply(toExact(b)).shiftRight(width).longValue());
    LongBinaryOperator rotation =
        (a, b) -> (a << (b & (width - 1))) | (toUnsigned(a) >>> (-b & (width - 1)));
    addWithCount(MathFunction.ROTATE_LEFT, rotation);
    addWithCount(MathFunction.ROTATE_RIGHT, (a, b) -> rotation.applyAsLong(a, -b));
    if (type == ScalarType.SHORT) {
      add(
          MathFunction.FROM_HALF_BITS,
          (a, _) -> Float.floatToIntBits(Float.float16ToFloat((short) a)));
    }
  }

  private void addRealCases() {
    add(BinaryOperator.ADD, onReals((a, b) -> a + b));
    add(BinaryOperator.SUBTRACT, onReals((a, b) -> a - b));
    add(BinaryOperator.MULTIPLY, onReals((a, b) -> a * b));
    add(BinaryOperator.DIVIDE, onReals((a, b) -> a / b));
    add(BinaryOperator.REMAINDER, onReals((a, b) -> a % b));
    add(BinaryOperator.MIN, onReals(Math::min));
    add(BinaryOperator.MAX, onReals(Math::max));
    add(UnaryOperator.NEGATE, onReals((a, _) -> -a));
    add(UnaryOperator.ABS, onReals((a, _) -> Math.abs(a)));
    add(MathFunction.SQRT, onReals((a, _) -> Math.sqrt(a)));
    add(MathFunction.FLOOR, onReals((a, _) -> Math.floor(a)));
    add(MathFunction.CEIL, onReals((a, _) -> Math.ceil(a)));
    add(MathFunction.RINT, onReals((a, _) -> Math.rint(a)));
    add(MathFunction.TRUNC, onReals((a, _) -> a < 0 ? Math.ceil(a) : Math.floor(a)));
    add(MathFunction.SIGNUM, onReals((a, _) -> Math.signum(a)));
    add(MathFunction.COPY_SIGN, onReals(Math::copySign));
    add(MathFunction.IEEE_REMAINDER, onReals(Math::IEEEremainder));
    boolean isFloat = type == ScalarType.FLOAT;
    add(MathFunction.ULP, onReals((a, _) -> isFloat ? Math.ulp((float) a) : Math.ulp(a)));
    add(
        MathFunction.NEXT_AFTER,
        onReals((a, b) -> isFloat ? Math.nextAfter((float) a, b) : Math.nextAfter(a, b)));
    add(
        MathFunction.FMA,
        onReals((a, b) -> isFloat ? Math.fma((float) a, (float) b, (float) b) : Math.fma(a, b, b)));
    add(
        MathFunction.GET_EXPONENT,
        (a, _) -> isFloat ? Math.getExponent((float) toReal(a)) : Math.getExponent(toReal(a)));
    add(MathFunction.IS_NAN, (a, _) -> toBit(Double.isNaN(toReal(a))));
    add(MathFunction.IS_FINITE, (a, _) -> toBit(Double.isFinite(toReal(a))));
    add(MathFunction.IS_INFINITE, (a, _) -> toBit(Double.isInfinite(toReal(a))));
    add(
        MathFunction.TO_HALF_BITS,
        (a, _) -> Double.isNaN(toReal(a)) ? UNSPECIFIED : roundToHalf(toReal(a)));
    add(Comparison.LESS_OR_EQUAL, (a, b) -> toBit(toReal(a) <= toReal(b)));
    add(Comparison.NOT_EQUAL, (a, b) -> toBit(toReal(a) != toReal(b)));
    add(
        "!(a < b)",
        (a, b) -> new Unary(UnaryOperator.NOT, new Compare(Comparison.LESS, a, b)),
        (a, b) -> toBit(!(toReal(a) < toReal(b))));
    add(
        "a * b + b",
        (a, b) -> new Binary(BinaryOperator.ADD, new Binary(BinaryOperator.MULTIPLY, a, b), b),
        onReals((a, b) -> (isFloat ? (float) (a * b) : a * b) + b));
    add(
        "a / 4",
        (a, _) -> new Binary(BinaryOperator.DIVIDE, a, Constant.ofReal(type, 4)),
        onReals((a, _) -> a / 4));
    add(
        "round",
        (a, _) ->
            new Convert(
                Convert.Mode.SATURATE,
                ScalarType.LONG,
                new Intrinsic(MathFunction.ROUND, List.of(a))),
        (a, _) -> Math.round(toReal(a)));
    add(
        "scalb",
        (a, b) ->
            new Intrinsic(
                MathFunction.SCALB,
                List.of(a, new Convert(Convert.Mode.SATURATE, ScalarType.INT, b))),
        onReals((a, b) -> Math.scalb(a, (int) b)));
    addConversion(Convert.Mode.SATURATE, ScalarType.INT, (a, _) -> (int) toReal(a));
    addConversion(Convert.Mode.SATURATE, ScalarType.LONG, (a, _) -> (long) toReal(a));
    addConversion(
        Convert.Mode.ROUND, ScalarType.FLOAT, (a, _) -> Float.floatToIntBits((float) toReal(a)));
    for (ScalarType target : List.of(ScalarType.BYTE, ScalarType.UINT, ScalarType.ULONG)) {
      addConversion(Convert.Mode.SATURATE, target, (a, _) -> clamp(truncate(toReal(a)), target));
    }
  }

  private void addTranscendentalCases() {
    Map<MathFunction, DoubleBinaryOperator> references = new TreeMap<>();
    references.put(MathFunction.EXP, (a, _) -> Math.exp(a));
    references.put(MathFunction.LOG, (a, _) -> Math.log(a));
    references.put(MathFunction.SIN, (a, _) -> Math.sin(a));
    references.put(MathFunction.TANH, (a, _) -> Math.tanh(a));
    references.put(MathFunction.CBRT, (a, _) -> Math.cbrt(a));
    references.put(MathFunction.POW, Math::pow);
    references.put(MathFunction.ATAN2, Math::atan2);
    references.put(MathFunction.HYPOT, Math::hypot);
    references.forEach((function, reference) ->
        cases.add(
            new Case(function.name(), createCall(function), onReals(reference), MAX_ULP_ERROR)));
  }

  private void addExact(
      BinaryOperator operator, BiFunction<BigInteger, BigInteger, BigInteger> reference) {
    add(
        operator,
        (a, b) ->
            operator.isDivision() && b == 0
                ? UNSPECIFIED
                : reference.apply(toExact(a), toExact(b)).longValue());
  }

  private void addConversion(Convert.Mode mode, ScalarType target, LongBinaryOperator reference) {
    add(mode + " to " + target, (a, _) -> new Convert(mode, target, a), reference);
  }

  private void addWithCount(MathFunction function, LongBinaryOperator reference) {
    add(
        function.name(),
        (a, b) ->
            new Intrinsic(function, List.of(a, new Convert(Convert.Mode.WRAP, ScalarType.INT, b))),
        reference);
  }

  private void add(UnaryOperator operator, LongBinaryOperator reference) {
    add(operator.name(), (a, _) -> new Unary(operator, a), reference);
  }

  private void add(BinaryOperator operator, LongBinaryOperator reference) {
    add(operator.name(), (a, b) -> new Binary(operator, a, b), reference);
  }

  private void add(Comparison comparison, LongBinaryOperator reference) {
    add(comparison.name(), (a, b) -> new Compare(comparison, a, b), reference);
  }

  private void add(MathFunction function, LongBinaryOperator reference) {
    add(function.name(), createCall(function), reference);
  }

  private void add(
      String name,
      BiFunction<Expression, Expression, Expression> factory,
      LongBinaryOperator reference) {
    cases.add(new Case(name, factory, reference, 0));
  }

  private static BiFunction<Expression, Expression, Expression> createCall(MathFunction function) {
    return (a, b) -> new Intrinsic(function, List.of(a, b, b).subList(0, function.getArity()));
  }

  private LongBinaryOperator onReals(DoubleBinaryOperator reference) {
    return (a, b) -> Constant.ofReal(type, reference.applyAsDouble(toReal(a), toReal(b))).bits();
  }

  /** Rounds to a multiple of the spacing of halves first, so that the JDK's conversion is exact. */
  private static short roundToHalf(double value) {
    double spacing = Math.scalb(1.0, Math.clamp(Math.getExponent(value), -14, 16) - 10);
    return Float.floatToFloat16((float) (Math.rint(value / spacing) * spacing));
  }

  private static BigInteger divideFloor(BigInteger a, BigInteger b) {
    return new BigDecimal(a).divide(new BigDecimal(b), 0, RoundingMode.FLOOR).toBigInteger();
  }

  private static BigInteger truncate(double value) {
    return new BigDecimal(Double.isNaN(value) ? 0 : Math.clamp(value, -1e30, 1e30)).toBigInteger();
  }

  private static long clamp(BigInteger value, ScalarType target) {
    BigInteger max = new BigInteger(Long.toUnsignedString(target.getMaxValue()));
    return value.min(max).max(BigInteger.valueOf(target.getMinValue())).longValue();
  }

  private long testFit(BigInteger value) {
    return toBit(toExact(type.wrap(value.longValue())).equals(value));
  }

  private BigInteger toExact(long bits) {
    return new BigInteger(
        type.isSignedInteger() ? Long.toString(bits) : Long.toUnsignedString(bits));
  }

  private long toUnsigned(long bits) {
    return type.toUnsigned().wrap(bits);
  }

  private double toReal(long bits) {
    return new Constant(type, bits).toDouble();
  }

  private static long toBit(boolean value) {
    return value ? 1 : 0;
  }
}
