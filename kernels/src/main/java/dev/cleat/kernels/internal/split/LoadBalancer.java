package dev.cleat.kernels.internal.split;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Assigns work to devices in proportion to their throughput in recent launches. Throughput includes
 * transfers and fixed costs, so the assignment converges to one where all devices finish together.
 * This class is not thread-safe.
 */
final class LoadBalancer {
  /** The median of three measurements discards a launch during which the driver compiled. */
  private static final int HISTORY_LENGTH = 3;

  /** After this many launches without work, a device gets one chunk, to be measured again. */
  private static final int MAX_IDLE_LAUNCH_COUNT = 16;

  /** The assumed throughput of a GPU compute unit, relative to a CPU core. */
  private static final int GPU_COMPUTE_UNIT_WEIGHT = 16;

  // All three are indexed by device.
  private final double[] weights;
  private final List<ArrayDeque<Double>> weightHistories;
  private final int[] idleLaunchCounts;

  LoadBalancer(double[] initialWeights) {
    weights = initialWeights.clone();
    weightHistories = Arrays.stream(weights).mapToObj(_ -> new ArrayDeque<Double>()).toList();
    idleLaunchCounts = new int[weights.length];
  }

  /** Returns a balancer for contexts that have not been measured yet. */
  static LoadBalancer of(List<Context> contexts) {
    return new LoadBalancer(
        contexts.stream().map(Context::device).mapToDouble(LoadBalancer::estimateWeight).toArray());
  }

  /** Returns the weight of a device that has not been measured yet. */
  static double estimateWeight(Device device) {
    return (double) device.computeUnits()
        * (DeviceCapabilities.detect(device).isGpu() ? GPU_COMPUTE_UNIT_WEIGHT : 1);
  }

  /** Returns each device's fraction of the work. The fractions sum to 1. */
  List<Double> getFractions() {
    double totalWeight = Arrays.stream(weights).sum();
    return Arrays.stream(weights).mapToObj(weight -> weight / totalWeight).toList();
  }

  /** Returns each device's number of chunks. The counts sum to {@code totalChunkCount}. */
  long[] assignChunks(long totalChunkCount) {
    List<Double> fractions = getFractions();
    long[] chunkCounts = new long[weights.length];
    Arrays.setAll(chunkCounts, i -> (long) (fractions.get(i) * (double) totalChunkCount));
    for (int i = 0; i < chunkCounts.length && totalChunkCount > chunkCounts.length; i++) {
      chunkCounts[i] =
          Math.max(chunkCounts[i], idleLaunchCounts[i] >= MAX_IDLE_LAUNCH_COUNT ? 1 : 0);
    }
    // Correct the sum one chunk at a time. A missing chunk goes to the device that would finish it
    // first. A surplus chunk comes from the device that would still finish last without it.
    long remainder = totalChunkCount - Arrays.stream(chunkCounts).sum();
    for (int delta = Long.signum(remainder); remainder != 0; remainder -= delta) {
      int bestIndex = -1;
      for (int i = 0; i < chunkCounts.length; i++) {
        if ((delta > 0 || chunkCounts[i] > 1)
            && (bestIndex < 0
                || delta * (chunkCounts[i] + delta) / weights[i]
                    < delta * (chunkCounts[bestIndex] + delta) / weights[bestIndex])) {
          bestIndex = i;
        }
      }
      chunkCounts[bestIndex] += delta;
    }
    return chunkCounts;
  }

  /**
   * Updates the weights from one launch. Only the ratios between devices are used, because the cost
   * of a work-item differs between launches.
   *
   * @param throughputs each device's throughput, or 0 if it had no work
   */
  void recordThroughputs(double[] throughputs) {
    int[] activeIndices =
        IntStream.range(0, throughputs.length).filter(i -> throughputs[i] > 0).toArray();
    List<Double> fractions = getFractions();
    Arrays.setAll(weights, fractions::get);
    // Scales the throughputs so that the active devices keep their combined weight.
    double scale =
        Arrays.stream(activeIndices).mapToDouble(i -> weights[i]).sum()
            / Arrays.stream(throughputs).sum();
    Arrays.setAll(
        idleLaunchCounts,
        i -> throughputs[i] > 0 ? 0 : Math.min(idleLaunchCounts[i] + 1, MAX_IDLE_LAUNCH_COUNT));
    if (activeIndices.length < 2) {
      return;
    }
    for (int i : activeIndices) {
      ArrayDeque<Double> history = weightHistories.get(i);
      history.addLast(throughputs[i] * scale);
      if (history.size() > HISTORY_LENGTH) {
        history.removeFirst();
      }
      weights[i] = history.stream().sorted().toList().get(history.size() / 2);
    }
  }
}
