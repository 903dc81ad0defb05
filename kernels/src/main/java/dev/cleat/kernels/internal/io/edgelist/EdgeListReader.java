package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.Context;
import dev.cleat.bits.EdgeList.Layout;
import dev.cleat.kernels.internal.io.text.LineReader;
import java.io.IOException;
import java.util.List;

/** Reads a graph from delimited text in one pass, with the reader that its layout needs. */
public final class EdgeListReader {
  private EdgeListReader() {}

  /** Reads the lines that follow the leading {@code comments}. */
  public static LoadedGraph readGraph(
      Context context, LineReader lines, EdgeListOptions options, EdgeListComments comments)
      throws IOException {
    if (options.isBipartite == null) {
      comments.checkNotBipartite(lines);
    }
    char separator = SeparatorDetector.detectSeparator(lines, options.separator);
    List<SampleRow> sample = SampleRow.readSample(lines, separator);
    EdgeListRows rows = new EdgeListRows(lines, separator);
    if (options.layout == Layout.EDGES) {
      return new EdgeRowReader(context, rows, options, comments, sample).readGraph();
    }
    boolean hasHeader = Boolean.TRUE.equals(options.hasHeader);
    boolean isMatrix = options.layout == Layout.ADJACENCY_MATRIX;
    if (isMatrix && options.hasNames != null && !hasHeader) {
      throw lines.createError(
          "The options names and numbersFrom need a matrix with the option header.");
    }
    int skippedRowCount = hasHeader && !isMatrix && rows.nextRow() ? 1 : 0;
    boolean sampleHasNames =
        isMatrix
            ? hasHeader
            : sample.stream()
                .skip(skippedRowCount)
                .limit(1)
                .anyMatch(row -> row.types().contains(FieldType.TEXT));
    GraphBuilder graph = new GraphBuilder(context, rows, options, comments, sampleHasNames);
    AdjacencyReader reader = new AdjacencyReader(rows, graph);
    if (isMatrix) {
      reader.readAdjacencyMatrix(hasHeader);
    } else if (options.layout == Layout.EDGE_INDEX) {
      reader.readEdgeIndex();
    } else {
      reader.readAdjacencyList();
    }
    return graph.buildGraph();
  }
}
