package dev.cleat.kernels.internal.tensor.builder;

import static dev.cleat.internal.ir.BinaryOperator.ADD;
import static dev.cleat.internal.ir.BinaryOperator.MULTIPLY;
import static dev.cleat.internal.ir.BinaryOperator.SUBTRACT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.tensor.builder.CheckedTensor.Reduction;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks what is fused and stored, the bounds on long loops, and the graph's edge cases. */
@Tag("driver-independent")
class GraphTest {
  private static final Context CL = Context.open();
  private static final int[] FIRST_AXIS = {0};

  @AfterAll
  static void closeContext() {
    CL.close();
  }

  @Test
  void longLoopKeepsLittlePendingWork() {
    Node sum = createInts(100).node;
    for (int step = 0; step < 100_000; step++) {
      sum = combine(ADD, sum, Nodes.createScalar(CL, Type.INT, Constant.ofInt(step % 3)));
      assertThat(sum.getPendingWork().operationCount()).isLessThanOrEqualTo(64);
    }
    assertThat(Evaluator.readElements(sum, new long[] {7})).containsExactly(7 + 99_999);
  }

  @Test
  void loopStoresItsVariablesTogether() {
    CheckedTensor position = createInts(100);
    CheckedTensor velocity = position;
    List<Node> history = new ArrayList<>();
    for (int step = 0; step < 300; step++) {
      velocity = velocity.apply(ADD, 1).apply(SUBTRACT, position);
      position = position.apply(ADD, velocity);
      history.addAll(List.of(velocity.node, position.node));
    }
    // The 900 operations need about 15 cuts, and each cut stores two variables.
    assertThat(history).filteredOn(Node::isEvaluated).hasSizeBetween(26, 34);
    position.assertExact();
    velocity.assertExact();
  }

  @Test
  void loopThatReadsEachStepRepeatsItsPlans() {
    CheckedTensor state = createInts(100);
    Set<String> plans = new HashSet<>();
    for (int step = 0; step < 200; step++) {
      state = state.apply(ADD, 1);
      CheckedTensor maximum = state.reduce(Reduction.MAX, false, 0);
      plans.add(Evaluator.explain(maximum.node));
      maximum.assertExact();
      assertThat(state.node.recountPendingWork().operationCount()).isLessThanOrEqualTo(3);
    }
    assertThat(plans).hasSizeLessThanOrEqualTo(3);
  }

  @Test
  void sharedValuesAreComputedOnce() {
    Node doubled = createInts(100).node;
    Node smoothed = doubled;
    for (int step = 0; step < 30; step++) {
      doubled = combine(ADD, doubled, doubled);
    }
    for (int step = 0; step < 20; step++) {
      long count = smoothed.getSize() - 1;
      smoothed =
          combine(
              ADD, Views.slice(smoothed, 0, 0, count, 1), Views.slice(smoothed, 0, 1, count, 1));
    }
    assertThat(Evaluator.countSteps(doubled)).isEqualTo(1);
    assertThat(Evaluator.countSteps(smoothed)).isBetween(2, 10);
  }

  @Test
  void viewsCollapseAndShareTheirBuffer() {
    Node source = createInts(24).node;
    Node view = Views.reshape(source, 2, 3, 4);
    for (int step = 0; step < 6000; step++) {
      view = Views.flip(Views.permute(view, 1, 2, 0), 0);
    }
    Node rows = Views.reshape(Views.slice(view, 0, 1, 1, 1), 12);
    assertThat(Evaluator.countSteps(rows)).isZero();
    long liveBytes = CL.memory().liveBytes();
    assertThat(Evaluator.evaluate(rows)).hasSize(12);
    assertThat(CL.memory().liveBytes()).isLessThanOrEqualTo(liveBytes);
    assertThat(Evaluator.readElements(rows, new long[] {0, 1, 11})).containsExactly(12, 13, 23);
  }

  @Test
  void reducesEmptyAxesToTheIdentity() {
    Node empty = Nodes.fromBuffer(CL.buffer(Type.FLOAT, 0), 0, 2);
    long[] positions = {1};
    assertThat(Evaluator.readElements(Reductions.sum(empty, FIRST_AXIS, false), positions))
        .containsExactly(0f);
    assertThat(Evaluator.readElements(Reductions.all(empty, FIRST_AXIS, true), positions))
        .containsExactly(true);
    assertThat(Evaluator.readElements(Reductions.mean(empty, FIRST_AXIS, true), positions))
        .containsExactly(Float.NaN);
    assertThat(Evaluator.evaluate(Reductions.cumulativeSum(empty, 1))).isEmpty();
    assertThatThrownBy(() -> Reductions.argmax(empty, FIRST_AXIS, false))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("[0, 2]");
  }

  @Test
  void takeChecksItsIndicesAtTheCall() {
    CheckedTensor matrix = createInts(12).reshape(3, 4).permute(1, 0);
    CheckedTensor indices = CheckedTensor.create(CL, Type.INT, i -> i - 3, 4, 1);
    matrix.takeAlongAxis(1, indices).assertExact();
    assertThatThrownBy(() -> Nodes.take(matrix.node, 1, createInts(4).node))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessage("Index 3 is out of bounds for axis 1 of the shape [4, 3].");
  }

  @Test
  void userFunctionIsFusedAndReportsFaults() {
    Fn function = Fn.of(Type.LONG, "(v, k) -> multiply_exact(v, k, fault) + index", 1L << 61);
    Node values = Nodes.applyUserFunction(function, createInts(3).node);
    Node maximum = Reductions.max(values, FIRST_AXIS, false);
    assertThat(Evaluator.countSteps(maximum)).isEqualTo(1);
    assertThat(Evaluator.evaluate(maximum).get(0)).isEqualTo((1L << 62) + 2);
    Node overflowing = Nodes.applyUserFunction(function, createInts(5).node);
    assertThatThrownBy(() -> Evaluator.evaluate(Reductions.max(overflowing, FIRST_AXIS, false)))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void userFunctionReadsACapturedBufferAtTheCall() {
    try (Buffer<int[]> table = CL.buffer(new int[] {5, 6, 7})) {
      Fn lookUp = Fn.of(Type.INT, "(v, table) -> table[v]", table);
      Node values = Nodes.applyUserFunction(lookUp, createInts(3).node);
      table.fill(0);
      assertThat(Evaluator.evaluate(values)).containsExactly(5, 6, 7);
    }
  }

  @Test
  void doubleSumsAndVariancesAreAccurateFarFromZero() {
    assumeTrue(Fp64.isSupported(CL.device()), "The device has no fp64.");
    CheckedTensor values = CheckedTensor.create(CL, Type.DOUBLE, i -> 1e12 + i % 2 * 0.25, 100_000);
    Node variance = Reductions.variance(values.node, FIRST_AXIS, false, 0);
    assertThat((double) Evaluator.evaluate(variance).get(0)).isCloseTo(1 / 64.0, within(1e-15));
    values.reduce(Reduction.MEAN, false, 0).assertExact();
  }

  @Test
  void manyOperandsAreSplitOverKernels() {
    Node sum = createInts(64).node;
    for (int i = 0; i < 60; i++) {
      sum = combine(i % 2 == 0 ? SUBTRACT : MULTIPLY, sum, createInts(64).node);
    }
    assertThat(Evaluator.countSteps(sum)).isBetween(2, 4);
  }

  @Test
  void readsElementsOfAHugeRangeWithoutStoringIt() {
    Node range = Nodes.createRange(CL, 1L << 50);
    assertThat(Evaluator.readElements(combine(ADD, range, range), new long[] {3, 1L << 49}))
        .containsExactly(6L, 1L << 50);
  }

  @Test
  @Tag("huge")
  void indexesBeyond32Bits() {
    long columnCount = (1L << 30) + 3;
    long size = 2 * columnCount;
    Node bytes =
        Views.reshape(Nodes.convert(Nodes.createRange(CL, size), Type.CHAR), 2, columnCount);
    assertThat(Evaluator.evaluate(bytes).get(size - 1)).isEqualTo((byte) 5);
    // Each 256 consecutive bytes add up to -128, and 0 to 5 remain.
    assertThat(Evaluator.evaluate(Reductions.sum(bytes, new int[] {0, 1}, false)))
        .containsExactly(size / 256 * -128 + 15);
    Node columnSums = Reductions.sum(Views.reshape(bytes, columnCount, 2), FIRST_AXIS, false);
    assertThat(Evaluator.evaluate(columnSums)).containsExactly(size / 256 * -128 + 6, 9L);
    assertThat(
            Evaluator.evaluate(Reductions.argmax(Nodes.createRange(CL, size), FIRST_AXIS, false)))
        .containsExactly(size - 1);
  }

  private static CheckedTensor createInts(int length) {
    return CheckedTensor.create(CL, Type.INT, i -> i, length);
  }

  private static Node combine(BinaryOperator operator, Node left, Node right) {
    ElementFunction function =
        ElementFunction.createBinary(operator, ElementFunction.getComputeType(left.getType()));
    return Nodes.apply(function, left.getType(), left, right);
  }
}
