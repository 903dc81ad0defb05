package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.Context;
import dev.cleat.kernels.internal.io.matrix.MatrixUploader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Collects edges on the heap until the node count is known, and then uploads them as a matrix. */
final class GraphBuilder {
  private static final int EDGES_PER_BLOCK = 1 << 14;

  private final Context context;
  private final EdgeListRows rows;
  private final NodeParser sourceParser;
  private final NodeParser targetParser;
  private final boolean isBipartite;
  private final boolean isUndirected;

  /** The (source, target) pairs, in fixed-size blocks so that growth copies nothing. */
  private final List<int[]> edgeBlocks = new ArrayList<>();

  private int[] currentBlock = {};
  private long edgeCount;
  private long sourceCount;
  private long targetCount;

  GraphBuilder(
      Context context,
      EdgeListRows rows,
      EdgeListOptions options,
      EdgeListComments comments,
      boolean sampleHasNames) {
    this.context = context;
    this.rows = rows;
    this.isBipartite = Boolean.TRUE.equals(options.isBipartite);
    this.isUndirected = options.isDirected != null ? !options.isDirected : comments.isUndirected();
    this.sourceParser = new NodeParser(rows, options, sampleHasNames);
    this.targetParser = isBipartite ? new NodeParser(rows, options, sampleHasNames) : sourceParser;
  }

  boolean isBipartite() {
    return isBipartite;
  }

  boolean hasNames() {
    return sourceParser.hasNames();
  }

  /** Adds the source node in this field of the current row, and returns its index. */
  int addSource(int field) {
    return includeSource(sourceParser.parseNode(field));
  }

  /** Adds the target node in this field of the current row, and returns its index. */
  int addTarget(int field) {
    return includeTarget(targetParser.parseNode(field));
  }

  /** Extends the source nodes to include {@code index}, and returns it. */
  int includeSource(long index) {
    if (index >= sourceCount) {
      sourceCount = index + 1;
      checkCapacity(index);
    }
    return (int) index;
  }

  /** Extends the target nodes to include {@code index}, and returns it. */
  int includeTarget(long index) {
    if (index >= targetCount) {
      targetCount = index + 1;
      checkCapacity(index);
    }
    return (int) index;
  }

  void addEdge(int source, int target) {
    int offset = 2 * (int) (edgeCount++ % EDGES_PER_BLOCK);
    if (offset == 0) {
      currentBlock = new int[2 * EDGES_PER_BLOCK];
      edgeBlocks.add(currentBlock);
    }
    currentBlock[offset] = source;
    currentBlock[offset + 1] = target;
  }

  long getEdgeCount() {
    return edgeCount;
  }

  int getSource(long edgeIndex) {
    return edgeBlocks
        .get((int) (edgeIndex / EDGES_PER_BLOCK))[2 * (int) (edgeIndex % EDGES_PER_BLOCK)];
  }

  int getTarget(long edgeIndex) {
    return edgeBlocks
        .get((int) (edgeIndex / EDGES_PER_BLOCK))[2 * (int) (edgeIndex % EDGES_PER_BLOCK) + 1];
  }

  List<String> getNames() {
    return isBipartite
        ? Stream.concat(sourceParser.getNames().stream(), targetParser.getNames().stream()).toList()
        : sourceParser.getNames();
  }

  LoadedGraph buildGraph() {
    MatrixUploader uploader =
        new MatrixUploader(context, countNodes(), countNodes(), rows::createError);
    long targetOffset = isBipartite ? sourceCount : 0;
    for (long edgeIndex = 0; edgeIndex < edgeCount; edgeIndex++) {
      uploader.setBit(getSource(edgeIndex), targetOffset + getTarget(edgeIndex));
      if (isUndirected) {
        uploader.setBit(targetOffset + getTarget(edgeIndex), getSource(edgeIndex));
      }
    }
    return new LoadedGraph(uploader.finishUpload(), getNames());
  }

  private long countNodes() {
    return isBipartite ? sourceCount + targetCount : Math.max(sourceCount, targetCount);
  }

  private void checkCapacity(long index) {
    long nodeCount = Math.max(index + 1, countNodes());
    if (!MatrixUploader.fitsOnDevice(context, nodeCount, nodeCount)) {
      throw rows.createError(
          MatrixUploader.formatTooLargeMessage(context, nodeCount, nodeCount)
              + (hasNames() ? "" : " If most numbers are unused, set the option names."));
    }
  }
}
