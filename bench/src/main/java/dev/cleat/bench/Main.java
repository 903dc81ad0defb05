package dev.cleat.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cleat.Device;
import dev.cleat.bench.harness.MarkdownTable;
import dev.cleat.bench.harness.MarkdownTable.Column;
import dev.cleat.bench.harness.StepRunner;
import dev.cleat.bench.suite.Suite;
import dev.cleat.bench.survey.Survey;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * Runs benchmarks on the default device, and prints their results as Markdown tables. The exit
 * status is 1 if a result is wrong or a benchmark throws, and 2 for invalid arguments.
 */
public final class Main {
  private static final String HEADLINE_COMMAND = "headline";
  private static final String SURVEY_COMMAND = "operations";
  private static final String USAGE =
      """
      Usage: bench [SUITE...]                        all cases of these suites, or of all suites
             bench headline [SUITE...]               only the cases on the performance pages
             bench operations [GROUP[:PATTERN]...]   the survey of every public operation
      """;

  private Main() {}

  /** See {@link #USAGE} for the arguments. */
  public static void main(String[] args) {
    // The default is one thread fewer, with which Arrays.parallelSort would use one of two cores.
    System.setProperty(
        "java.util.concurrent.ForkJoinPool.common.parallelism",
        Integer.toString(Runtime.getRuntime().availableProcessors()));
    // The tables contain µ and ×, also on a host whose locale is ASCII.
    System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));

    List<String> arguments = List.of(args);
    StepRunner runner = new StepRunner();
    switch (arguments.isEmpty() ? "" : arguments.getFirst()) {
      case SURVEY_COMMAND -> runSurvey(arguments.subList(1, args.length), runner);
      case HEADLINE_COMMAND -> runSuites(arguments.subList(1, args.length), true, runner);
      default -> runSuites(arguments, false, runner);
    }
    List<String> failedStepNames = runner.getFailedStepNames();
    failedStepNames.forEach(name -> IO.println("\nFAILED: " + name));
    System.exit(failedStepNames.isEmpty() ? 0 : 1);
  }

  private static void runSuites(List<String> suiteNames, boolean isHeadline, StepRunner runner) {
    List<String> validNames = Stream.of(Suite.values()).map(Suite::getCommandName).toList();
    suiteNames.forEach(name -> checkName("SUITE", name, validNames));
    printSystemTable();
    for (Suite suite : Suite.values()) {
      boolean isSelected =
          suiteNames.isEmpty()
              ? !isHeadline || suite.isInHeadlineSet()
              : suiteNames.contains(suite.getCommandName());
      if (isSelected) {
        runner.runStep(suite.getCommandName(), () -> suite.run(isHeadline));
      }
    }
  }

  private static void runSurvey(List<String> selectors, StepRunner runner) {
    Map<String, Pattern> selection = new HashMap<>();
    for (String selector : selectors.isEmpty() ? Survey.getStepNames() : selectors) {
      String[] groupAndPattern = selector.split(":", 2);
      checkName("GROUP", groupAndPattern[0], Survey.getStepNames());
      String regex = groupAndPattern.length > 1 ? groupAndPattern[1] : "";
      try {
        selection.put(groupAndPattern[0], Pattern.compile(regex, Pattern.CASE_INSENSITIVE));
      } catch (PatternSyntaxException e) {
        exitWithUsage("PATTERN must be a regular expression, but was '" + regex + "'.");
      }
    }
    printSystemTable();
    Survey.run(selection, runner);
  }

  private static void printSystemTable() {
    Device device = Device.preferred();
    MarkdownTable table =
        new MarkdownTable(
            "System",
            List.of(
                Column.ofText("Device"),
                Column.ofText("Driver"),
                Column.ofNumbers("Host cores"),
                Column.ofNumbers("Java")));
    table.printRow(
        List.of(
            device.name(),
            device.platform().name() + " " + device.info().get("driver-version"),
            Integer.toString(Runtime.getRuntime().availableProcessors()),
            Integer.toString(Runtime.version().feature())));
  }

  private static void checkName(String parameter, String name, List<String> validNames) {
    if (!validNames.contains(name)) {
      exitWithUsage(
          "%s must be one of %s, but was '%s'."
              .formatted(parameter, String.join(", ", validNames), name));
    }
  }

  private static void exitWithUsage(String message) {
    System.err.print(message + "\n\n" + USAGE);
    System.exit(2);
  }
}
