package dev.cleat.internal.diagnose;

import dev.cleat.Diagnostic;
import dev.cleat.diagnose.Finding;
import dev.cleat.diagnose.Finding.Kind;
import dev.cleat.internal.diagnose.OclgrindLog.Location;
import dev.cleat.internal.diagnose.OclgrindLog.Report;
import dev.cleat.internal.replay.LaunchReplay;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Merges Oclgrind's reports of one kind and location into a finding, and writes its message. */
final class FindingCollector {
  private record FaultKey(Kind kind, Set<Location> locations) {}

  private static final Pattern INVALID_ACCESS =
      Pattern.compile("Invalid (read|write) of size (\\d+) at (\\w+) memory address .*");
  private static final Pattern ADDRESS = Pattern.compile("(\\w+) memory address 0x(\\p{XDigit}+)");
  private static final Pattern INVALID_INDEX =
      Pattern.compile("Index \\((-?\\d+)\\) exceeds .*\\((\\d+)\\)");
  private static final Pattern BARRIER_ARRIVALS =
      Pattern.compile("Only (\\d+) out of (\\d+) work-items");

  /** Matches the LLVM store of a three-lane constant, whose fourth lane is undefined padding. */
  private static final Pattern VECTOR3_CONSTANT_STORE =
      Pattern.compile("store <4 x \\w+> <(\\w+ [-+.\\dxA-He]+, ){3}\\w+ (undef|poison)>");

  /**
   * Selects the report that represents a finding. An invalid index is more informative than the
   * address that results from it. Ties go to the lowest work-item, since groups run in any order.
   */
  private static final Comparator<Report> REPORT_PREFERENCE =
      Comparator.comparing((Report report) -> !INVALID_INDEX.matcher(report.title()).matches())
          .thenComparing(
              report -> report.workItems().getFirst().toArray(Long[]::new), Arrays::compare);

  /** Orders by kind, so that findings which can cause others come first, and then by location. */
  static final Comparator<Finding> FINDING_ORDER =
      Comparator.comparing(Finding::kind)
          .thenComparing(finding -> finding.place().file())
          .thenComparingInt(finding -> finding.place().line())
          .thenComparingInt(finding -> finding.place().column());

  private final LaunchReplay replay;
  private final boolean hasVector3InStruct;
  private final Map<FaultKey, Report> representativeReports = new LinkedHashMap<>();
  private final Map<FaultKey, Set<List<Long>>> workItemsByFault = new HashMap<>();

  /** Oclgrind treats the value of an invalid read as uninitialized, which is no separate fault. */
  private final Set<List<Long>> workItemsWithInvalidReads = new HashSet<>();

  FindingCollector(LaunchReplay replay, boolean hasVector3InStruct) {
    this.replay = replay;
    this.hasVector3InStruct = hasVector3InStruct;
  }

  /** Parses the log of one run, adds its reports, and returns the parsed log. */
  OclgrindLog addLog(String text) {
    OclgrindLog log = OclgrindLog.parse(text, replay);
    log.reports().forEach(this::addReport);
    return log;
  }

  List<Finding> getFindings() {
    return representativeReports.entrySet().stream()
        .map(entry -> createFinding(entry.getKey(), entry.getValue()))
        .sorted(FINDING_ORDER)
        .toList();
  }

  private void addReport(Report report) {
    Kind kind = classifyTitle(report.title());
    List<Long> workItem = report.workItems().getFirst();
    if (kind == Kind.UNINITIALIZED
        && (workItemsWithInvalidReads.contains(workItem) || mayBeVectorPadding(report))) {
      return;
    }
    if (report.title().startsWith("Invalid read")) {
      workItemsWithInvalidReads.add(workItem);
    }
    FaultKey key = new FaultKey(kind, Set.copyOf(report.locations()));
    representativeReports.merge(key, report, BinaryOperator.minBy(REPORT_PREFERENCE));
    workItemsByFault.computeIfAbsent(key, _ -> new HashSet<>()).add(workItem);
  }

  private static Kind classifyTitle(String title) {
    if (INVALID_ACCESS.matcher(title).matches() || title.startsWith("Index (")) {
      return Kind.OUT_OF_BOUNDS;
    } else if (title.contains("data race")) {
      return Kind.RACE;
    } else if (title.contains("Uninitialized") || title.contains("uninitialized")) {
      return Kind.UNINITIALIZED;
    }
    return title.contains("divergence") ? Kind.DIVERGENCE : Kind.OTHER;
  }

  /**
   * Returns whether the uninitialized value may be the padding of a three-lane vector. Oclgrind
   * reports it for each copy of a struct with such a field, and does not say which bytes it means.
   */
  private boolean mayBeVectorPadding(Report report) {
    return VECTOR3_CONSTANT_STORE.matcher(report.text()).find()
        || (hasVector3InStruct && report.text().contains("@llvm.memcpy"));
  }

  private Finding createFinding(FaultKey key, Report report) {
    List<Long> workItem = report.workItems().getFirst();
    long workItemCount = workItemsByFault.getOrDefault(key, Set.of()).size();
    String countSuffix = workItemCount == 1 ? "" : " (and " + (workItemCount - 1) + " more)";
    String message = key.kind + ": " + describeFault(key.kind, report) + countSuffix;
    Diagnostic diagnostic = report.locations().getFirst().toDiagnostic(replay, "error", message);
    return new Finding(key.kind, diagnostic, workItem, workItemCount, findOther(key.kind, report));
  }

  private Finding.@Nullable Other findOther(Kind kind, Report report) {
    if (report.locations().size() < 2) {
      return null;
    }
    List<Long> workItem = report.workItems().size() > 1 ? report.workItems().get(1) : List.of();
    String note;
    if (kind != Kind.RACE) {
      note = "other work-items of its group are here";
    } else if (workItem.isEmpty()) {
      note = "the other access";
    } else {
      note = formatWorkItem(workItem) + " makes the other access";
    }
    return new Finding.Other(
        report.locations().get(1).toDiagnostic(replay, "note", note), workItem);
  }

  private String describeFault(Kind kind, Report report) {
    String title = report.title();
    String workItem = formatWorkItem(report.workItems().getFirst());
    Matcher access = INVALID_ACCESS.matcher(title);
    Matcher index = INVALID_INDEX.matcher(title);
    Matcher arrivals = BARRIER_ARRIVALS.matcher(report.text());
    if (access.matches()) {
      String memory = describeMemory(title, Long.parseLong(access.group(2)));
      return "%s %ss %s".formatted(workItem, access.group(1), memory);
    } else if (index.matches()) {
      // Oclgrind may print a negative index as an unsigned 64-bit number.
      long signedIndex = new BigInteger(index.group(1)).longValue();
      return "%s uses the index %s in an array of %s"
          .formatted(workItem, signedIndex, index.group(2));
    } else if (arrivals.find()) {
      return "in the group of %s, only %s of %s reach this barrier"
          .formatted(workItem, arrivals.group(1), arrivals.group(2));
    }
    return switch (kind) {
      case RACE ->
          "%s and another %s %s with nothing to order them"
              .formatted(
                  workItem,
                  title.startsWith("Write") ? "both write" : "read and write",
                  describeMemory(title, 0));
      case UNINITIALIZED ->
          workItem + " " + describeUninitializedUse(title) + " that was never set";
      case DIVERGENCE -> workItem + " diverges from the rest of its group here";
      default -> workItem + ": " + title;
    };
  }

  private static String describeUninitializedUse(String title) {
    if (title.startsWith("Control")) {
      return "branches on a value";
    }
    return title.contains("written") ? "stores a value" : "uses an index or a pointer";
  }

  /**
   * Names the element at the address in {@code title} if it is global, and else its address space.
   *
   * @param invalidAccessBytes the size of the access if it is out of bounds, else 0
   */
  private String describeMemory(String title, long invalidAccessBytes) {
    Matcher match = ADDRESS.matcher(title);
    if (!match.find()) {
      return "memory";
    }
    String addressSpace = match.group(1);
    String fallback = (invalidAccessBytes > 0 ? "outside its " : "") + addressSpace + " memory";
    if (!addressSpace.equals("global")) {
      return fallback;
    }
    long address = Long.parseUnsignedLong(match.group(2), 16);
    return replay.describeAddress(address, invalidAccessBytes).orElse(fallback);
  }

  /** Returns text such as {@code work-item 3} or {@code work-item (3, 0)}. */
  private static String formatWorkItem(List<Long> globalId) {
    String ids = globalId.stream().map(String::valueOf).collect(Collectors.joining(", "));
    return "work-item " + (globalId.size() == 1 ? ids : "(" + ids + ")");
  }
}
