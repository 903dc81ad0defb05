package dev.cleat.kernels.internal.render;

import static dev.cleat.kernels.internal.render.LabelFormatter.TERMINAL_WIDTH;

import dev.cleat.kernels.internal.render.Axis.Tick;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Draws the axes of a terminal plot with box-drawing characters. */
public final class TextAxes {
  /** The characters between a row's label and its data: a space and the axis line. */
  private static final int Y_AXIS_WIDTH = 2;

  private TextAxes() {}

  /**
   * Returns {@code rows} with a y axis on the left and {@code xAxis} below.
   *
   * @param rowLabels one label for each row; a row with an empty label has no tick
   */
  public static List<String> addAxes(List<String> rows, List<String> rowLabels, Axis xAxis) {
    int labelWidth = LabelFormatter.getMaxLength(rowLabels);
    int plotWidth = rows.getFirst().length();
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      String label = rowLabels.get(i);
      String padding = " ".repeat(labelWidth - label.length());
      lines.add((padding + label + (label.isEmpty() ? " │" : " ┤") + rows.get(i)).stripTrailing());
    }
    StringBuilder axisLine = new StringBuilder("─".repeat(plotWidth));
    StringBuilder labelLine = new StringBuilder();
    for (Tick tick : xAxis.computeHorizontalTicks(plotWidth, 1)) {
      int tickColumn = Math.min(plotWidth - 1, (int) (tick.fraction() * plotWidth));
      int labelLength = tick.label().length();
      int centeredStart = labelWidth + Y_AXIS_WIDTH + tickColumn - labelLength / 2;
      int labelStart = Math.max(0, Math.min(centeredStart, TERMINAL_WIDTH - labelLength));
      if (labelLine.isEmpty() || labelStart > labelLine.length()) {
        axisLine.setCharAt(tickColumn, '┬');
        labelLine.append(" ".repeat(labelStart - labelLine.length())).append(tick.label());
      }
    }
    lines.add(" ".repeat(labelWidth) + " └" + axisLine);
    lines.add(labelLine.toString());
    return lines;
  }

  /** Returns the number of terminal columns that remain for data beside {@code rowLabels}. */
  public static int computePlotWidth(List<String> rowLabels) {
    return TERMINAL_WIDTH - Y_AXIS_WIDTH - LabelFormatter.getMaxLength(rowLabels);
  }

  /** Returns a mutable list of row labels in which only the first and the last are non-empty. */
  public static List<String> createEndLabels(String topLabel, String bottomLabel, int rowCount) {
    List<String> labels = new ArrayList<>(Collections.nCopies(rowCount, ""));
    labels.set(rowCount - 1, bottomLabel);
    labels.set(0, topLabel);
    return labels;
  }
}
