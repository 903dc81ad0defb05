package dev.cleat.kernels.internal.render;

import static dev.cleat.kernels.internal.render.LabelFormatter.TERMINAL_WIDTH;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatCount;
import static dev.cleat.kernels.internal.render.LabelFormatter.truncateText;
import static dev.cleat.kernels.internal.render.LabelFormatter.wrapText;

import dev.cleat.diagnose.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table of bounded size, with a caption above it and footnotes below. */
public record TableView(String caption, Table table, List<String> footnotes) implements Content {
  public static final int MAX_ROW_COUNT = 1000;
  public static final int MAX_COLUMN_COUNT = 100;

  // Lengths in characters.
  private static final int MAX_CELL_LENGTH = 4000;
  private static final int MIN_TRUNCATED_WIDTH = 16;
  private static final int COLUMN_GAP = 2;

  private static final String HEADER_BORDER = "1px solid rgba(128,128,128,0.4)";

  /**
   * Creates a table from the first rows and columns, with a footnote if any are omitted. {@code
   * rows} may be infinite.
   *
   * @throws IllegalArgumentException if a row does not have one cell for each column
   */
  public static TableView of(
      String caption, List<?> columns, Iterable<? extends List<?>> rows, List<String> footnotes) {
    int columnCount = Math.min(columns.size(), MAX_COLUMN_COUNT);
    List<String> allFootnotes = new ArrayList<>(footnotes);
    List<List<String>> formattedRows = new ArrayList<>();
    for (List<?> row : rows) {
      if (formattedRows.size() == MAX_ROW_COUNT) {
        allFootnotes.add("Only the first " + formatCount(MAX_ROW_COUNT, "row") + " are shown.");
        break;
      }
      if (row.size() != columns.size()) {
        throw new IllegalArgumentException(
            "Row %d has %s, but the table has %s. Use null for an empty cell."
                .formatted(
                    formattedRows.size(),
                    formatCount(row.size(), "cell"),
                    formatCount(columns.size(), "column")));
      }
      formattedRows.add(formatCells(row.subList(0, columnCount)));
    }
    if (columns.size() > columnCount) {
      allFootnotes.add("Only the first " + columnCount + " columns are shown.");
    }
    Table table = new Table(formatCells(columns.subList(0, columnCount)), formattedRows);
    return new TableView(caption, table, allFootnotes);
  }

  public static TableView of(String caption, Table table) {
    return of(caption, table.columns(), table.rows(), List.of());
  }

  @Override
  public List<String> renderText() {
    int[] widths = computeColumnWidths();
    List<String> columns = table.columns();
    List<String> lines = new ArrayList<>(wrapText(caption, TERMINAL_WIDTH));
    List<List<String>> rows = table.rows().stream().map(row -> truncateCells(row, widths)).toList();
    new Table(truncateCells(columns, widths), rows).toString().lines().forEach(lines::add);
    if (widths.length < columns.size()) {
      String omittedColumns = String.join(", ", columns.subList(widths.length, columns.size()));
      lines.add(truncateText("Omitted columns: " + omittedColumns + ".", TERMINAL_WIDTH));
    }
    footnotes.forEach(footnote -> lines.addAll(wrapText(footnote, TERMINAL_WIDTH)));
    return lines;
  }

  @Override
  public XmlElement renderHtml(String title) {
    List<Boolean> isNumeric = classifyColumns();
    XmlElement headerRow =
        renderRow("th", table.columns(), isNumeric).withStyle("border-bottom", HEADER_BORDER);
    List<XmlElement> bodyRows =
        table.rows().stream().map(row -> renderRow("td", row, isNumeric)).toList();
    return Html.createContainer(title)
        .withChildren(caption.isEmpty() ? List.of() : List.of(renderMutedText(caption)))
        .withChildren(
            XmlElement.of("table")
                .withStyle("border-collapse", "collapse", "margin", "0.3em 0", "width", "auto")
                .withStyle("font-variant-numeric", "tabular-nums")
                .withChildren(
                    XmlElement.of("thead").withChildren(headerRow),
                    XmlElement.of("tbody").withChildren(bodyRows)))
        .withChildren(footnotes.stream().map(TableView::renderMutedText).toList());
  }

  /** Returns, for each column, whether it is numeric. */
  private List<Boolean> classifyColumns() {
    return IntStream.range(0, table.columns().size()).mapToObj(table::isNumeric).toList();
  }

  /**
   * Returns the widths of the leading columns that fit in a terminal. The widest text columns are
   * narrowed until all columns fit or {@link #MIN_TRUNCATED_WIDTH} is reached.
   */
  private int[] computeColumnWidths() {
    List<Boolean> isNumeric = classifyColumns();
    int[] widths = new int[isNumeric.size()];
    for (int i = 0; i < widths.length; i++) {
      int column = i;
      int maxCellLength =
          table.rows().stream().mapToInt(row -> row.get(column).length()).max().orElse(0);
      widths[i] =
          Math.min(TERMINAL_WIDTH, Math.max(maxCellLength, table.columns().get(i).length()));
    }
    for (int maxWidth = TERMINAL_WIDTH;
        maxWidth >= MIN_TRUNCATED_WIDTH && countVisibleColumns(widths) < widths.length;
        maxWidth--) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = isNumeric.get(i) ? widths[i] : Math.min(widths[i], maxWidth);
      }
    }
    return Arrays.copyOf(widths, countVisibleColumns(widths));
  }

  private static int countVisibleColumns(int[] widths) {
    int count = 0;
    for (int offset = 0;
        count < widths.length && offset + widths[count] <= TERMINAL_WIDTH;
        count++) {
      offset += widths[count] + COLUMN_GAP;
    }
    return count;
  }

  private static List<String> truncateCells(List<String> cells, int[] widths) {
    return IntStream.range(0, widths.length)
        .mapToObj(i -> truncateText(cells.get(i), widths[i]))
        .toList();
  }

  private static XmlElement renderRow(String cellTag, List<String> cells, List<Boolean> isNumeric) {
    List<XmlElement> cellElements = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {
      cellElements.add(
          XmlElement.of(cellTag)
              .withStyle("text-align", isNumeric.get(i) ? "right" : "left", "padding", "2px 10px")
              .withText(cells.get(i)));
    }
    return XmlElement.of("tr").withChildren(cellElements);
  }

  private static XmlElement renderMutedText(String text) {
    return XmlElement.of("div").withStyle("opacity", "0.7").withText(text);
  }

  private static List<String> formatCells(List<?> cells) {
    return cells.stream().map(TableView::formatCell).toList();
  }

  private static String formatCell(@Nullable Object cell) {
    return cell == null ? "" : truncateText(cell.toString(), MAX_CELL_LENGTH);
  }
}
