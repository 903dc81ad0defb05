package dev.cleat.internal.ir.range;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Type;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Expression.WorkItem.Query;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.TestKernel;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Which barriers all work-items of a group provably reach. */
@Tag("driver-independent")
class UniformityTest {
  private static final Constant ZERO = Constant.ofInt(0);

  private final TestKernel kernel = new TestKernel();
  private final IrBuilder builder = kernel.builder;
  private final Array x = kernel.addArray("x", Type.INT);
  private final Array flag = kernel.createArray(Array.Space.LOCAL, 1);
  private final Expression n = kernel.addInt();
  private final Expression isInside = kernel.isLess(kernel.getId(0), n);

  @Test
  void branchesThatEndBeforeABarrierAreAccepted() {
    Expression count = kernel.load(x, kernel.query(Query.GROUP_ID, 0));
    builder.emitCountedLoop(
        ZERO,
        count,
        _ -> {
          builder.emitLoop(label -> {
            builder.emitIf(isInside, () -> builder.emit(new Statement.Continue(label)));
            builder.emit(new Statement.Break(label));
          });
          kernel.emitBarrier();
        });
    builder.emitIf(isInside, () -> builder.emitReturn(List.of()));
    assertThat(findDivergentBarrier()).isNull();
  }

  @Test
  void aBarrierAfterADivergentReturnIsFound() {
    builder.emitIf(isInside, () -> builder.emitReturn(List.of()));
    kernel.emitBarrier();
    assertThat(findDivergentBarrier()).isNotNull();
  }

  @Test
  void aBarrierBeforeADivergentBreakIsFound() {
    builder.emitLoop(label -> {
      kernel.emitBarrier();
      builder.emitIf(isInside, () -> builder.emit(new Statement.Break(label)));
    });
    assertThat(findDivergentBarrier()).isNotNull();
  }

  @Test
  void aVariableIsDivergentUntilItIsAssignedAgain() {
    Variable count = builder.evaluate(n, null);
    builder.emitIf(isInside, () -> builder.assign(count, ZERO));
    Expression divergentCount = builder.evaluate(count);
    builder.assign(count, n);
    builder.emitCountedLoop(ZERO, count, _ -> kernel.emitBarrier());
    assertThat(findDivergentBarrier()).isNull();
    builder.emitCountedLoop(ZERO, divergentCount, _ -> kernel.emitBarrier());
    assertThat(findDivergentBarrier()).isNotNull();
  }

  @Test
  void aLocalFlagBetweenTwoBarriersIsUniform() {
    emitConvergenceLoop(kernel::emitBarrier);
    assertThat(findDivergentBarrier()).isNull();
  }

  @Test
  void aLocalFlagThatTheNextIterationMayWriteIsDivergent() {
    emitConvergenceLoop(() -> {});
    assertThat(findDivergentBarrier()).isNotNull();
  }

  private void emitConvergenceLoop(Runnable afterLoad) {
    builder.emitLoop(label -> {
      builder.emitIf(isInside, () -> kernel.store(flag, ZERO, n));
      kernel.emitBarrier();
      Expression hasConverged = kernel.isLess(kernel.load(flag, ZERO), n);
      afterLoad.run();
      builder.emitIf(hasConverged, () -> builder.emit(new Statement.Break(label)));
    });
  }

  private Statement.@Nullable Barrier findDivergentBarrier() {
    return Uniformity.findDivergentBarrier(kernel.build().function());
  }
}
