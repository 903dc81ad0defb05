package dev.cleat.kernels.internal.split;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.internal.partition.PartitionedKernel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the partitions of a range concurrently, one in each context. Callers must synchronize.
 *
 * <p>An array is either <em>partitioned</em>, so that a device gets only the slices of its own
 * work-items, or <em>replicated</em> to every device. A <em>violation</em> is an access to a
 * partitioned array outside the work-item's slice. Outputs are always partitioned, and a violation
 * is an error. Inputs are partitioned speculatively: after a violation, the input is replicated and
 * the launch is retried.
 */
public final class SplitLauncher implements AutoCloseable {
  private record VariantKey(int contextIndex, Set<String> replicatedInputs) {}

  static final ThreadFactory THREAD_FACTORY =
      Thread.ofPlatform().name("cleat-split").daemon().factory();

  private static final Executor EXECUTOR = Executors.newCachedThreadPool(THREAD_FACTORY);

  private final Kernel kernel;
  private final List<Context> contexts;
  private final LoadBalancer loadBalancer;
  private final Map<VariantKey, PartitionedKernel> variants = new ConcurrentHashMap<>();

  /**
   * The inputs that had a violation in any launch. Later launches replicate them from the start.
   */
  private final Set<String> inputsWithViolations = new HashSet<>();

  private SplitLauncher(Kernel kernel, List<Context> contexts) {
    this.kernel = kernel;
    this.contexts = contexts;
    loadBalancer = LoadBalancer.of(contexts);
  }

  /**
   * Builds {@code kernel} in each context.
   *
   * @throws IllegalArgumentException if the kernel cannot be partitioned safely
   */
  public static SplitLauncher of(Kernel kernel, List<Context> contexts) {
    SplitLauncher launcher = new SplitLauncher(kernel, contexts);
    try {
      for (int i = 0; i < contexts.size(); i++) {
        launcher.getOrBuildVariant(i, Set.of());
      }
      return launcher;
    } catch (RuntimeException e) {
      launcher.close();
      throw e;
    }
  }

  /**
   * Runs a non-empty range, and copies the results into the output arrays.
   *
   * @param arguments the kernel's arguments, with a {@link HostArray} for each pointer
   */
  public void run(Range range, List<@Nullable Object> arguments) {
    Range launchRange = resolveLocalSize(range);
    long linearIdCount = PartitionedKernel.getEndLinearId(range, range);
    List<HostArray<?>> arrays = new ArrayList<>();
    Set<String> replicatedInputs = new HashSet<>(inputsWithViolations);
    for (Object argument : arguments) {
      if (argument instanceof HostArray<?> array) {
        checkOutputIsDivisible(array, range, linearIdCount);
        arrays.forEach(other -> checkNotAliased(other, array));
        arrays.add(array);
        if (!array.isDivisibleAmong(linearIdCount)) {
          replicatedInputs.add(array.getName());
        }
      }
    }
    // An input that no variant partitions must not cause another build.
    replicatedInputs.retainAll(getDefaultVariant().getPartitionedParameters());
    Map<String, Long> violations;
    do {
      violations = runPartitions(launchRange, arguments, replicatedInputs);
      for (HostArray<?> array : arrays) {
        Long linearId = violations.get(array.getName());
        if (linearId != null && array.isOutput()) {
          throw createViolationError(array, range, linearId);
        }
      }
      inputsWithViolations.addAll(violations.keySet());
      replicatedInputs.addAll(violations.keySet());
    } while (!violations.isEmpty());
  }

  /** Returns the fraction of the next range that each context will run. */
  public List<Double> getWorkFractions() {
    return loadBalancer.getFractions();
  }

  @Override
  public void close() {
    variants.values().forEach(PartitionedKernel::close);
  }

  /** Runs all partitions and returns their violations. Downloads the outputs if there are none. */
  private Map<String, Long> runPartitions(
      Range range, List<@Nullable Object> arguments, Set<String> replicatedInputs) {
    List<PartitionLaunch> launches = createLaunches(range);
    boolean willRetry = false;
    try {
      forEachConcurrently(
          launches,
          launch ->
              launch.run(getOrBuildVariant(launch.getContextIndex(), replicatedInputs), arguments));
      Map<String, Long> violations = new HashMap<>();
      launches.forEach(launch -> violations.putAll(launch.getViolations()));
      willRetry =
          !violations.isEmpty()
              && kernel.parameters().stream()
                  .noneMatch(
                      parameter -> parameter.written() && violations.containsKey(parameter.name()));
      if (violations.isEmpty()) {
        forEachConcurrently(launches, PartitionLaunch::downloadOutputs);
        double[] throughputs = new double[contexts.size()];
        launches.forEach(launch -> throughputs[launch.getContextIndex()] = launch.getThroughput());
        loadBalancer.recordThroughputs(throughputs);
      }
      return violations;
    } finally {
      launches.forEach(PartitionLaunch::close);
      if (!willRetry) {
        launches.forEach(PartitionLaunch::deliverPrintfOutput);
      }
    }
  }

  /** Returns a launch for each context to which the load balancer assigns work. */
  private List<PartitionLaunch> createLaunches(Range range) {
    List<PartitionLaunch> launches = new ArrayList<>();
    RangePartitioner.of(range)
        .assignPartitions(loadBalancer)
        .forEach((index, partition) ->
            launches.add(new PartitionLaunch(index, contexts.get(index), range, partition)));
    return launches;
  }

  /** Applies {@code action} on one thread per launch. Rethrows a failure only after all finish. */
  private static void forEachConcurrently(
      List<PartitionLaunch> launches, Consumer<PartitionLaunch> action) {
    CompletableFuture<?>[] futures =
        launches.stream()
            .map(launch -> CompletableFuture.runAsync(() -> action.accept(launch), EXECUTOR))
            .toArray(CompletableFuture<?>[]::new);
    try {
      CompletableFuture.allOf(futures).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Returns the first context's variant that partitions every array that can be partitioned. */
  private PartitionedKernel getDefaultVariant() {
    return getOrBuildVariant(0, Set.of());
  }

  /** Needs no lock, because only one thread at a time requests the variants of a given context. */
  private PartitionedKernel getOrBuildVariant(int contextIndex, Set<String> replicatedInputs) {
    VariantKey key = new VariantKey(contextIndex, Set.copyOf(replicatedInputs));
    PartitionedKernel variant = variants.get(key);
    if (variant == null) {
      Context context = contexts.get(contextIndex);
      variant = context.unscoped(() -> PartitionedKernel.of(kernel, context, replicatedInputs));
      variants.put(key, variant);
    }
    return variant;
  }

  /**
   * Applies the kernel's required local size if the range has none. Without either, each device
   * selects its own, which is allowed only if the kernel's results cannot depend on it.
   */
  private Range resolveLocalSize(Range range) {
    if (!range.localSizes().isEmpty()) {
      return range;
    }
    if (kernel.info().get("required-group-shape") instanceof List<?> requiredSizes) {
      return range.local(
          requiredSizes.stream()
              .limit(range.sizes().size())
              .mapToLong(size -> (Long) size)
              .toArray());
    }
    if (getDefaultVariant().dependsOnLocalSize()) {
      throw createSplitError(
          "its results depend on the work-group size, so the range %s needs a local size"
              .formatted(range));
    }
    return range;
  }

  private void checkOutputIsDivisible(HostArray<?> array, Range range, long linearIdCount) {
    if (array.isOutput() && !array.isDivisibleAmong(linearIdCount)) {
      throw createSplitError(
          ("the length of %s must be a positive multiple of %s, the number of IDs up to the end of"
                  + " the range %s, but was %s. Adjust the range, or declare the parameter const if"
                  + " it is only read")
              .formatted(array.getName(), linearIdCount, range, array.getElementCount()));
    }
  }

  private void checkNotAliased(HostArray<?> first, HostArray<?> second) {
    if (first.array().equals(second.array()) && (first.isOutput() || second.isOutput())) {
      throw createSplitError(
          "%s and %s are the same array, which the kernel writes. Pass a copy for one of them"
              .formatted(first.getName(), second.getName()));
    }
  }

  private IllegalArgumentException createViolationError(
      HostArray<?> array, Range range, long linearId) {
    List<Long> globalId = new ArrayList<>();
    long quotient = linearId;
    for (int dimension = 0; dimension < range.sizes().size(); dimension++) {
      long extent = range.offsets().get(dimension) + range.sizes().get(dimension);
      globalId.add(quotient % extent);
      quotient /= extent;
    }
    long sliceLength = array.getElementCount() / PartitionedKernel.getEndLinearId(range, range);
    return createSplitError(
        ("the work-item %s uses %s outside its own %s index %s. Each work-item must compute its own"
                + " slice of an output from const inputs, with dimension 0 varying fastest")
            .formatted(
                globalId,
                array.getName(),
                sliceLength == 1 ? "element at" : sliceLength + " elements from",
                linearId * sliceLength));
  }

  private IllegalArgumentException createSplitError(String reason) {
    return new IllegalArgumentException(kernel.name() + " cannot be split: " + reason + ".");
  }
}
