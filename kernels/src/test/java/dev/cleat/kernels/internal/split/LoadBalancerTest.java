package dev.cleat.kernels.internal.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LoadBalancerTest {
  private static final long CHUNK_COUNT = 1000;

  /**
   * Simulates a launch from each device's time per chunk and per launch. Returns the chunk counts.
   */
  private static long[] simulateLaunch(
      LoadBalancer balancer, double[] chunkTimes, double[] fixedTimes) {
    long[] counts = balancer.assignChunks(CHUNK_COUNT);
    double[] throughputs = new double[counts.length];
    Arrays.setAll(
        throughputs,
        i -> counts[i] == 0 ? 0 : counts[i] / (fixedTimes[i] + chunkTimes[i] * counts[i]));
    balancer.recordThroughputs(throughputs);
    return counts;
  }

  @Test
  void assignmentFollowsThroughputAndIgnoresOneSlowLaunch() {
    LoadBalancer balancer = new LoadBalancer(new double[] {1, 1});
    double[] noFixedTimes = {0, 0};
    assertThat(simulateLaunch(balancer, new double[] {1, 3}, noFixedTimes))
        .containsExactly(500, 500);
    assertThat(simulateLaunch(balancer, new double[] {10, 30}, noFixedTimes))
        .containsExactly(750, 250);
    simulateLaunch(balancer, new double[] {1, 3}, new double[] {1e6, 0});
    assertThat(simulateLaunch(balancer, new double[] {4, 1}, noFixedTimes))
        .containsExactly(750, 250);
    simulateLaunch(balancer, new double[] {4, 1}, noFixedTimes);
    assertThat(balancer.assignChunks(CHUNK_COUNT)).containsExactly(200, 800);
  }

  @Test
  void devicesWithFixedCostsConvergeToFinishTogether() {
    LoadBalancer balancer = new LoadBalancer(new double[] {1, 1});
    for (int i = 0; i < 30; i++) {
      simulateLaunch(balancer, new double[] {1, 1}, new double[] {0, 200});
    }
    assertThat(balancer.assignChunks(CHUNK_COUNT)[0]).isCloseTo(600, within(2L));
  }

  @Test
  void anIdleDeviceIsMeasuredAgain() {
    LoadBalancer balancer = new LoadBalancer(new double[] {1, 1});
    simulateLaunch(balancer, new double[] {1, 1}, new double[] {0, 1e9});
    assertThat(balancer.assignChunks(CHUNK_COUNT)).containsExactly(CHUNK_COUNT, 0);
    for (int i = 0; i < 25; i++) {
      simulateLaunch(balancer, new double[] {1, 1}, new double[] {0, 0});
    }
    assertThat(balancer.assignChunks(CHUNK_COUNT)).containsExactly(500, 500);
  }

  @Test
  void everyChunkIsAssignedExactlyOnce() {
    SplittableRandom random = new SplittableRandom(7);
    LoadBalancer balancer = new LoadBalancer(new double[] {1, 1, 1, 1});
    for (int i = 0; i < 2000; i++) {
      long chunkCount = random.nextLong(1, 1L << random.nextInt(1, 62));
      long[] counts = balancer.assignChunks(i % 100 < 40 ? 1 : chunkCount);
      assertThat(Arrays.stream(counts).min().orElseThrow()).isNotNegative();
      assertThat(Arrays.stream(counts).sum()).isEqualTo(i % 100 < 40 ? 1 : chunkCount);
      balancer.recordThroughputs(
          Arrays.stream(counts)
              .mapToDouble(n -> n == 0 ? 0 : Math.exp(random.nextDouble(9)))
              .toArray());
    }
  }
}
