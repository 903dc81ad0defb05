package dev.cleat.diagnose;

import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.internal.util.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The result of a {@link Tuner}. It prints as a table.
 *
 * @param kernel the kernel built with the best defines, which the caller must close
 * @param range the range with the best local size
 * @param trials the outcome of each variant, fastest first and with the failed ones last
 * @param baseline the trial of the unmodified launch, whose results the others must match
 */
public record Tuning(Kernel kernel, Range range, List<Trial> trials, Trial baseline) {
  /**
   * One configuration of the launch.
   *
   * @param local the local size in each dimension, or an empty list if Cleat selects it
   * @param defines the values of the tuned macros, by name
   */
  public record Variant(List<Long> local, Map<String, Object> defines) {
    @Override
    public String toString() {
      return "local size " + formatLocalSize() + (defines.isEmpty() ? "" : ", " + defines);
    }

    private String formatLocalSize() {
      return local.isEmpty()
          ? "auto"
          : local.stream().map(String::valueOf).collect(Collectors.joining(" x "));
    }
  }

  /**
   * The outcome of one variant.
   *
   * @param variant the configuration that was tried
   * @param time the median time on the device, or null if the variant failed
   * @param problem why it does not build or run, or how its results differ; empty if it succeeded
   */
  public record Trial(Variant variant, @Nullable Duration time, String problem) {}

  /** Creates a result with an immutable copy of {@code trials}. */
  public Tuning {
    trials = List.copyOf(trials);
  }

  /** {@return the fastest trial whose results match the baseline} */
  public Trial best() {
    return trials.getFirst();
  }

  /** {@return a table with a row for each trial, including its speed relative to the baseline} */
  public Table table() {
    List<String> macros =
        trials.stream()
            .flatMap(trial -> trial.variant.defines.keySet().stream())
            .distinct()
            .toList();
    List<String> columns = new ArrayList<>(List.of("local size"));
    columns.addAll(macros);
    columns.addAll(List.of("time", "speed", "note"));
    return new Table(columns, trials.stream().map(trial -> formatRow(trial, macros)).toList());
  }

  /** {@return one line that names the best variant} */
  public String summary() {
    return "The best for " + kernel.name() + " is the " + best().variant + ".";
  }

  @Override
  public String toString() {
    return table() + "\n" + summary();
  }

  private List<String> formatRow(Trial trial, List<String> macros) {
    List<String> row = new ArrayList<>(List.of(trial.variant.formatLocalSize()));
    for (String macro : macros) {
      row.add(String.valueOf(trial.variant.defines.getOrDefault(macro, "-")));
    }
    Duration time = trial.time;
    double speedup = getNanos(baseline) / getNanos(trial);
    row.add(time == null ? "" : Units.formatDuration(time));
    row.add(time == null ? "" : String.format(Locale.ROOT, "%.2fx", speedup));
    row.add(trial.equals(baseline) ? "as given" : trial.problem);
    return row;
  }

  /** Returns at least 1, so that it can be a divisor, and infinity for a failed trial. */
  private static double getNanos(Trial trial) {
    return trial.time == null
        ? Double.POSITIVE_INFINITY
        : (double) Math.max(1, trial.time.toNanos());
  }
}
