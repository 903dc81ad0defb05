package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.Context;
import dev.cleat.kernels.internal.io.edgelist.ColumnSelector.Selection;
import dev.cleat.kernels.internal.io.edgelist.HeaderDetector.Header;
import dev.cleat.kernels.internal.io.text.Blanks;
import dev.cleat.kernels.internal.io.text.FieldList;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Reads one edge from each row. A sample of the first rows determines the header and the columns.
 * Every row is checked against them, so a wrong inference ends in an error.
 */
final class EdgeRowReader {
  private final EdgeListRows rows;
  private final FieldList fields;
  private final EdgeListOptions options;
  private final EdgeListComments comments;
  private final List<SampleRow> sample;
  private final Header header;
  private final Selection selection;
  private final int sourceColumn;
  private final int targetColumn;
  private final int[] nonTextColumns;

  /** Gephi's column that says "Directed" or "Undirected" for each edge, or -1. */
  private final int typeColumn;

  private final GraphBuilder graph;

  EdgeRowReader(
      Context context,
      EdgeListRows rows,
      EdgeListOptions options,
      EdgeListComments comments,
      List<SampleRow> sample) {
    this.rows = rows;
    this.fields = rows.getFields();
    this.options = options;
    this.comments = comments;
    this.sample = sample;
    this.header =
        new HeaderDetector(rows.getLines(), sample)
            .detectHeader(sample.isEmpty() ? Boolean.FALSE : options.hasHeader);
    List<SampleRow> dataRows = sample.subList(header.rowCount(), sample.size());
    this.selection = selectColumns(dataRows);
    this.sourceColumn = selection.endpoints().source();
    this.targetColumn = selection.endpoints().target();
    this.nonTextColumns = selection.nonTextColumns().stream().mapToInt(i -> i).toArray();
    this.typeColumn =
        IntStream.range(0, options.isDirected == null ? selection.titles().size() : 0)
            .filter(i -> selection.titles().get(i).equalsIgnoreCase("type"))
            .findFirst()
            .orElse(-1);
    boolean sampleHasNames =
        dataRows.stream()
            .limit(1)
            .anyMatch(row ->
                !row.getType(sourceColumn).isNumber() || !row.getType(targetColumn).isNumber());
    this.graph = new GraphBuilder(context, rows, options, comments, sampleHasNames);
  }

  LoadedGraph readGraph() throws IOException {
    for (int i = 0; i < header.rowCount(); i++) {
      rows.nextRow();
    }
    checkIdSpaces();
    if (!sample.isEmpty()) {
      rows.rejectAmbiguousComments(
          sample.get(Math.max(0, header.rowCount() - 1)).getFieldCount(), graph.hasNames());
    }
    long rowCount = 0;
    for (; rows.nextRow(); rowCount++) {
      addEdge();
    }
    comments.checkEdgeCount(rows.getLines(), rowCount);
    if (!header.isCertain() && graph.hasNames()) {
      checkHeaderAgainstNames();
      comments.checkLastCommentIsNotEdge(rows, graph.getNames());
    } else if (!header.isCertain() && header.rowCount() == 0) {
      checkNotSizeRow();
    }
    return graph.buildGraph();
  }

  private Selection selectColumns(List<SampleRow> dataRows) {
    List<String> titles = header.titles().size() > 1 ? header.titles() : List.of();
    if (options.columns != null || comments.isKonect() || dataRows.isEmpty()) {
      Endpoints endpoints = options.columns != null ? options.columns : new Endpoints(0, 1);
      return new Selection(endpoints, titles, Integer.MAX_VALUE, List.of());
    }
    List<String> commentTitles = comments.splitLastComment(rows.getSeparator());
    if (titles.isEmpty()
        && commentTitles.size() == SampleRow.getMaxFieldCount(dataRows)
        && (!ColumnTitles.findEndpoints(commentTitles).isEmpty()
            || ColumnTitles.isAttribute(commentTitles.getLast()))) {
      titles = commentTitles;
    }
    return new ColumnSelector(rows.getLines(), titles, dataRows).selectColumns();
  }

  private void checkIdSpaces() {
    List<String> titles = selection.titles();
    if (options.isBipartite == null
        && Math.max(sourceColumn, targetColumn) < titles.size()
        && ColumnTitles.haveDifferentIdSpaces(titles.get(sourceColumn), titles.get(targetColumn))) {
      throw rows.createError(
          "Sources and targets have different ID spaces, so equal IDs are different nodes. Set the"
              + " option bipartite.");
    }
  }

  private void addEdge() {
    checkColumns();
    if (graph.hasNames()) {
      checkNames();
    }
    int sourceIndex = graph.addSource(sourceColumn);
    int targetIndex = graph.addTarget(targetColumn);
    graph.addEdge(sourceIndex, targetIndex);
    if (typeColumn >= 0
        && !graph.isBipartite()
        && fields.get(typeColumn).equalsIgnoreCase("undirected")) {
      graph.addEdge(/* source= */ targetIndex, /* target= */ sourceIndex);
    }
  }

  private void checkColumns() {
    if (fields.getLength(sourceColumn) == 0 || fields.getLength(targetColumn) == 0) {
      rows.getLines().checkEncoding();
      throw rows.createError(
          ("An edge needs nodes in columns %s and %s, separated by %s, but they hold %s and %s."
                  + " Correct the row, or set the option separator, columns or skipLines.")
              .formatted(
                  sourceColumn,
                  targetColumn,
                  switch (rows.getSeparator()) {
                    case Blanks.SEPARATOR -> "blanks";
                    case '\t' -> "a tab";
                    default -> "\"" + rows.getSeparator() + "\"";
                  },
                  fields.quoteField(sourceColumn),
                  fields.quoteField(targetColumn)));
    }
    if (fields.size() > selection.maxFieldCount()) {
      throw ColumnSelector.createFieldCountError(
          rows.getLines(), rows.getLineNumber(), fields.size(), selection.maxFieldCount());
    }
  }

  /** Rejects a row that contradicts what the sample showed about a file with named nodes. */
  private void checkNames() {
    if (options.hasNames == null
        && fields.parseUnsigned(sourceColumn) >= 0
        && fields.parseUnsigned(targetColumn) >= 0) {
      throw rows.createError(
          ("The nodes %s and %s are numbers, but earlier ones are names. If all are names, set the"
                  + " option names. If the earlier rows are titles, set the option skipLines.")
              .formatted(fields.quoteField(sourceColumn), fields.quoteField(targetColumn)));
    }
    if (repeatsTitle(sourceColumn) && repeatsTitle(targetColumn)) {
      throw rows.createError("This row repeats the header. Remove it.");
    }
    for (int column : nonTextColumns) {
      if (fields.getLength(column) > 0
          && Character.isLetter(fields.charAt(column, 0))
          && FieldType.of(fields.get(column)) == FieldType.TEXT) {
        throw rows.createError(
            ("Column %s has the text %s, unlike in the first rows. Put quotes around a name that"
                    + " contains the separator, or set the option columns.")
                .formatted(column, fields.quoteField(column)));
      }
    }
  }

  private boolean repeatsTitle(int column) {
    return column < selection.titles().size()
        && fields.getLength(column) == selection.titles().get(column).length()
        && selection.titles().get(column).equalsIgnoreCase(fields.get(column));
  }

  /**
   * Verifies an uncertain header decision. The titles of a header must not occur as nodes. Without
   * a header, at least one name of the first edge must occur again, or that row may be a header.
   */
  private void checkHeaderAgainstNames() {
    SampleRow row = sample.get(Math.max(0, header.rowCount() - 1));
    List<String> names = List.of(row.get(sourceColumn), row.get(targetColumn));
    if (header.rowCount() > 0) {
      if (graph.getNames().stream().anyMatch(names::contains)) {
        throw createHeaderError(row, joinQuotedNames(names, "or") + " is a node below");
      }
    } else if (!row.getType(sourceColumn).isNumber()
        && !row.getType(targetColumn).isNumber()
        && graph.getEdgeCount() > 1
        && streamLaterNodes().allMatch(node -> node > graph.getTarget(0))) {
      throw createHeaderError(row, joinQuotedNames(names, "and") + " appear in no other line");
    }
  }

  /**
   * Rejects a first row that may hold sizes instead of an edge. Many files start with the counts of
   * their nodes and edges, or of their rows, columns and entries.
   */
  private void checkNotSizeRow() {
    SampleRow row = sample.getFirst();
    if (graph.getEdgeCount() > 2
        && row.getFieldCount() <= 3
        && FieldType.parseUnsignedInteger(row.values().getLast()) == graph.getEdgeCount() - 1) {
      int maxNode = Math.max(graph.getSource(0), row.getFieldCount() == 2 ? 0 : graph.getTarget(0));
      if (streamLaterNodes().allMatch(node -> node <= maxNode)) {
        throw createHeaderError(row, "The numbers match the counts of the nodes and edges below");
      }
    }
  }

  /** Returns the source and target indices of all edges except the first. */
  private IntStream streamLaterNodes() {
    return LongStream.range(2, 2 * graph.getEdgeCount())
        .mapToInt(i -> i % 2 == 0 ? graph.getSource(i / 2) : graph.getTarget(i / 2));
  }

  private static String joinQuotedNames(List<String> names, String conjunction) {
    return Quoting.quoteText(names.getFirst())
        + " "
        + conjunction
        + " "
        + Quoting.quoteText(names.getLast());
  }

  private IllegalArgumentException createHeaderError(SampleRow row, String reason) {
    return rows.getLines()
        .createError(
            row.lineNumber(),
            reason + ", so this may be a header or an edge. Set the option header.");
  }
}
