package dev.cleat.bench.survey;

import dev.cleat.Device;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.MarkdownTable;
import dev.cleat.bench.harness.MarkdownTable.Column;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.survey.BaselineComparator.MemoryFootprint;
import dev.cleat.bench.survey.SurveyGroup.SizeClass;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints the survey's rows as they are measured, and a summary of the outliers at the end. */
final class SurveyReport {
  /** A row is listed as slow if its speed-up is below this at any size. */
  private static final double MIN_ACCEPTABLE_SPEED_UP = 0.5;

  /** A growth exponent may exceed the expected one by this, a factor of 1.6 at tenfold input. */
  private static final double GROWTH_EXPONENT_TOLERANCE = 0.2;

  /** Less memory counts as this much, so that growth from almost nothing is not reported. */
  private static final long MIN_MEMORY_BYTES = 1 << 20;

  private final List<SurveyRow> rows = new ArrayList<>();

  /** Starts the table of a group, and returns a consumer that prints and records its rows. */
  Consumer<SurveyRow> startGroup(SurveyGroup group, Device device) {
    List<Column> columns = new ArrayList<>(createTextColumns("Workload", "Language", "Baseline"));
    for (SizeClass sizeClass : SizeClass.values()) {
      columns.add(Column.ofNumbers(group.formatSize(sizeClass, device)));
    }
    columns.add(Column.ofNumbers("Device memory, large to tenfold"));
    columns.add(Column.ofNumbers("Heap, large to tenfold"));
    MarkdownTable table = new MarkdownTable("Time and speed-up: " + group.name(), columns);
    return row -> {
      rows.add(row);
      table.printRow(formatRow(row));
    };
  }

  void printSummary() {
    if (!rows.isEmpty()) {
      printGroupMedians();
      printSlowWorkloads();
      printExcessGrowth();
    }
  }

  private static List<String> formatRow(SurveyRow row) {
    List<String> cells =
        new ArrayList<>(
            List.of(row.getWorkloadName(), row.language().toString(), row.getBaselineName()));
    for (SizeClass sizeClass : SizeClass.values()) {
      String time = Formats.formatTime(row.getSeconds(sizeClass));
      cells.add((time + " " + Formats.formatSpeedUp(row.getSpeedUp(sizeClass))).strip());
    }
    cells.add(formatMemoryGrowth(row, MemoryFootprint::deviceBytes));
    cells.add(formatMemoryGrowth(row, MemoryFootprint::heapBytes));
    return cells;
  }

  private void printGroupMedians() {
    List<Column> columns = new ArrayList<>(createTextColumns("Group"));
    Stream.of("Rows", "Tiny", "Odd", "Large", "Rows of 0.5x or more when large", "At all sizes")
        .forEach(header -> columns.add(Column.ofNumbers(header)));
    MarkdownTable table = new MarkdownTable("Median speed-up by group", columns);
    rows.stream()
        .collect(
            Collectors.groupingBy(SurveyRow::groupName, LinkedHashMap::new, Collectors.toList()))
        .forEach((groupName, groupRows) ->
            table.printRow(
                List.of(
                    groupName,
                    Integer.toString(groupRows.size()),
                    formatMedianSpeedUp(groupRows, SizeClass.TINY),
                    formatMedianSpeedUp(groupRows, SizeClass.ODD),
                    formatMedianSpeedUp(groupRows, SizeClass.LARGE),
                    formatAcceptableCount(groupRows, row -> row.getSpeedUp(SizeClass.LARGE)),
                    formatAcceptableCount(groupRows, SurveyRow::getWorstSpeedUp))));
  }

  /** Lists each slow workload once, in the language in which it is slowest. */
  private void printSlowWorkloads() {
    List<Column> columns =
        new ArrayList<>(createTextColumns("Workload", "Baseline", "Worst size", "Language"));
    Stream.of("Time", "Speed-up", "Speed-up when large")
        .forEach(header -> columns.add(Column.ofNumbers(header)));
    MarkdownTable table = new MarkdownTable("Speed-ups below 0.5x, lowest first", columns);
    Set<String> listedNames = new HashSet<>();
    for (SurveyRow row :
        rows.stream().sorted(Comparator.comparingDouble(SurveyRow::getWorstSpeedUp)).toList()) {
      if (row.getWorstSpeedUp() < MIN_ACCEPTABLE_SPEED_UP
          && listedNames.add(row.getQualifiedName())) {
        SizeClass worstSize = row.findWorstSize();
        table.printRow(
            List.of(
                row.getQualifiedName(),
                row.getBaselineName(),
                worstSize.name().toLowerCase(Locale.ROOT),
                row.language().toString(),
                Formats.formatTime(row.getSeconds(worstSize)),
                Formats.formatSpeedUp(row.getWorstSpeedUp()),
                Formats.formatSpeedUp(row.getSpeedUp(SizeClass.LARGE))));
      }
    }
  }

  private void printExcessGrowth() {
    List<Column> columns = new ArrayList<>(createTextColumns("Workload", "Language", "Quantity"));
    columns.addAll(List.of(Column.ofNumbers("Exponent"), Column.ofNumbers("Expected exponent")));
    MarkdownTable table = new MarkdownTable("Growth beyond the algorithm's", columns);
    for (SurveyRow row : rows) {
      // A baseline that outgrows the CPU caches excuses the same growth in the workload.
      double baselineExponent = computeGrowthExponent(size -> row.getResult(size).peerSeconds());
      double timeExponent =
          baselineExponent > row.expectedGrowthExponent()
              ? baselineExponent
              : row.expectedGrowthExponent();
      printIfExcessive(table, row, "time", timeExponent, row::getSeconds);
      printIfExcessive(
          table,
          row,
          "device memory",
          1,
          size -> (double) Math.max(MIN_MEMORY_BYTES, row.getFootprint(size).deviceBytes()));
      printIfExcessive(
          table,
          row,
          "heap",
          1,
          size -> (double) Math.max(MIN_MEMORY_BYTES, row.getFootprint(size).heapBytes()));
    }
  }

  private static void printIfExcessive(
      MarkdownTable table,
      SurveyRow row,
      String quantityName,
      double expectedExponent,
      ToDoubleFunction<SizeClass> quantity) {
    double exponent = computeGrowthExponent(quantity);
    if (exponent > expectedExponent + GROWTH_EXPONENT_TOLERANCE) {
      table.printRow(
          List.of(
              row.getQualifiedName(),
              row.language().toString(),
              quantityName,
              Formats.formatNumber(exponent),
              Formats.formatNumber(expectedExponent)));
    }
  }

  /** Returns e such that {@code quantity} grows as (input size)^e between the two largest sizes. */
  private static double computeGrowthExponent(ToDoubleFunction<SizeClass> quantity) {
    return Math.log10(
        quantity.applyAsDouble(SizeClass.TENFOLD) / quantity.applyAsDouble(SizeClass.LARGE));
  }

  private static String formatMedianSpeedUp(List<SurveyRow> rows, SizeClass sizeClass) {
    return Formats.formatSpeedUp(
        Timer.computeMedian(rows.stream().mapToDouble(row -> row.getSpeedUp(sizeClass)).toArray()));
  }

  private static String formatAcceptableCount(
      List<SurveyRow> rows, ToDoubleFunction<SurveyRow> speedUp) {
    return Long.toString(
        rows.stream().mapToDouble(speedUp).filter(it -> it >= MIN_ACCEPTABLE_SPEED_UP).count());
  }

  private static String formatMemoryGrowth(SurveyRow row, ToLongFunction<MemoryFootprint> bytes) {
    return Formats.format(
        "%.0f to %.0f MB",
        (double) bytes.applyAsLong(row.getFootprint(SizeClass.LARGE)) / 1e6,
        (double) bytes.applyAsLong(row.getFootprint(SizeClass.TENFOLD)) / 1e6);
  }

  private static List<Column> createTextColumns(String... headers) {
    return Stream.of(headers).map(Column::ofText).toList();
  }
}
