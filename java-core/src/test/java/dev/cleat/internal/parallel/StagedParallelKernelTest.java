package dev.cleat.internal.parallel;

import dev.cleat.Context;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Runs {@link ParallelKernelTest} on the code path for GPUs, also on a machine without one. */
class StagedParallelKernelTest extends ParallelKernelTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }

  @Test
  @Override
  void anInterruptStopsAnEndlessLoopAroundACountedOne() {
    Assumptions.abort(
        "A staged flag needs a copy engine. A CPU driver may queue its write behind the loop.");
  }
}
