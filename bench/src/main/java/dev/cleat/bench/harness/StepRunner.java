package dev.cleat.bench.harness;

import java.util.ArrayList;
import java.util.List;

/**
 * Runs the steps of a benchmark run, and continues after a step that fails. Durations and failures
 * go to standard error, so that standard output holds only Markdown.
 */
public final class StepRunner {
  private final List<String> failedStepNames = new ArrayList<>();

  /** Like {@link #catchFailure}, and prints how long the step took. */
  public void runStep(String stepName, Runnable step) {
    double seconds = Timer.measureOnce(() -> catchFailure(stepName, step));
    System.err.println(Formats.format("%s took %.1f s.", stepName, seconds));
  }

  /** Runs {@code step}. If it throws, prints the stack trace and records the failure. */
  @SuppressWarnings("CatchAndPrintStackTrace") // The failure also sets the exit status.
  public void catchFailure(String stepName, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      failedStepNames.add(stepName);
      System.err.println(stepName + " failed:");
      e.printStackTrace();
    }
  }

  public List<String> getFailedStepNames() {
    return List.copyOf(failedStepNames);
  }
}
