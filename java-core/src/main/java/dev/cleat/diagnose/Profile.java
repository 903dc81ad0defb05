package dev.cleat.diagnose;

import dev.cleat.Context;
import dev.cleat.Step;
import dev.cleat.internal.util.Sizes;
import dev.cleat.internal.util.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The device time, bytes and throughput of each kernel and transfer in a block of code. It prints
 * as a table.
 *
 * <pre>{@code
 * System.out.println(Profile.of(cl, () -> saxpy.run(range, 2f, x, y)));
 * }</pre>
 *
 * @param steps the commands, ordered by start time
 * @param elapsed the time on the host's clock until the last command had completed
 */
public record Profile(List<Step> steps, Duration elapsed) {
  /**
   * The sum of the steps with one kind and name.
   *
   * @param kind the kind of the steps
   * @param name the name of the steps
   * @param count the number of steps
   * @param duration their total time on the device
   * @param bytes their total bytes
   */
  public record Total(Step.Kind kind, String name, long count, Duration duration, long bytes) {
    /** {@return the throughput in bytes per second} */
    public double rate() {
      return new Step(kind, name, 0, Duration.ZERO, duration, bytes).rate();
    }

    private Total plus(Total other) {
      return new Total(
          kind, name, count + other.count, duration.plus(other.duration), bytes + other.bytes);
    }
  }

  /** Creates a profile with an immutable copy of {@code steps}. */
  public Profile {
    steps = List.copyOf(steps);
  }

  /**
   * Waits for earlier commands, runs {@code body}, and waits for the commands that it enqueued.
   *
   * @param context the context whose commands are recorded
   * @param body the code to profile
   * @return the profile of those commands
   */
  public static Profile of(Context context, Runnable body) {
    context.finish();
    long startNanos = System.nanoTime();
    List<Step> steps = context.trace(body);
    return new Profile(steps, Duration.ofNanos(System.nanoTime() - startNanos));
  }

  /** {@return the total for each kind and name, longest first} */
  public List<Total> totals() {
    Map<List<Object>, Total> totals = new LinkedHashMap<>();
    for (Step step : steps) {
      totals.merge(
          List.of(step.kind(), step.name()),
          new Total(step.kind(), step.name(), 1, step.duration(), step.bytes()),
          Total::plus);
    }
    return totals.values().stream()
        .sorted(Comparator.comparing(Total::duration).reversed())
        .toList();
  }

  /**
   * {@return the sum of all steps' durations, which can exceed {@link #elapsed} if queues overlap}
   */
  public Duration deviceTime() {
    return steps.stream().map(Step::duration).reduce(Duration.ZERO, Duration::plus);
  }

  /** {@return a table with a row for each of the {@link #totals}} */
  public Table table() {
    double deviceNanos = (double) Math.max(1, deviceTime().toNanos());
    List<List<String>> rows = new ArrayList<>();
    for (Total total : totals()) {
      rows.add(
          List.of(
              total.kind.name().toLowerCase(Locale.ROOT),
              total.name,
              Long.toString(total.count),
              Units.formatDuration(total.duration),
              Math.round(100.0 * (double) total.duration.toNanos() / deviceNanos) + "%",
              Sizes.formatBytes(total.bytes),
              total.rate() == 0 ? "" : Units.formatRate(total.rate())));
    }
    return new Table(List.of("kind", "name", "count", "time", "share", "bytes", "rate"), rows);
  }

  /** {@return one line such as {@code 3 steps took 1.20 ms on the device, in 1.51 ms overall.}} */
  public String summary() {
    return "%s took %s on the device, in %s overall."
        .formatted(
            steps.size() == 1 ? "1 step" : steps.size() + " steps",
            Units.formatDuration(deviceTime()),
            Units.formatDuration(elapsed));
  }

  @Override
  public String toString() {
    return steps.isEmpty() ? summary() : table() + "\n" + summary();
  }
}
