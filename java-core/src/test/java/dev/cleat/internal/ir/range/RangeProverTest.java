package dev.cleat.internal.ir.range;

import static dev.cleat.internal.ir.BinaryOperator.ADD;
import static dev.cleat.internal.ir.BinaryOperator.AND;
import static dev.cleat.internal.ir.BinaryOperator.DIVIDE;
import static dev.cleat.internal.ir.BinaryOperator.FLOOR_MODULO;
import static dev.cleat.internal.ir.BinaryOperator.MAX;
import static dev.cleat.internal.ir.BinaryOperator.MIN;
import static dev.cleat.internal.ir.BinaryOperator.MULTIPLY;
import static dev.cleat.internal.ir.BinaryOperator.REMAINDER;
import static dev.cleat.internal.ir.BinaryOperator.SHIFT_RIGHT;
import static dev.cleat.internal.ir.BinaryOperator.SUBTRACT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Type;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Binary.Guarantee;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.Expression.WorkItem.Query;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.TestKernel;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.pass.Passes;
import dev.cleat.internal.range.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the prover shows for typical kernels. Launches list the length of x and y, and then n. */
@Tag("driver-independent")
class RangeProverTest {
  private static final Constant ZERO = Constant.ofInt(0);

  private final TestKernel kernel = new TestKernel();
  private final IrBuilder builder = kernel.builder;
  private final Array x = kernel.addArray("x", Type.INT);
  private final Array y = kernel.addArray("y", Type.INT);
  private final Expression n = kernel.addInt();
  private final Expression i = kernel.getId(0);

  static int countChecks(IrFunction function) {
    return listStatements(function, Statement.Check.class).size();
  }

  @Test
  void anIndexIsProvenExactlyIfTheRangeFitsTheArray() {
    kernel.store(y, i, kernel.load(x, i));
    assertThat(countChecks(TestLaunch.of(100, 100, 100, 0))).isZero();
    assertThat(countChecks(TestLaunch.of(100, 100, 99, 0))).isOne();
    assertThat(createProver().evaluate(TestLaunch.of(100, 100, 99, 0)).isFaultExpected()).isTrue();
  }

  @Test
  void aGuardBoundsAnIndex() {
    builder.emitIf(kernel.isLess(i, n), () -> kernel.store(y, i, i));
    assertThat(countChecks(TestLaunch.of(128, 0, 100, 100))).isZero();
    assertThat(countChecks(TestLaunch.of(128, 0, 100, 101))).isOne();
  }

  @Test
  void aGuardThatIsKeptInAnIntegerBoundsAnIndex() {
    Expression.Variable isInside = builder.evaluate(ZERO, null);
    builder.emitIf(
        kernel.isLess(ZERO, i),
        () ->
            builder.emitIf(kernel.isLess(i, n), () -> builder.assign(isInside, Constant.ofInt(1))));
    builder.emitIf(
        builder.compare(Comparison.NOT_EQUAL, isInside, ZERO),
        () -> kernel.store(y, kernel.apply(SUBTRACT, i, 1), i));
    assertThat(countChecks(TestLaunch.of(128, 0, 99, 100))).isZero();
    assertThat(countChecks(TestLaunch.of(128, 0, 98, 100))).isOne();
  }

  @Test
  void aGuardOnASumThatWrapsProvesNothing() {
    Expression sum = kernel.apply(ADD, i, n);
    builder.emitIf(kernel.isLess(sum, Constant.ofInt(10)), () -> kernel.store(y, i, i));
    assertThat(countChecks(TestLaunch.of(100, 0, 10, 0))).isZero();
    assertThat(countChecks(TestLaunch.of(100, 0, 10, Integer.MAX_VALUE))).isOne();
  }

  @Test
  void clampsMasksAndRemaindersBoundValuesFromMemory() {
    Expression value = kernel.apply(MULTIPLY, kernel.load(x, i), 31);
    kernel.store(y, kernel.apply(AND, value, 255), i);
    kernel.store(y, kernel.apply(FLOOR_MODULO, value, n), i);
    kernel.store(y, kernel.apply(REMAINDER, kernel.apply(AND, value, Integer.MAX_VALUE), n), i);
    kernel.store(y, kernel.apply(MAX, kernel.apply(MIN, value, 255), 0), i);
    assertThat(countChecks(TestLaunch.of(10, 10, 256, 256))).isZero();
    assertThat(countChecks(TestLaunch.of(10, 10, 255, 256))).isEqualTo(4);
  }

  @Test
  void anEarlierCheckProvesALaterOne() {
    Expression bin = kernel.load(x, i);
    kernel.store(y, bin, i);
    kernel.store(x, bin, i);
    assertThat(countChecks(TestLaunch.of(10, 20, 20, 0))).isOne();
    assertThat(countChecks(TestLaunch.of(10, 19, 20, 0))).isEqualTo(2);
  }

  @Test
  void aMatrixProductNeedsNoCheckNoPollAndNoWrapping() {
    Expression row = kernel.getId(1);
    builder.emitCountedLoop(
        ZERO,
        n,
        k -> kernel.store(y, kernel.flatten(k, n, i), kernel.load(x, kernel.flatten(row, n, k))));
    IrFunction specialized = specialize(TestLaunch.of(64, 4096, 4096, 64).withHeight(64));
    assertThat(countChecks(specialized)).isZero();
    assertThat(listStatements(specialized, Statement.Loop.class))
        .allMatch(Statement.Loop::isBounded);
    assertThat(listGuarantees(specialized)).containsOnly(Guarantee.NO_OVERFLOW);
  }

  @Test
  void exactLongArithmeticOnIndicesRunsUncheckedInInts() {
    CheckSite site = CheckSite.ofOverflow("sample.clj:1", ScalarType.LONG);
    Expression width = builder.cast(ScalarType.LONG, n);
    Expression start = builder.applyExact(MULTIPLY, new WorkItem(Query.GLOBAL_ID, 0), width, site);
    builder.emitCountedLoop(
        Constant.ofLong(0),
        width,
        k -> kernel.store(y, builder.applyExact(ADD, start, k, site), n));
    IrFunction small = specialize(TestLaunch.of(1000, 0, 1_000_000, 1000));
    assertThat(countChecks(small)).isZero();
    assertThat(listGuarantees(small)).containsOnly(Guarantee.FITS_INT);
    IrFunction large = specialize(TestLaunch.of(1 << 20, 0, 1L << 40, 1 << 20));
    assertThat(countChecks(large)).isZero();
    assertThat(listGuarantees(large)).contains(Guarantee.NO_OVERFLOW);
  }

  @Test
  void aTreeReductionStaysWithinItsTile() {
    Array tile = kernel.createArray(Array.Space.LOCAL, 64);
    Expression lane = kernel.query(Query.LOCAL_ID, 0);
    kernel.emitPositiveLoop(
        kernel.apply(DIVIDE, kernel.query(Query.LOCAL_SIZE, 0), 2),
        SHIFT_RIGHT,
        1,
        stride -> {
          builder.emitIf(
              kernel.isLess(lane, stride),
              () -> kernel.store(tile, lane, kernel.load(tile, kernel.apply(ADD, lane, stride))));
          kernel.emitBarrier();
        });
    IrFunction specialized = specialize(TestLaunch.of(256, 0, 0, 0).withLocalSize(64));
    assertThat(countChecks(specialized)).isZero();
    assertThat(listStatements(specialized, Statement.Loop.class))
        .allMatch(Statement.Loop::isBounded);
    assertThat(countChecks(TestLaunch.of(256, 0, 0, 0).withLocalSize(128))).isOne();
  }

  @Test
  void aLoopThatMayNotEndKeepsItsPoll() {
    kernel.emitPositiveLoop(n, MULTIPLY, 1, value -> kernel.store(y, ZERO, value));
    IrFunction specialized = specialize(TestLaunch.of(1, 0, 1, 5));
    assertThat(listStatements(specialized, Statement.Loop.class).getFirst().isBounded()).isFalse();
  }

  @Test
  void valuesThatFeedNoIndexDoNotChangeTheProof() {
    kernel.store(y, i, kernel.apply(MULTIPLY, i, n));
    builder.emitIf(
        kernel.isLess(n, Constant.ofInt(2)), () -> kernel.store(y, kernel.load(x, i), i));
    RangeProver prover = createProver();
    assertThat(prover.evaluate(TestLaunch.of(100, 100, 100, 1)))
        .isEqualTo(prover.evaluate(TestLaunch.of(9999, 9999, 9999, Integer.MAX_VALUE)));
  }

  @Test
  void anArrayIsOverwrittenOnlyIfEachWorkItemFillsItsOwnElement() {
    Expression index = kernel.flatten(kernel.getId(1), n, i);
    builder.emitIf(
        kernel.isLess(i, Constant.ofInt(8)),
        () -> kernel.store(y, index, kernel.load(x, kernel.apply(ADD, i, 2))));
    RangeProver prover = createProver();
    assertThat(prover.findFootprints(TestLaunch.of(8, 50, 50, 8).withHeight(4)))
        .containsEntry(x, new Footprint(new Interval(2, 9), Interval.EMPTY, false))
        .containsEntry(y, new Footprint(Interval.EMPTY, new Interval(0, 31), true));
    for (TestLaunch launch : List.of(TestLaunch.of(8, 50, 50, 9), TestLaunch.of(9, 50, 50, 9))) {
      assertThat(prover.findFootprints(launch.withHeight(4)).get(y).isOverwritten()).isFalse();
    }
  }

  @Test
  void interleavedStoresOverwriteAnArrayIfTheyLeaveNoGap() {
    for (int offset = 0; offset < 3; offset++) {
      kernel.store(y, kernel.flatten(i, n, Constant.ofInt(offset)), i);
    }
    RangeProver prover = createProver();
    assertThat(prover.findFootprints(TestLaunch.of(8, 0, 50, 3)).get(y).isOverwritten()).isTrue();
    assertThat(prover.findFootprints(TestLaunch.of(8, 0, 50, 4)).get(y).isOverwritten()).isFalse();
  }

  @Test
  void parameterRangesProveChecksStatically() {
    Expression successor = builder.applyExact(ADD, n, Constant.ofInt(1), CheckSite.ofDivision(""));
    builder.store(y, ZERO, 0, kernel.apply(DIVIDE, kernel.apply(SUBTRACT, n, 5), successor));
    IrFunction function = Passes.optimize(kernel.build().function());
    var ranges = Map.of((ScalarParameter) n, new Interval(0, 1000));
    assertThat(countChecks(RangeProver.applyStaticProof(function, ranges))).isZero();
    assertThat(countChecks(RangeProver.applyStaticProof(function, Map.of()))).isEqualTo(2);
  }

  private RangeProver createProver() {
    return new RangeProver(Passes.optimize(kernel.build().function()));
  }

  private IrFunction specialize(TestLaunch launch) {
    RangeProver prover = createProver();
    return prover.specialize(prover.evaluate(launch).unprovenSites());
  }

  private int countChecks(TestLaunch launch) {
    return countChecks(specialize(launch));
  }

  private static <T> List<T> listStatements(IrFunction function, Class<T> kind) {
    var statements = new ArrayList<Statement>();
    Trees.forEachStatement(function.body(), statements::add);
    return statements.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  private static List<Guarantee> listGuarantees(IrFunction function) {
    var guarantees = new ArrayList<Guarantee>();
    Trees.forEachExpression(
        function.body(),
        expression -> {
          if (expression instanceof Binary binary) {
            guarantees.add(binary.guarantee());
          }
        });
    return guarantees;
  }
}
