package dev.cleat.bits;

import dev.cleat.Buffer;
import dev.cleat.BufferBacked;
import java.util.List;

/**
 * An adjacency matrix that was read from a file, with the names of its nodes.
 *
 * @param matrix has the bit in row i and column j set for each edge from node i to node j
 * @param names the name of each node, or an empty list if the file identifies nodes by number
 */
public record Graph(BitMatrix matrix, List<String> names) implements AutoCloseable, BufferBacked {
  /**
   * Creates a graph with an unmodifiable copy of {@code names}.
   *
   * @param matrix the adjacency matrix
   * @param names the name of each node, or an empty list
   */
  public Graph {
    names = List.copyOf(names);
  }

  /** {@return the buffer of the matrix} */
  @Override
  public Buffer<?> buffer() {
    return matrix.buffer();
  }

  /** Closes the matrix. */
  @Override
  public void close() {
    matrix.close();
  }
}
