package dev.cleat.bench.harness;

import dev.cleat.bench.harness.MarkdownTable.Column;
import java.util.List;
import java.util.stream.DoubleStream;

/** The table of a suite: one row for each {@link Result}, printed as soon as it is measured. */
public final class ResultTable {
  private static final List<Column> COLUMNS =
      List.of(
          Column.ofText("Workload"),
          Column.ofNumbers("Java"),
          Column.ofNumbers("Clojure"),
          Column.ofText("Peer"),
          Column.ofNumbers("Peer's figure"),
          Column.ofNumbers("Java speed-up"),
          Column.ofNumbers("Clojure speed-up"));

  private final MarkdownTable table;

  /** Prints the heading and the header row. */
  public ResultTable(String heading) {
    table = new MarkdownTable(heading, COLUMNS);
  }

  /** Prints a result as times. */
  public void printResult(Result result) {
    printResult(result, Metric.TIME);
  }

  /** Prints a result in {@code metric}. A peer without a time is shown as absent. */
  public void printResult(Result result, Metric metric) {
    String name = result.workloadName();
    table.printRow(
        List.of(
            Character.toUpperCase(name.charAt(0)) + name.substring(1),
            formatCell(result.javaSeconds(), metric, ""),
            formatCell(result.clojureSeconds(), metric, ""),
            result.peerName(),
            formatCell(result.peerSeconds(), metric, "absent"),
            Formats.formatSpeedUp(result.getSpeedUp(Language.JAVA)),
            Formats.formatSpeedUp(result.getSpeedUp(Language.CLOJURE))));
  }

  /** Prints a row that has only speed-ups, such as the means of earlier rows. */
  public void printSummary(String name, double javaSpeedUp, double clojureSpeedUp) {
    table.printRow(
        List.of(
            name,
            "",
            "",
            "",
            "",
            Formats.formatSpeedUp(javaSpeedUp),
            Formats.formatSpeedUp(clojureSpeedUp)));
  }

  /** Prints the geometric mean and the minimum of the speed-ups. {@code noun} is in the plural. */
  public void printMeanAndWorst(List<Result> results, String noun) {
    String suffix = " of the " + results.size() + " " + noun;
    printSummary(
        "Geometric mean" + suffix,
        computeGeometricMean(getSpeedUps(results, Language.JAVA)),
        computeGeometricMean(getSpeedUps(results, Language.CLOJURE)));
    printSummary(
        "Worst" + suffix,
        getSpeedUps(results, Language.JAVA).min().orElseThrow(),
        getSpeedUps(results, Language.CLOJURE).min().orElseThrow());
  }

  /** Prints a paragraph, which ends the table. */
  public void printNote(String text) {
    table.printNote(text);
  }

  private static DoubleStream getSpeedUps(List<Result> results, Language language) {
    return results.stream().mapToDouble(result -> result.getSpeedUp(language));
  }

  private static double computeGeometricMean(DoubleStream values) {
    return Math.exp(values.map(Math::log).average().orElseThrow());
  }

  private static String formatCell(double seconds, Metric metric, String textIfMissing) {
    return Double.isNaN(seconds) ? textIfMissing : metric.format(seconds);
  }
}
