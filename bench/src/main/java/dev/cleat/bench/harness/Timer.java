package dev.cleat.bench.harness;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Measures wall-clock times, in seconds. A task must wait for the device before it returns.
 *
 * <p>Tasks that are compared run interleaved, once each per round, so that drift in the machine's
 * speed affects them equally.
 */
public final class Timer {
  private static final int WARM_UP_ROUND_COUNT = 2;
  private static final int MAX_WARM_UP_CALL_COUNT = 6000;
  private static final long MAX_WARM_UP_NANOS = 200_000_000;

  /** A time budget grows by this factor until {@link #PREFERRED_ROUND_COUNT} rounds have run. */
  private static final int BUDGET_OVERRUN_FACTOR = 8;

  private static final int PREFERRED_ROUND_COUNT = 3;

  /** A first round may include page faults, so one that is shorter than this gets a second. */
  private static final long SINGLE_ROUND_MIN_NANOS = 1_000_000_000;

  private static final int MAX_ATTEMPT_COUNT = 4;

  /** The JIT compiler counts as idle if it ran no longer than this during a measurement. */
  private static final long IDLE_JIT_MAX_MILLIS = 2;

  private Timer() {}

  /** Returns the time of one run of {@code task}. */
  public static double measureOnce(Runnable task) {
    long startNanos = System.nanoTime();
    task.run();
    return (System.nanoTime() - startNanos) / 1e9;
  }

  /** Returns each task's median time over {@code roundCount} rounds, after two warm-up rounds. */
  public static double[] measureMedians(int roundCount, Runnable... tasks) {
    double[][] seconds = new double[tasks.length][roundCount];
    for (int round = -WARM_UP_ROUND_COUNT; round < roundCount; round++) {
      for (int i = 0; i < tasks.length; i++) {
        seconds[i][Math.max(round, 0)] = measureOnce(tasks[i]);
      }
    }
    return Arrays.stream(seconds).mapToDouble(Timer::computeMedian).toArray();
  }

  /**
   * Like {@link #measureMedians}, for tasks that are too short to time alone. A round runs each
   * task {@code batchSize} times, and the returned times are per run.
   */
  public static double[] measureBatches(int roundCount, int batchSize, Runnable... tasks) {
    Runnable[] batches =
        Arrays.stream(tasks).map(task -> Tasks.repeat(batchSize, task)).toArray(Runnable[]::new);
    return divideAll(measureMedians(roundCount, batches), batchSize);
  }

  /** Returns each task's median time over the rounds that fit in a budget, with no warm-up. */
  public static double[] measureWithinBudget(double budgetSeconds, List<Runnable> tasks) {
    List<double[]> rounds = new ArrayList<>();
    long startNanos = System.nanoTime();
    boolean needsRound = true;
    while (needsRound) {
      rounds.add(tasks.stream().mapToDouble(Timer::measureOnce).toArray());
      long elapsedNanos = System.nanoTime() - startNanos;
      int factor = rounds.size() < PREFERRED_ROUND_COUNT ? BUDGET_OVERRUN_FACTOR : 1;
      needsRound =
          elapsedNanos < budgetSeconds * 1e9 * factor
              || (rounds.size() == 1 && elapsedNanos < SINGLE_ROUND_MIN_NANOS);
    }
    // The lower median: of two rounds, the first may still have included one-time costs.
    int medianIndex = (rounds.size() - 1) / 2;
    return IntStream.range(0, tasks.size())
        .mapToDouble(
            i -> rounds.stream().mapToDouble(round -> round[i]).sorted().toArray()[medianIndex])
        .toArray();
  }

  /**
   * Like {@link #measureWithinBudget}, but measures again while the JIT compiler is active, unless
   * one round exceeds the budget.
   */
  public static double[] measureSteadyState(double budgetSeconds, List<Runnable> tasks) {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    for (int attempt = 1; ; attempt++) {
      long jitMillisBefore = jit.getTotalCompilationTime();
      double[] seconds = measureWithinBudget(budgetSeconds, tasks);
      if (attempt == MAX_ATTEMPT_COUNT
          || jit.getTotalCompilationTime() - jitMillisBefore <= IDLE_JIT_MAX_MILLIS
          || Arrays.stream(seconds).sum() > budgetSeconds) {
        return seconds;
      }
    }
  }

  /**
   * Runs a workload on a small input until the JIT compiler has compiled its host code. A few
   * rounds on a large input would leave that code interpreted.
   */
  public static void warmUp(Runnable smallTask) {
    smallTask.run();
    long deadlineNanos = System.nanoTime() + MAX_WARM_UP_NANOS;
    for (int i = 0; i < MAX_WARM_UP_CALL_COUNT && System.nanoTime() < deadlineNanos; i++) {
      smallTask.run();
    }
  }

  /** Converts the times of tasks that each make {@code callCount} calls to times per call. */
  public static double[] divideAll(double[] seconds, int callCount) {
    return Arrays.stream(seconds).map(time -> time / callCount).toArray();
  }

  /** Returns the median, or the upper median of an even number of values. */
  public static double computeMedian(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
