package dev.cleat.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.cleat.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests the values of the elementwise functions, with their special cases, against Java's. */
class ElementwiseTest extends TensorTestBase {
  private record RealCase(
      String name, BiFunction<Tensor, Tensor, Tensor> actual, DoubleBinaryOperator expected) {}

  private record IntCase(
      String name, BiFunction<Tensor, Tensor, Tensor> actual, IntBinaryOperator expected) {}

  private static final int FUNCTIONS_PER_PROGRAM = 9;
  private static final float INFINITY = Float.POSITIVE_INFINITY;
  private static final float[] REALS = {
    -INFINITY, -7, -2.5f, -1, -0.5f, -0f, 0, 0.25f, 1, 1.5f, 2, 40, INFINITY, Float.NaN
  };
  private static final int[] INTS = {
    Integer.MIN_VALUE, -7, -2, -1, 0, 1, 2, 5, 31, 32, Integer.MAX_VALUE
  };

  @Test
  void realFunctionsMatchJava() {
    List<RealCase> cases =
        List.of(
            createCase("sqrt", Tensor::sqrt, Math::sqrt),
            createCase("exp", Tensor::exp, Math::exp),
            createCase("expm1", Tensor::expm1, Math::expm1),
            createCase("log", Tensor::log, Math::log),
            createCase("log1p", Tensor::log1p, Math::log1p),
            createCase("log2", Tensor::log2, x -> Math.log(x) / Math.log(2)),
            createCase("log10", Tensor::log10, Math::log10),
            createCase("sin", Tensor::sin, Math::sin),
            createCase("cos", Tensor::cos, Math::cos),
            createCase("tan", Tensor::tan, Math::tan),
            createCase("asin", Tensor::asin, Math::asin),
            createCase("acos", Tensor::acos, Math::acos),
            createCase("atan", Tensor::atan, Math::atan),
            createCase("sinh", Tensor::sinh, Math::sinh),
            createCase("cosh", Tensor::cosh, Math::cosh),
            createCase("tanh", Tensor::tanh, Math::tanh),
            createCase(
                "asinh",
                Tensor::asinh,
                x -> Math.copySign(Math.log(Math.abs(x) + Math.hypot(x, 1)), x)),
            createCase(
                "acosh",
                Tensor::acosh,
                x -> x < 1 ? Double.NaN : Math.log(x + Math.sqrt(x * x - 1))),
            createCase("atanh", Tensor::atanh, x -> (Math.log1p(x) - Math.log1p(-x)) / 2),
            new RealCase("atan2", Tensor::atan2, Math::atan2),
            new RealCase("hypot", Tensor::hypot, Math::hypot),
            new RealCase(
                "logaddexp", Tensor::logaddexp, (x, y) -> Math.log(Math.exp(x) + Math.exp(y))),
            new RealCase(
                "pow",
                Tensor::pow,
                (x, y) -> x == 1 || (x == -1 && Double.isInfinite(y)) ? 1 : Math.pow(x, y)));
    assertRealCases(cases, false);
  }

  @Test
  void arithmeticKeepsSignedZerosAndPropagatesNan() {
    List<RealCase> cases =
        List.of(
            new RealCase("add", Tensor::add, Double::sum),
            new RealCase("subtract", Tensor::subtract, (x, y) -> x - y),
            new RealCase("multiply", Tensor::multiply, (x, y) -> x * y),
            new RealCase("divide", Tensor::divide, (x, y) -> x / y),
            new RealCase(
                "floorDivide", Tensor::floorDivide, ElementwiseTest::computePythonQuotient),
            new RealCase("remainder", Tensor::remainder, ElementwiseTest::computePythonRemainder),
            new RealCase("minimum", Tensor::minimum, Math::min),
            new RealCase("maximum", Tensor::maximum, Math::max),
            new RealCase("copysign", Tensor::copysign, Math::copySign),
            new RealCase("lessEqual", Tensor::lessEqual, (x, y) -> x <= y ? 1 : 0),
            new RealCase("notEqual", Tensor::notEqual, (x, y) -> x != y ? 1 : 0),
            new RealCase("logicalXor", Tensor::logicalXor, (x, y) -> (x != 0) != (y != 0) ? 1 : 0),
            createCase("negative", Tensor::negative, x -> -x),
            createCase("abs", Tensor::abs, Math::abs),
            createCase("sign", Tensor::sign, x -> x == 0 ? 0 : Math.signum(x)),
            createCase("reciprocal", Tensor::reciprocal, x -> 1 / x),
            createCase("square", x -> x.pow(2), x -> x * x),
            createCase("floor", Tensor::floor, Math::floor),
            createCase("ceil", Tensor::ceil, Math::ceil),
            createCase("trunc", Tensor::trunc, x -> x < 0 ? Math.ceil(x) : Math.floor(x)),
            createCase("round", Tensor::round, Math::rint),
            createCase("clip", x -> x.clip(-1, 1.5), x -> Math.clamp(x, -1, 1.5)),
            createCase("isNan", Tensor::isNan, x -> Double.isNaN(x) ? 1 : 0),
            createCase("isInf", Tensor::isInf, x -> Double.isInfinite(x) ? 1 : 0),
            createCase("isFinite", Tensor::isFinite, x -> Double.isFinite(x) ? 1 : 0),
            createCase("signbit", Tensor::signbit, x -> Math.copySign(1, x) < 0 ? 1 : 0));
    assertRealCases(cases, true);
  }

  @Test
  void integerFunctionsWrapAndNeverTrap() {
    List<IntCase> cases =
        List.of(
            new IntCase("add", Tensor::add, Integer::sum),
            new IntCase("multiply", Tensor::multiply, (x, y) -> x * y),
            new IntCase(
                "floorDivide", Tensor::floorDivide, (x, y) -> y == 0 ? 0 : Math.floorDiv(x, y)),
            new IntCase("remainder", Tensor::remainder, (x, y) -> y == 0 ? 0 : Math.floorMod(x, y)),
            new IntCase("pow", Tensor::pow, ElementwiseTest::computeWrappingPower),
            new IntCase("and", Tensor::bitwiseAnd, (x, y) -> x & y),
            new IntCase("or", Tensor::bitwiseOr, (x, y) -> x | y),
            new IntCase("xor", Tensor::bitwiseXor, (x, y) -> x ^ y),
            new IntCase("left", Tensor::bitwiseLeftShift, (x, y) -> y >= 0 && y < 32 ? x << y : 0),
            new IntCase(
                "right", Tensor::bitwiseRightShift, (x, y) -> x >> (y >= 0 && y < 32 ? y : 31)),
            new IntCase("greater", Tensor::greater, (x, y) -> x > y ? 1 : 0),
            new IntCase("invert", (x, _) -> x.bitwiseInvert(), (x, _) -> ~x),
            new IntCase("round", (x, _) -> x.round(), (x, _) -> x),
            new IntCase("sign", (x, _) -> x.sign(), (x, _) -> Integer.signum(x)));
    List<Tensor> grid = Tensor.meshgrid(Tensor.of(CL, INTS), Tensor.of(CL, INTS));
    int[][][] results =
        applyAll(cases.stream().map(IntCase::actual), grid).toNestedArray(int[][][].class);
    for (int c = 0; c < cases.size(); c++) {
      for (int i = 0; i < INTS.length; i++) {
        for (int j = 0; j < INTS.length; j++) {
          assertThat(results[c][i][j])
              .as("%s(%s, %s)", cases.get(c).name, INTS[i], INTS[j])
              .isEqualTo(cases.get(c).expected.applyAsInt(INTS[i], INTS[j]));
        }
      }
    }
  }

  @Test
  void nextafterStepsInTheOperandsType() {
    Tensor x = Tensor.of(CL, Type.HALF, new float[] {1, 1, -1, 0, 2, INFINITY});
    Tensor direction = Tensor.of(CL, Type.HALF, new float[] {2, 0, 0, -1, 2, 0});
    assertThat(x.nextafter(direction).toFloatArray())
        .containsExactly(1 + 0x1p-10f, 1 - 0x1p-11f, -1 + 0x1p-11f, -0x1p-24f, 2, 65_504);
  }

  private static RealCase createCase(
      String name, Function<Tensor, Tensor> actual, DoubleUnaryOperator expected) {
    return new RealCase(name, (x, _) -> actual.apply(x), (x, _) -> expected.applyAsDouble(x));
  }

  /** Stacks the results. Selecting among them with {@code where} makes them share a program. */
  private static Tensor applyAll(
      Stream<BiFunction<Tensor, Tensor, Tensor>> functions, List<Tensor> grid) {
    Tensor x = grid.get(0).evaluate();
    Tensor y = grid.get(1).evaluate();
    List<Tensor> stacks = new ArrayList<>();
    for (var batch : functions.gather(Gatherers.windowFixed(FUNCTIONS_PER_PROGRAM)).toList()) {
      Tensor index = Tensor.arange(CL, batch.size()).reshape(-1, 1, 1);
      Tensor stack = x;
      for (int i = 0; i < batch.size(); i++) {
        stack = Tensor.where(index.equal(i), batch.get(i).apply(x, y), stack);
      }
      stacks.add(stack.evaluate());
    }
    return Tensor.concat(stacks, 0);
  }

  private static void assertRealCases(List<RealCase> cases, boolean checksSignOfZero) {
    List<Tensor> grid = Tensor.meshgrid(Tensor.of(CL, REALS), Tensor.of(CL, REALS));
    float[][][] results =
        applyAll(cases.stream().map(RealCase::actual), grid).toNestedArray(float[][][].class);
    for (int c = 0; c < cases.size(); c++) {
      for (int i = 0; i < REALS.length; i++) {
        for (int j = 0; j < REALS.length; j++) {
          float expected = (float) cases.get(c).expected.applyAsDouble(REALS[i], REALS[j]);
          var assertion =
              assertThat(results[c][i][j]).as("%s(%s, %s)", cases.get(c).name, REALS[i], REALS[j]);
          if (!Float.isFinite(expected) || (checksSignOfZero && expected == 0)) {
            assertion.isEqualByComparingTo(expected);
          } else {
            assertion.isCloseTo(expected, within(1e-5f * Math.max(1, Math.abs(expected))));
          }
        }
      }
    }
  }

  private static double computePythonQuotient(double x, double y) {
    if (Double.isInfinite(x) && y != 0) {
      return Double.NaN;
    }
    return Double.isInfinite(y) && x * y < 0 ? -1 : Math.floor(x / y);
  }

  private static double computePythonRemainder(double x, double y) {
    if (Double.isFinite(x) && Double.isInfinite(y)) {
      return x == 0 ? Math.copySign(0, y) : (x > 0) == (y > 0) ? x : y;
    }
    return Math.copySign(x - y * Math.floor(x / y), y);
  }

  private static int computeWrappingPower(int base, int exponent) {
    if (exponent < 0 && base != 1 && base != -1) {
      return 0;
    }
    return BigInteger.valueOf(base)
        .modPow(BigInteger.valueOf(exponent), BigInteger.ONE.shiftLeft(32))
        .intValue();
  }
}
