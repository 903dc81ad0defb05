package dev.cleat.internal.diagnose;

import dev.cleat.CleatException;
import dev.cleat.Diagnostic;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.diagnose.Finding;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.diagnose.Oclgrind.Coverage;
import dev.cleat.internal.launch.ApiUnwrapper;
import dev.cleat.internal.replay.LaunchReplay;
import dev.cleat.internal.util.Units;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which Oclgrind runs a launch needs, runs them before a deadline, and merges the faults.
 */
public final class LaunchChecker {
  /**
   * The outcome of a check.
   *
   * @param range the launch's range, with the local size that was used
   * @param incompleteReason why part of the launch was not checked, or an empty string
   */
  public record Result(Range range, List<Finding> findings, String incompleteReason) {}

  /** Above this many work-items the full run may time out, so two groups are checked first. */
  private static final long LARGE_RANGE_THRESHOLD = 1 << 14;

  private static final String UNINITIALIZED_CHECK_SKIPPED =
      "Oclgrind cannot track uninitialized values through this kernel. All other checks ran.";

  private final Kernel kernel;
  private final Duration timeout;
  private final long deadlineNanos;

  private LaunchChecker(Kernel kernel, Duration timeout) {
    this.kernel = kernel;
    this.timeout = timeout;
    this.deadlineNanos = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
  }

  /** Returns whether Oclgrind is installed. */
  public static boolean isAvailable() {
    return Oclgrind.findInstallation().isPresent();
  }

  /**
   * Checks a launch. Overlapping arguments share one buffer, which reveals their races but hides
   * their own bounds, so such a launch is checked a second time with separate buffers.
   */
  public static Result checkLaunch(
      Duration timeout, Kernel kernel, Range range, @Nullable Object[] arguments) {
    LaunchReplay replay = new LaunchReplay(kernel, range, arguments);
    Optional<LaunchReplay> unaliasedReplay = replay.withSeparateBuffers();
    LaunchChecker checker = new LaunchChecker(kernel, timeout);
    Result result = checker.checkReplay(replay);
    return unaliasedReplay.isEmpty()
        ? result
        : mergeBoundsFindings(result, checker.checkReplay(unaliasedReplay.get()));
  }

  /** Adds the out-of-bounds findings of {@code unaliased}, which win at the same location. */
  private static Result mergeBoundsFindings(Result aliased, Result unaliased) {
    Set<Finding> boundsFindings = new TreeSet<>(FindingCollector.FINDING_ORDER);
    unaliased.findings.stream()
        .filter(finding -> finding.kind() == Finding.Kind.OUT_OF_BOUNDS)
        .forEach(boundsFindings::add);
    List<Finding> merged =
        Stream.concat(
                boundsFindings.stream(),
                aliased.findings.stream().filter(finding -> !boundsFindings.contains(finding)))
            .sorted(FindingCollector.FINDING_ORDER)
            .toList();
    Result firstIncomplete = aliased.incompleteReason.isEmpty() ? unaliased : aliased;
    return new Result(aliased.range, merged, firstIncomplete.incompleteReason);
  }

  private Result checkReplay(LaunchReplay replay) {
    Oclgrind oclgrind = Oclgrind.findInstallation().orElseThrow(Oclgrind::createNotInstalledError);
    boolean hasVector3InStruct =
        ApiUnwrapper.get()
            .unwrapKernel(kernel)
            .getParser()
            .findFeatures(kernel.name())
            .filter(KernelFeatures::hasVector3InStruct)
            .isPresent();
    FindingCollector collector = new FindingCollector(replay, hasVector3InStruct);
    String incompleteReason;
    try {
      Path directory = Files.createTempDirectory("cleat-check").toAbsolutePath();
      try {
        replay.writeTo(directory);
        incompleteReason = runPasses(oclgrind, directory, replay, collector);
      } finally {
        deleteRecursively(directory);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot check " + kernel.name() + ": " + e, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      incompleteReason = "It was interrupted.";
    }
    return new Result(replay.getRange(), collector.getFindings(), incompleteReason);
  }

  /** Passes each run's log to {@code collector}, and returns the {@code incompleteReason}. */
  private String runPasses(
      Oclgrind oclgrind, Path directory, LaunchReplay replay, FindingCollector collector)
      throws IOException, InterruptedException {
    // Oclgrind sporadically treats pixels, and all values derived from them, as uninitialized.
    boolean checkUninitialized = !replay.hasImages();
    String skippedCheck = "";
    List<Coverage> passes = selectPasses(replay.getRange());
    for (Coverage coverage : passes) {
      Oclgrind.Output output =
          oclgrind.runLaunch(directory, kernel, coverage, checkUninitialized, deadlineNanos);
      OclgrindLog log = collector.addLog(output.log());
      // That check fails on some valid code, such as sincos, and then aborts the other checks too.
      if (checkUninitialized && (log.hasFatalError() || output.hasCrashed())) {
        checkUninitialized = false;
        skippedCheck = UNINITIALIZED_CHECK_SKIPPED;
        output = oclgrind.runLaunch(directory, kernel, coverage, false, deadlineNanos);
        log = collector.addLog(output.log());
      }
      String failure =
          output.exitCode().isEmpty()
              ? describeTimeout(coverage != passes.getFirst())
              : describeFailure(replay, output, log);
      if (!failure.isEmpty()) {
        return failure;
      }
    }
    return skippedCheck;
  }

  private static List<Coverage> selectPasses(Range range) {
    if (range.count() > LARGE_RANGE_THRESHOLD) {
      return List.of(Coverage.FIRST_AND_LAST_GROUP, Coverage.ALL_GROUPS);
    }
    return range.count() > 0 ? List.of(Coverage.ALL_GROUPS) : List.of();
  }

  private String describeTimeout(boolean firstPassCompleted) {
    return "It was stopped after "
        + Units.formatDuration(timeout)
        + (firstPassCompleted
            ? ". The first and last group were checked in full. Check a smaller range, or allow"
                + " more time."
            : ". The kernel has an infinite loop, or needs more time.");
  }

  /** Returns why a process that exited did not check the whole launch, or an empty string. */
  private String describeFailure(LaunchReplay replay, Oclgrind.Output output, OclgrindLog log) {
    int exitCode = output.exitCode().orElseThrow();
    if (exitCode == LaunchReplay.EXIT_LAUNCH_REJECTED) {
      List<Diagnostic> diagnostics = replay.parseBuildLog(output.standardError());
      throw new CleatException(
          "Oclgrind, which supports OpenCL C 1.2 without vendor extensions, cannot run "
              + kernel.name()
              + ":\n"
              + (diagnostics.isEmpty()
                  ? output.standardError().strip()
                  : diagnostics.stream().map(String::valueOf).collect(Collectors.joining("\n"))));
    }
    return exitCode == 0 || !log.incompleteReason().isEmpty()
        ? log.incompleteReason()
        : "Oclgrind itself crashed, with exit code " + exitCode + ".";
  }

  private static void deleteRecursively(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
