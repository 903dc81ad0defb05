package dev.cleat.internal.ir.range;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.pass.Passes;
import dev.cleat.internal.range.Interval;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The prover's goals and footprints against evaluations of generated kernels on the host. */
@Tag("driver-independent")
class RangeProverPropertyTest {
  private static final int KERNEL_COUNT = Integer.getInteger("cleat.test.kernelCount", 250);
  private static final int LAUNCH_COUNT = 6;

  @Test
  void aSpecializedKernelHasTheSameEffectsAndStaysWithinItsFootprints() {
    long checkCount = 0;
    long remainingCheckCount = 0;
    for (int seed = 0; seed < KERNEL_COUNT; seed++) {
      var fuzzer = new KernelFuzzer(new Random(seed * 0x9E3779B97F4A7C15L));
      IrFunction generated = fuzzer.generateKernel();
      IrFunction kernel = seed % 4 == 0 ? generated : Passes.optimize(generated);
      var prover = new RangeProver(kernel);
      IrFunction general = RangeProver.applyStaticProof(kernel, Map.of());
      for (int i = 0; i < LAUNCH_COUNT; i++) {
        TestLaunch launch = fuzzer.generateLaunch();
        IrFunction specialized = prover.specialize(prover.evaluate(launch).unprovenSites());
        try {
          var expected = new HostEvaluator(kernel, launch);
          assertSameEffects(new HostEvaluator(specialized, launch), expected);
          assertSameEffects(new HostEvaluator(general, launch), expected);
          prover
              .findFootprints(launch)
              .forEach((array, footprint) -> assertWithin(footprint, array, expected));
        } catch (AssertionError e) {
          throw new AssertionError("Seed " + seed + " fails for " + launch + ": " + kernel, e);
        }
        checkCount += RangeProverTest.countChecks(kernel);
        remainingCheckCount += RangeProverTest.countChecks(specialized);
      }
    }
    assertThat(remainingCheckCount).isLessThan(checkCount * 2 / 3);
  }

  /** A simplified kernel may have fewer loops, and so reach its timeout elsewhere. */
  private static void assertSameEffects(HostEvaluator actual, HostEvaluator expected) {
    if (!expected.log.contains("timeout")) {
      assertThat(actual.log).isEqualTo(expected.log);
    }
  }

  private static void assertWithin(Footprint footprint, Array array, HostEvaluator run) {
    Interval reads = footprint.reads();
    Interval writes = footprint.writes();
    Set<Long> written = run.writes.getOrDefault(array, Set.of());
    assertThat(run.reads.getOrDefault(array, Set.of()))
        .allMatch(index -> index >= reads.low() && index <= reads.high());
    assertThat(written).allMatch(index -> index >= writes.low() && index <= writes.high());
    if (footprint.isOverwritten() && !run.hasStoppedEarly) {
      assertThat(run.reads).doesNotContainKey(array);
      assertThat((long) written.size()).isEqualTo(writes.high() - writes.low() + 1);
    }
  }
}
