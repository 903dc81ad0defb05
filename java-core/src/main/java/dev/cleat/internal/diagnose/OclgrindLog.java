package dev.cleat.internal.diagnose;

import dev.cleat.Diagnostic;
import dev.cleat.Range;
import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.replay.LaunchReplay;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The parsed log of one Oclgrind run.
 *
 * @param reports the reports that name at least one work-item
 * @param incompleteReason why the log does not cover the whole launch, or an empty string
 */
record OclgrindLog(List<Report> reports, String incompleteReason) {
  /** A location in the replayed source, whose files are identified by index. */
  record Location(int fileIndex, int line, int column) {
    /** For a report that names no location. */
    static final Location UNKNOWN = new Location(Integer.MAX_VALUE, 1, 1);

    Diagnostic toDiagnostic(LaunchReplay replay, String severity, String message) {
      return replay.createDiagnostic(severity, fileIndex, line, column, message);
    }
  }

  /**
   * One report: an unindented line and the indented lines after it.
   *
   * @param title the first line
   * @param text all lines
   * @param locations the source locations that it names, in order; at least one
   * @param workItems the global IDs that it names, in order; at least one
   */
  record Report(String title, String text, List<Location> locations, List<List<Long>> workItems) {}

  private static final Pattern LOCATION =
      Pattern.compile(
          "At line (\\d+) \\(column (\\d+)\\) of \\S*?" + FlattenedSource.FILE_PREFIX + "(\\d+):");

  /** Captures "Global" for a work-item, "Group" or nothing for a work-group, and three IDs. */
  private static final Pattern ENTITY =
      Pattern.compile(
          "(?m)^\\t(?:.*[eE]ntity|Work-item|Work-group): +(Global|Group|)\\((\\d+),(\\d+),(\\d+)\\)");

  private static final String FATAL_ERROR_PREFIX = "Oclgrind cannot run this kernel";

  static OclgrindLog parse(String log, LaunchReplay replay) {
    List<Report> reports = new ArrayList<>();
    String incompleteReason = "";
    boolean followsFatalError = false;
    for (String text : log.split("\n(?=\\S)", -1)) {
      String title = text.strip().lines().findFirst().orElse("");
      List<Location> locations = parseLocations(text);
      if (title.startsWith("OCLGRIND FATAL ERROR")) {
        incompleteReason = FATAL_ERROR_PREFIX + ".";
        followsFatalError = true;
      } else if (followsFatalError) {
        String lineSuffix =
            locations.isEmpty()
                ? ""
                : " at line " + locations.getFirst().toDiagnostic(replay, "note", title).line();
        incompleteReason = FATAL_ERROR_PREFIX + lineSuffix + ": " + title;
        followsFatalError = false;
      } else if (title.contains("errors generated")) {
        incompleteReason = "There were too many faults to report all. Fix these, and check again.";
      } else {
        List<List<Long>> workItems = parseWorkItems(text, replay.getRange());
        if (!workItems.isEmpty()) {
          reports.add(
              new Report(
                  title,
                  text,
                  locations.isEmpty() ? List.of(Location.UNKNOWN) : locations,
                  workItems));
        }
      }
    }
    return new OclgrindLog(reports, incompleteReason);
  }

  /** Returns whether the run stopped at an operation that Oclgrind does not support. */
  boolean hasFatalError() {
    return incompleteReason.startsWith(FATAL_ERROR_PREFIX);
  }

  private static List<Location> parseLocations(String text) {
    return LOCATION
        .matcher(text)
        .results()
        .map(match ->
            new Location(
                Integer.parseInt(match.group(3)),
                Integer.parseInt(match.group(1)),
                Integer.parseInt(match.group(2))))
        .toList();
  }

  /** A divergence report names its work-group, which is dropped if it names a work-item too. */
  private static List<List<Long>> parseWorkItems(String text, Range range) {
    boolean namesWorkItem = text.contains("\tWork-item: ");
    boolean isRace = text.contains("\tFirst entity: ");
    return ENTITY
        .matcher(text)
        .results()
        .filter(match -> !(namesWorkItem && match.group(1).isEmpty()))
        .map(match -> toGlobalId(match, isRace, range))
        .toList();
  }

  /** Returns a work-item's global ID, or that of the first work-item of a work-group. */
  private static List<Long> toGlobalId(MatchResult entity, boolean isRace, Range range) {
    int dimensionCount = range.sizes().size();
    long[] ids =
        IntStream.range(0, 3).mapToLong(d -> Long.parseLong(entity.group(2 + d))).toArray();
    if (!entity.group(1).equals("Global")) {
      return IntStream.range(0, dimensionCount)
          .mapToObj(d -> range.offsets().get(d) + ids[d] * range.localSizes().get(d))
          .toList();
    }
    return isRace
        ? correctRaceId(ids, range)
        : LongStream.of(ids).limit(dimensionCount).boxed().toList();
  }

  /**
   * Oclgrind's race detector stores a linear index that includes the global offset, but splits it
   * into dimensions as if there were no offset. This recomputes that index without the offset.
   */
  private static List<Long> correctRaceId(long[] ids, Range range) {
    List<Long> sizes = range.sizes();
    long linearIndex = 0;
    for (int d = 2; d >= 0; d--) {
      linearIndex =
          d < sizes.size()
              ? linearIndex * sizes.get(d) + ids[d] - range.offsets().get(d)
              : linearIndex + ids[d];
    }
    List<Long> globalId = new ArrayList<>();
    for (int d = 0; d < sizes.size(); d++) {
      globalId.add(range.offsets().get(d) + linearIndex % sizes.get(d));
      linearIndex /= sizes.get(d);
    }
    return List.copyOf(globalId);
  }
}
