package dev.cleat.bench.survey;

import static dev.cleat.bench.harness.Language.CLOJURE;
import static dev.cleat.bench.harness.Language.JAVA;

import com.sun.management.ThreadMXBean;
import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Kernel;
import dev.cleat.MemoryUse;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.array.Pipeline;
import dev.cleat.bench.harness.Language;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/**
 * Times a workload interleaved with its baseline, and measures its memory use.
 *
 * <p>The baseline is the workload's peer, or a device copy of its memory traffic. With both, a CPU
 * device uses the peer and any other device the copy. No baseline counts as faster than an empty
 * launch with its wait.
 */
final class BaselineComparator {
  /**
   * The memory that one call uses.
   *
   * @param deviceBytes the peak of its device allocations
   * @param heapBytes what the calling thread allocates on the Java heap
   */
  record MemoryFootprint(long deviceBytes, long heapBytes) {}

  /** A workload's times and memory use at one size. */
  record Measurement(Result result, Map<Language, MemoryFootprint> footprints) {}

  private static final double BUDGET_SECONDS = 0.025;

  private final Context context;
  private final boolean isCpu;
  private final Runnable emptyLaunch;

  BaselineComparator(Context context) {
    this.context = context;
    isCpu = context.device().kind() == Device.Kind.CPU;
    Kernel kernel = context.kernel("kernel void empty(int unused) {}");
    emptyLaunch =
        Tasks.toBlockingTask(context, Tasks.toCall(kernel, () -> kernel.run(Range.of(1), 0)));
  }

  /**
   * Checks and times each call of {@code workload}.
   *
   * @param runsPeer whether to run a peer. If not, a workload that has one gets no baseline time
   * @throws IllegalStateException if a result is wrong
   */
  Measurement measureWorkload(Workload workload, boolean runsPeer) {
    List<Language> languages = workload.getLanguages();
    Map<Language, MemoryFootprint> footprints = new EnumMap<>(Language.class);
    languages.forEach(language -> footprints.put(language, verifyCall(workload, language)));

    Optional<Workload.Peer> peer =
        workload.getPeer().filter(_ -> isCpu || workload.getTrafficBytes() == 0);
    String baselineName = "empty launch";
    try (var _ = context.scope()) {
      List<Runnable> tasks = new ArrayList<>();
      languages.forEach(language -> tasks.add(workload.createTask(context, language)));
      tasks.add(emptyLaunch);
      if (peer.isPresent()) {
        baselineName = peer.get().name();
        if (runsPeer) {
          tasks.add(Tasks.toBlockingTask(context, peer.get().call()));
        }
      } else if (workload.getTrafficBytes() > 0) {
        baselineName = "device copy";
        tasks.add(createCopyTask(workload.getTrafficBytes()));
      }
      double[] seconds = Timer.measureSteadyState(BUDGET_SECONDS, tasks);
      double emptyLaunchSeconds = seconds[languages.size()];
      double baselineSeconds =
          peer.isPresent() && !runsPeer
              ? Double.NaN
              : Math.max(emptyLaunchSeconds, seconds[seconds.length - 1]);
      ToDoubleFunction<Language> secondsOf =
          language ->
              languages.contains(language) ? seconds[languages.indexOf(language)] : Double.NaN;
      Result result =
          new Result(
              workload.getName(),
              secondsOf.applyAsDouble(JAVA),
              secondsOf.applyAsDouble(CLOJURE),
              baselineName,
              baselineSeconds);
      return new Measurement(result, footprints);
    }
  }

  /** Makes one call, checks its result and returns its memory use. */
  private MemoryFootprint verifyCall(Workload workload, Language language) {
    MemoryUse memory = context.memory();
    memory.trim();
    // Setting the limit resets the peak to the bytes that are in use now.
    memory.limit(memory.limit());
    long deviceBytesBefore = memory.peakBytes();
    long heapBytesBefore = getAllocatedHeapBytes();
    try (var _ = context.scope()) {
      Object result = Tasks.callUnchecked(workload.getCall(language));
      MemoryFootprint footprint =
          new MemoryFootprint(
              memory.peakBytes() - deviceBytesBefore, getAllocatedHeapBytes() - heapBytesBefore);
      workload.verifyResult(language, result);
      context.finish();
      return footprint;
    }
  }

  /** A CPU driver's copy command uses one core, so there a kernel makes the copy. */
  private Runnable createCopyTask(long trafficBytes) {
    Buffer<long[]> source = context.buffer(Type.LONG, 1 + trafficBytes / (2 * Long.BYTES));
    Buffer<long[]> target = context.buffer(Type.LONG, source.length());
    Callable<?> copy =
        isCpu
            ? () -> Pipeline.of(source).into(target)
            : Tasks.toCall(target, () -> source.copyTo(target));
    Runnable task = Tasks.toBlockingTask(context, copy);
    task.run();
    return task;
  }

  private static long getAllocatedHeapBytes() {
    return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }
}
