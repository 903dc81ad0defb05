package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.io.text.FieldList;
import java.io.IOException;
import java.util.stream.IntStream;

/**
 * Reads the layouts that have several edges in a row: adjacency list and matrix, and edge index.
 */
final class AdjacencyReader {
  private final EdgeListRows rows;
  private final FieldList fields;
  private final GraphBuilder graph;

  AdjacencyReader(EdgeListRows rows, GraphBuilder graph) {
    this.rows = rows;
    this.fields = rows.getFields();
    this.graph = graph;
  }

  void readAdjacencyList() throws IOException {
    while (rows.nextRow()) {
      int source = graph.addSource(0);
      for (int field = 1; field < fields.size(); field++) {
        if (fields.getLength(field) > 0) {
          graph.addEdge(source, graph.addTarget(field));
        }
      }
    }
  }

  void readEdgeIndex() throws IOException {
    if (!rows.nextRow()) {
      return;
    }
    int[] sources = IntStream.range(0, fields.size()).map(graph::addSource).toArray();
    if (!rows.nextRow() || fields.size() != sources.length) {
      throw rows.createError(
          "An edge index needs a row of %s targets below its row of sources."
              .formatted(sources.length));
    }
    for (int i = 0; i < sources.length; i++) {
      graph.addEdge(sources[i], graph.addTarget(i));
    }
    if (rows.nextRow()) {
      throw rows.createError("An edge index must have two rows, but this is a third.");
    }
  }

  /** If {@code hasLabels}, the first row and the first column hold the node labels. */
  void readAdjacencyMatrix(boolean hasLabels) throws IOException {
    if (!rows.nextRow()) {
      return;
    }
    int labelCount = hasLabels ? 1 : 0;
    int[] targets =
        IntStream.range(labelCount, fields.size())
            .map(field -> hasLabels ? graph.addTarget(field) : graph.includeTarget(field))
            .toArray();
    int rowCount = 0;
    for (boolean hasRow = !hasLabels || rows.nextRow(); hasRow; hasRow = rows.nextRow()) {
      if (fields.size() != labelCount + targets.length) {
        throw rows.createError(
            "This row has %s fields, but the first has %s."
                .formatted(fields.size(), labelCount + targets.length));
      }
      int source = hasLabels ? graph.addSource(0) : graph.includeSource(rowCount);
      for (int column = 0; column < targets.length; column++) {
        if (isNonZero(labelCount + column)) {
          graph.addEdge(source, targets[column]);
        }
      }
      rowCount++;
    }
    if (rowCount != targets.length && !graph.isBipartite()) {
      throw rows.createError(
          ("An adjacency matrix must be square, but was %s x %s. If its rows and columns are"
                  + " different nodes, set the option bipartite.")
              .formatted(rowCount, targets.length));
    }
  }

  private boolean isNonZero(int field) {
    long value = fields.parseUnsigned(field);
    if (value < 0 && !FieldType.of(fields.get(field)).isNumber()) {
      throw rows.createError(
          "The entry %s is not a number. If the matrix has labels, set the option header."
              .formatted(fields.quoteField(field)));
    }
    return value < 0 ? !FieldType.isZero(fields.get(field)) : value > 0;
  }
}
