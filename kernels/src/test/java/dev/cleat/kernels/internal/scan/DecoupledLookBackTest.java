package dev.cleat.kernels.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Context;
import dev.cleat.array.Pipeline;
import dev.cleat.array.Reducer;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/**
 * The single-pass scan for NVIDIA. A CPU's threads also make forward progress, so it can run it.
 */
class DecoupledLookBackTest {
  @Test
  void computesPrefixesAcrossHundredsOfTiles() {
    try (Context cl = Context.open()) {
      DeviceCapabilities detected = DeviceCapabilities.detect(cl.device());
      assumeTrue(detected.isCpu() || detected.hasForwardProgress());
      assumeTrue(cl.device().localMemory() >= 48 << 10, "The tiles need 48 KiB of local memory.");
      detected.withCpuKernels(false).withFp64(false).withForwardProgress(true).install(cl);
      long[] x = new SplittableRandom(3).longs(3_000_017, -1L << 40, 1L << 40).toArray();
      Object sums = Pipeline.of(cl.buffer(x)).scan(Reducer.SUM).read();
      Arrays.parallelPrefix(x, Long::sum);
      assertThat(sums).isEqualTo(x);
    }
  }
}
