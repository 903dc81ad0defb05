package dev.cleat.internal.diagnose;

import dev.cleat.BuildException;
import dev.cleat.CleatException;
import dev.cleat.Kernel;
import dev.cleat.Program;
import dev.cleat.Range;
import dev.cleat.Scope;
import dev.cleat.Source;
import dev.cleat.diagnose.Tuning;
import dev.cleat.diagnose.Tuning.Trial;
import dev.cleat.diagnose.Tuning.Variant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds, verifies and times every variant of a {@link SearchSpace}. */
public final class TuningSearch {
  /** A variant is timed this many times, or until its runs add up to {@link #TIME_BUDGET}. */
  private static final int MAX_TIMED_RUNS = 9;

  private static final Duration TIME_BUDGET = Duration.ofMillis(200);

  private static final Comparator<Trial> FASTEST_FIRST =
      Comparator.comparing(Trial::time, Comparator.nullsLast(Comparator.naturalOrder()));

  private final Kernel baselineKernel;
  private final SearchSpace space;
  private final Function<Variant, List<@Nullable Object>> argumentFunction;
  private final Variant baselineVariant;
  private final ArgumentSnapshot snapshot;
  private final List<Trial> trials = new ArrayList<>();

  /** The copies of the arguments belong to the caller's scope. */
  private TuningSearch(
      Kernel kernel,
      SearchSpace space,
      Function<Variant, List<@Nullable Object>> argumentFunction,
      double tolerance) {
    this.baselineKernel = kernel;
    this.space = space;
    this.argumentFunction = argumentFunction;
    this.baselineVariant = new Variant(space.baselineRange().localSizes(), Map.of());
    List<@Nullable Object> arguments = resolveBaselineArguments();
    // An empty launch validates the original arguments, which can be invalid where copies are not.
    kernel.run(Range.of(new long[space.baselineRange().sizes().size()]), arguments.toArray());
    this.snapshot = new ArgumentSnapshot(kernel, arguments, tolerance);
  }

  /**
   * Runs the search.
   *
   * @param argumentFunction returns the kernel's arguments for a variant
   * @param tolerance the relative tolerance for floating-point results
   */
  public static Tuning run(
      Kernel kernel,
      SearchSpace space,
      Function<Variant, List<@Nullable Object>> argumentFunction,
      double tolerance) {
    List<Map<String, Object>> allDefines = space.listDefines();
    if (space.macroValues().isEmpty()
        && space.localSizes().isEmpty()
        && space.dependsOnLocalSize(kernel)) {
      throw new IllegalArgumentException(
          kernel.name()
              + " uses its group ID or local memory of a fixed size, so another local size could"
              + " make it overrun a buffer. Specify the local sizes or the defines to try.");
    }
    TuningSearch search;
    Trial baseline;
    try (Scope _ = kernel.context().scope()) {
      search = new TuningSearch(kernel, space, argumentFunction, tolerance);
      baseline = search.runBaseline();
      allDefines.forEach(search::tryDefines);
    }
    List<Trial> trials = search.trials.stream().sorted(FASTEST_FIRST).toList();
    Variant best = trials.getFirst().variant();
    Kernel bestKernel = search.buildKernel(best.defines());
    Range bestRange = withLocalSize(space.computeRange(best.defines()), best.local());
    return new Tuning(bestKernel, bestRange, trials, baseline);
  }

  /**
   * Records the expected results, checks that they can verify a variant, and times the baseline.
   */
  private Trial runBaseline() {
    snapshot.resetOutputs();
    timeLaunch(baselineKernel, space.baselineRange(), baselineVariant);
    snapshot.checkInputsUnchanged();
    snapshot.saveExpectedOutputs();
    if ((!space.macroValues().isEmpty() || space.dependsOnLocalSize(baselineKernel))
        && snapshot.expectsUnchangedOutputs()) {
      throw new IllegalArgumentException(
          baselineKernel.name()
              + " does not change its outputs, so a variant that skips work would match it. They"
              + " may hold the results of an earlier launch. Pass fresh outputs, and inputs that"
              + " are not all zeros.");
    }
    Trial baseline = runTrial(baselineKernel, space.baselineRange(), baselineVariant);
    if (!baseline.problem().isEmpty()) {
      throw new IllegalArgumentException(
          ("Two runs of the unmodified launch of %s disagree, so variants cannot be verified: %s."
                  + " Check it for races, or raise the tolerance.")
              .formatted(baselineKernel.name(), baseline.problem()));
    }
    trials.add(baseline);
    return baseline;
  }

  /** Builds the kernel with {@code defines}, and adds a trial for each of its local sizes. */
  private void tryDefines(Map<String, Object> defines) {
    try (Kernel kernel = buildKernel(defines)) {
      Range range;
      try {
        range = space.computeRange(defines);
      } catch (IllegalArgumentException e) {
        trials.add(createFailedTrial(new Variant(baselineVariant.local(), defines), e));
        return;
      }
      for (List<Long> localSize : space.listLocalSizes(kernel, range, defines)) {
        Variant variant = new Variant(localSize, defines);
        if (!variant.equals(baselineVariant)) {
          trials.add(runTrial(kernel, range, variant));
        }
      }
    } catch (BuildException e) {
      String firstError =
          e.diagnostics().stream()
              .filter(diagnostic -> diagnostic.severity().equals("error"))
              .map(diagnostic -> ": " + diagnostic.message())
              .findFirst()
              .orElse("");
      Variant variant = new Variant(baselineVariant.local(), defines);
      trials.add(new Trial(variant, null, "does not build" + firstError));
    }
  }

  private Trial runTrial(Kernel kernel, Range range, Variant variant) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The tuning of " + kernel.name() + " was interrupted.");
    }
    try {
      Range variantRange = withLocalSize(range, variant.local());
      // The time of the first run is discarded, since a driver may compile for the local size.
      snapshot.resetOutputs();
      timeLaunch(kernel, variantRange, variant);
      snapshot.checkInputsUnchanged();
      Optional<String> mismatch = snapshot.findOutputMismatch();
      return mismatch.isPresent()
          ? new Trial(variant, null, mismatch.get())
          : new Trial(variant, measureMedianTime(kernel, variantRange, variant), "");
    } catch (IllegalArgumentException | IndexOutOfBoundsException | CleatException e) {
      return createFailedTrial(variant, e);
    }
  }

  private Duration measureMedianTime(Kernel kernel, Range range, Variant variant) {
    List<Duration> times = new ArrayList<>();
    Duration totalTime = Duration.ZERO;
    while (times.size() < MAX_TIMED_RUNS && totalTime.compareTo(TIME_BUDGET) < 0) {
      snapshot.resetOutputs();
      times.add(timeLaunch(kernel, range, variant));
      totalTime = totalTime.plus(times.getLast());
    }
    Collections.sort(times);
    return times.get(times.size() / 2);
  }

  private Duration timeLaunch(Kernel kernel, Range range, Variant variant) {
    Object[] arguments = snapshot.substituteCopies(argumentFunction.apply(variant));
    return kernel.context().queue().submit(() -> kernel.run(range, arguments)).duration();
  }

  private static Trial createFailedTrial(Variant variant, RuntimeException error) {
    String firstSentence = String.valueOf(error.getMessage()).split("\\.(\\s|$)", -1)[0];
    return new Trial(variant, null, firstSentence);
  }

  private List<@Nullable Object> resolveBaselineArguments() {
    try {
      return argumentFunction.apply(baselineVariant);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "An argument of "
              + baselineKernel.name()
              + " that depends on the variant failed for the unmodified launch, which has no defines"
              + (baselineVariant.local().isEmpty()
                  ? " and no local size. Give the range a local size, or the argument a default."
                  : ". Give the argument a default."),
          e);
    }
  }

  private Kernel buildKernel(Map<String, Object> defines) {
    Source source = baselineKernel.source();
    for (Map.Entry<String, Object> define : defines.entrySet()) {
      source = source.define(define.getKey(), define.getValue());
    }
    try (Program program = baselineKernel.context().program(source)) {
      for (String macro : defines.keySet()) {
        String redefinition = "'" + macro + "' macro redefined";
        if (program.warnings().stream()
            .anyMatch(warning -> warning.message().contains(redefinition))) {
          throw new IllegalArgumentException(
              "%s defines %s itself, so tuning cannot set it. Put that line under #ifndef %s."
                  .formatted(source, macro, macro));
        }
      }
      return program.kernel(baselineKernel.name());
    }
  }

  /** Replaces the local size of {@code range}. An empty list lets Cleat select one. */
  private static Range withLocalSize(Range range, List<Long> localSize) {
    Range global = Range.of(toArray(range.sizes())).offset(toArray(range.offsets()));
    return localSize.isEmpty() ? global : global.local(toArray(localSize));
  }

  private static long[] toArray(List<Long> values) {
    return values.stream().mapToLong(Long::longValue).toArray();
  }
}
