package dev.cleat.kernels.internal.tensor.builder;

import static dev.cleat.internal.ir.BinaryOperator.ADD;
import static dev.cleat.internal.ir.BinaryOperator.DIVIDE;
import static dev.cleat.internal.ir.BinaryOperator.MULTIPLY;
import static dev.cleat.internal.ir.BinaryOperator.SUBTRACT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Type;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.kernels.internal.tensor.builder.CheckedTensor.Reduction;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs each form of fused kernel on shapes around its tile, team and chunk sizes. */
@Tag("small")
class FusedKernelTest extends EngineTestBase {
  private static final List<long[]> MATRIX_SHAPES =
      IS_SIMULATOR
          ? List.of(new long[] {9, 21}, new long[] {700, 9})
          : List.of(
              new long[] {9, 9},
              new long[] {17, 33},
              new long[] {300, 1000},
              new long[] {20_011, 20},
              new long[] {11, 40_009});

  @Test
  void stencilIsOneKernel() {
    for (long[] shape : MATRIX_SHAPES) {
      CheckedTensor grid = createIntegers(Type.FLOAT, shape);
      CheckedTensor result =
          shift(grid, 0, 1)
              .apply(ADD, shift(grid, 2, 1))
              .apply(ADD, shift(grid, 1, 0))
              .apply(SUBTRACT, shift(grid, 1, 2).apply(MULTIPLY, 4));
      assertThat(Evaluator.countSteps(result.node)).isEqualTo(1);
      result.assertExact();
    }
  }

  @Test
  void standardizesColumnsFarFromZero() {
    for (long[] shape : MATRIX_SHAPES) {
      CheckedTensor matrix = createNormal(10_000, shape);
      CheckedTensor mean = matrix.reduce(Reduction.MEAN, false, 0);
      CheckedTensor deviation = matrix.reduce(Reduction.STD, false, 0);
      CheckedTensor result = matrix.apply(SUBTRACT, mean).apply(DIVIDE, deviation);
      assertThat(Evaluator.countSteps(result.node)).isEqualTo(capabilities.usesFp64() ? 2 : 3);
      result.assertClose(0, 1e-2);
      mean.assertClose(2e-7, 0);
      deviation.assertClose(1e-5, 0);
    }
  }

  @Test
  void softmaxIsOneKernel() {
    for (long[] shape : List.of(new long[] {5, 3}, new long[] {7, 300}, new long[] {3, 2100})) {
      CheckedTensor matrix = createNormal(0, shape);
      CheckedTensor exponentials =
          matrix.apply(SUBTRACT, matrix.reduce(Reduction.MAX, true, 1)).apply(MathFunction.EXP);
      CheckedTensor result =
          exponentials.apply(DIVIDE, exponentials.reduce(Reduction.SUM, true, 1));
      assertThat(Evaluator.countSteps(result.node)).isEqualTo(1);
      result.assertClose(2e-6, 0);
    }
  }

  @Test
  void nearestCentroidStoresNoDistances() {
    CheckedTensor differences =
        createIntegers(Type.FLOAT, 101, 1, 7).apply(SUBTRACT, createIntegers(Type.FLOAT, 19, 7));
    CheckedTensor nearest =
        differences
            .apply(MULTIPLY, differences)
            .reduce(Reduction.SUM, false, 2)
            .reduce(Reduction.ARGMIN, false, 1);
    assertThat(Evaluator.explain(nearest.node))
        .isEqualTo(
            """
            1. elementwise kernel over [7, 19] (copy) -> float [7, 19]
            2. row reduction over [101, 19, 7] (subtract, multiply, sum, argmin) -> long [101]\
            """);
    nearest.assertExact();
  }

  @Test
  void nonFiniteValuesStayInTheirGroups() {
    double[] specialValues = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1e30};
    for (long[] shape : MATRIX_SHAPES) {
      int period = (int) (shape[0] * shape[1] / 6);
      CheckedTensor matrix =
          CheckedTensor.create(
              cl,
              Type.FLOAT,
              i -> i % period == 5 ? specialValues[i / period % 4] : random.nextInt(-9, 10),
              shape);
      for (int axis = 0; axis < 2; axis++) {
        List<CheckedTensor> results =
            List.of(
                matrix.reduce(Reduction.SUM, false, axis),
                matrix.reduce(Reduction.MIN, false, axis),
                matrix.reduce(Reduction.ARGMAX, false, axis));
        Evaluator.evaluateAll(results.stream().map(result -> result.node).toList());
        results.forEach(result -> result.assertClose(1e-7, 0));
        matrix.scan(axis, false).assertClose(1e-7, 0);
      }
    }
  }

  @Test
  void sineAndCosineAreAccurateForAllMagnitudes() {
    double[] specialValues = {Double.NaN, Double.POSITIVE_INFINITY, 0, 1e-30, 65_536, -3e38};
    CheckedTensor angles =
        CheckedTensor.create(
            cl,
            Type.FLOAT,
            i ->
                switch (i % 3) {
                  case 0 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-10, 24));
                  case 1 -> Math.floorDiv(i, 3) * Math.PI / 2;
                  default -> i < 18 ? specialValues[i / 3] : random.nextDouble(-7, 7);
                },
            IS_SIMULATOR ? 100 : 150_000);
    angles.apply(MathFunction.SIN).assertClose(2.5e-7, 0);
    angles.apply(MathFunction.COS).assertClose(2.5e-7, 0);
  }

  @Test
  void reducesSeparatedAxes() {
    long length = IS_SIMULATOR ? 40 : 3001;
    CheckedTensor tensor = createIntegers(Type.CHAR, length, 9, 3, 10);
    tensor.reduce(Reduction.SUM, false, 0, 2).assertExact();
    tensor.reduce(Reduction.ARGMIN, true, 0, 1, 3).assertExact();
  }

  private static CheckedTensor shift(CheckedTensor grid, int row, int column) {
    return grid.slice(0, row, grid.shape[0] - 2, 1).slice(1, column, grid.shape[1] - 2, 1);
  }
}
