package dev.cleat.kernels.internal.plot;

import static dev.cleat.kernels.internal.render.LabelFormatter.formatCount;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatInteger;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatNumber;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatNumberPair;

import dev.cleat.kernels.internal.downsample.BlockStatistics;
import dev.cleat.kernels.internal.downsample.ColumnLayout;
import java.util.ArrayList;
import java.util.List;

/** The headings and footnotes that several kinds of plots and tables share. */
final class Captions {
  private Captions() {}

  /** Formats a panel heading such as "x: from 0 to 1.5, 2 NaN". {@code name} may be empty. */
  static String formatHeading(String name, BlockStatistics statistics) {
    List<String> clauses = new ArrayList<>();
    if (statistics.hasFiniteValues()) {
      clauses.add(
          statistics.min() == statistics.max()
              ? (statistics.hasNonFiniteValues() ? "" : "all ") + formatNumber(statistics.min())
              : "from "
                  + String.join(" to ", formatNumberPair(statistics.min(), statistics.max())));
    }
    if (statistics.nanCount() > 0) {
      clauses.add(formatInteger(statistics.nanCount()) + " NaN");
    }
    if (statistics.infinityCount() > 0) {
      clauses.add(formatInteger(statistics.infinityCount()) + " infinite");
    }
    return (name.isEmpty() ? "" : name + ": ") + String.join(", ", clauses);
  }

  /** Returns a footnote if {@code layout} omits columns, and an empty list otherwise. */
  static List<String> formatFootnotes(ColumnLayout layout) {
    int shownCount = layout.columns().size();
    return layout.totalColumnCount() > shownCount
        ? List.of(
            "Only the first %s of %s are shown."
                .formatted(shownCount, formatCount(layout.totalColumnCount(), "column")))
        : List.of();
  }
}
