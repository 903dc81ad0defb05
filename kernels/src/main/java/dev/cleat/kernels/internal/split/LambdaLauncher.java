package dev.cleat.kernels.internal.split;

import dev.cleat.Context;
import dev.cleat.KernelBody;
import dev.cleat.Range;
import dev.cleat.internal.ir.bytecode.CompiledLambda;
import dev.cleat.internal.ir.bytecode.LambdaCache;
import dev.cleat.internal.ir.bytecode.LambdaSignature;
import dev.cleat.internal.lambda.PartitionedLambda;
import dev.cleat.internal.lambda.PartitionedLambda.SplitLaunch;
import dev.cleat.internal.util.Throwables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Runs the partitions of a lambda's range concurrently, one in each context. Each lambda has its
 * own load balancer. Callers must synchronize.
 */
public final class LambdaLauncher {
  private record Entry(PartitionedLambda kernel, LoadBalancer loadBalancer) {}

  private final List<Context> contexts;
  private final Map<CompiledLambda, Entry> entries = new WeakHashMap<>();

  public LambdaLauncher(List<Context> contexts) {
    this.contexts = contexts;
  }

  /** Runs a range, and copies the results into the captured arrays unless a partition fails. */
  public void run(Range range, KernelBody body) {
    LambdaCache.Binding binding =
        LambdaCache.bind(Objects.requireNonNull(body, "body"), LambdaSignature.Kernel.INSTANCE);
    Entry entry =
        entries.computeIfAbsent(
            binding.code(),
            code -> new Entry(PartitionedLambda.compile(code), LoadBalancer.of(contexts)));
    if (range.count() == 0) {
      return;
    }
    SplitLaunch launch = entry.kernel.beginLaunch(range, binding.captures());
    Map<Integer, Future<Double>> results = new LinkedHashMap<>();
    // If the caller is interrupted, close() interrupts the partitions, and still waits for them.
    try (ExecutorService executor =
        Executors.newThreadPerTaskExecutor(SplitLauncher.THREAD_FACTORY)) {
      RangePartitioner.of(range)
          .assignPartitions(entry.loadBalancer)
          .forEach((index, partition) ->
              results.put(
                  index,
                  executor.submit(() -> runPartition(launch, contexts.get(index), partition))));
    }
    double[] throughputs = new double[contexts.size()];
    results.forEach((index, result) -> throughputs[index] = getThroughput(result));
    launch.commit();
    entry.loadBalancer.recordThroughputs(throughputs);
  }

  /** Returns the work-items per nanosecond, including the time of the transfers. */
  private static double runPartition(SplitLaunch launch, Context context, Range partition) {
    long startNanos = System.nanoTime();
    launch.runPartition(context, partition);
    context.finish();
    return (double) partition.count() / (double) Math.max(1, System.nanoTime() - startNanos);
  }

  private static double getThroughput(Future<Double> result) {
    if (result.state() == Future.State.FAILED) {
      throw Throwables.rethrow(result.exceptionNow());
    }
    return result.resultNow();
  }
}
