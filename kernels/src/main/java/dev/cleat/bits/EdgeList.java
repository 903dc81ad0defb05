package dev.cleat.bits;

import dev.cleat.kernels.internal.io.edgelist.EdgeListOptions;
import dev.cleat.kernels.internal.io.edgelist.Endpoints;
import dev.cleat.kernels.internal.io.text.Separators;
import java.nio.charset.Charset;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Immutable options for reading a graph from delimited text. {@link #detected} infers the
 * separator, header and columns from the file, and rejects a file that has two plausible
 * interpretations. The other methods resolve such an ambiguity, and each returns a modified copy.
 *
 * <pre>{@code
 * Graph graph = BitFiles.readGraph(cl, file, EdgeList.detected().header(true).names());
 * }</pre>
 */
public final class EdgeList {
  /** How edges are arranged in rows. A layout is never inferred. */
  public enum Layout {
    /** Each row is one edge. This is the default. */
    EDGES,
    /** Each row is a source node, followed by zero or more targets. */
    ADJACENCY_LIST,
    /**
     * Row i has a nonzero number in column j for an edge from i to j. With {@link #header}, the
     * first row and the first column hold the names of the nodes.
     */
    ADJACENCY_MATRIX,
    /** The first row holds the sources and the second the targets, as in PyTorch Geometric. */
    EDGE_INDEX
  }

  private static final EdgeList DETECTED = new EdgeList(_ -> {});

  private final EdgeListOptions options = new EdgeListOptions();

  /** All assignments so far. A copy replays them on its own options. */
  private final Consumer<EdgeListOptions> assignments;

  private EdgeList(Consumer<EdgeListOptions> assignments) {
    this.assignments = assignments;
    assignments.accept(options);
  }

  /** {@return the default options, with which everything is inferred from the file} */
  public static EdgeList detected() {
    return DETECTED;
  }

  /**
   * {@return a copy that specifies whether the file has a header}
   *
   * @param hasHeader whether a row above the edges names the columns
   */
  public EdgeList header(boolean hasHeader) {
    return withAssignment(copy -> copy.hasHeader = hasHeader);
  }

  /**
   * {@return a copy with a field separator}
   *
   * @param separator the character between fields; a space means any run of spaces and tabs
   * @throws IllegalArgumentException if {@code separator} is a quote or a line terminator
   */
  public EdgeList separator(char separator) {
    Separators.checkSeparator(separator);
    return withAssignment(copy -> copy.separator = separator);
  }

  /**
   * {@return a copy that parses all nodes as names, even if they consist of digits} Nodes are
   * numbered from 0 in order of first appearance. This suits sparse numbers, such as database keys.
   */
  public EdgeList names() {
    return withAssignment(copy -> copy.hasNames = true);
  }

  /**
   * {@return a copy that parses all nodes as numbers}
   *
   * @param firstNumber the node number that becomes row and column 0
   * @throws IllegalArgumentException if {@code firstNumber} is negative
   */
  public EdgeList numbersFrom(long firstNumber) {
    if (firstNumber < 0) {
      throw new IllegalArgumentException(
          "firstNumber must be non-negative, but was " + firstNumber + ".");
    }
    return withAssignment(copy -> copy.hasNames = false)
        .withAssignment(copy -> copy.firstNodeNumber = firstNumber);
  }

  /**
   * {@return a copy that reads each edge from two columns and ignores the others} Its layout is
   * {@link Layout#EDGES}.
   *
   * @param source the 0-based index of the source column
   * @param target the 0-based index of the target column
   * @throws IllegalArgumentException if an index is negative, or if they are equal
   */
  public EdgeList columns(int source, int target) {
    if (source < 0 || target < 0 || source == target) {
      throw new IllegalArgumentException(
          "source and target must be distinct non-negative column indices, but were %s and %s."
              .formatted(source, target));
    }
    return layout(Layout.EDGES)
        .withAssignment(copy -> copy.columns = new Endpoints(source, target));
  }

  /**
   * {@return a copy with a layout}
   *
   * @param layout how edges are arranged in rows
   */
  public EdgeList layout(Layout layout) {
    Objects.requireNonNull(layout, "layout");
    return withAssignment(copy -> copy.layout = layout);
  }

  /**
   * {@return a copy that specifies whether edges are directed} By default, they are directed unless
   * the file declares otherwise.
   *
   * @param directed false if each edge sets the bits of both directions
   */
  public EdgeList directed(boolean directed) {
    return withAssignment(copy -> copy.isDirected = directed);
  }

  /**
   * {@return a copy that specifies whether the graph is bipartite} If so, the targets are numbered
   * after the sources: with n sources, target j is row and column n + j.
   *
   * @param bipartite whether sources and targets are disjoint sets of nodes
   */
  public EdgeList bipartite(boolean bipartite) {
    return withAssignment(copy -> copy.isBipartite = bipartite);
  }

  /**
   * {@return a copy that ignores the first lines of the file} A KONECT or SNAP comment among them
   * that declares the graph type, such as {@code % sym}, still applies.
   *
   * @param lineCount the number of lines to skip, including comments and blank lines
   * @throws IllegalArgumentException if {@code lineCount} is negative
   */
  public EdgeList skipLines(long lineCount) {
    if (lineCount < 0) {
      throw new IllegalArgumentException(
          "lineCount must be non-negative, but was " + lineCount + ".");
    }
    return withAssignment(copy -> copy.skippedLineCount = lineCount);
  }

  /**
   * {@return a copy with a text encoding, which also applies to Matrix Market}
   *
   * @param charset the encoding; the default is UTF-8
   */
  public EdgeList charset(Charset charset) {
    Objects.requireNonNull(charset, "charset");
    return withAssignment(copy -> copy.charset = charset);
  }

  EdgeListOptions getOptions() {
    return options;
  }

  private EdgeList withAssignment(Consumer<EdgeListOptions> assignment) {
    return new EdgeList(assignments.andThen(assignment));
  }
}
