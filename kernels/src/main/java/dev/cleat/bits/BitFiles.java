package dev.cleat.bits;

import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.kernels.internal.io.MatrixFileReader;
import dev.cleat.kernels.internal.io.MatrixFileWriter;
import dev.cleat.kernels.internal.io.edgelist.LoadedGraph;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;

/**
 * Reads and writes bit matrices as Matrix Market files, edge lists and 1-bit PNG images. A file
 * that is read may be gzipped.
 *
 * <ul>
 *   <li>A Matrix Market file may have any format, field and symmetry. Each nonzero entry is a set
 *       bit. Indices are 1-based in the file and 0-based in the matrix.
 *   <li>An edge list has two nodes on each line, as numbers or names, and yields a square matrix.
 *       See {@link EdgeList}.
 *   <li>In a PNG, each black pixel is a set bit.
 * </ul>
 *
 * <p>Text is UTF-8 unless {@link EdgeList#charset} is set. Long reads and writes report their
 * {@link Progress}, and throw {@link CancellationException} if the thread is interrupted.
 */
public final class BitFiles {
  private BitFiles() {}

  /**
   * Reads a matrix, and detects the format from the file's content.
   *
   * @param context the context in which to allocate the matrix
   * @param file the file to read
   * @return a new matrix
   * @throws IllegalArgumentException if the file is malformed or ambiguous, or if its matrix is too
   *     large for the device; the message gives the line and the reason
   * @throws UncheckedIOException if the file cannot be read
   */
  public static BitMatrix read(Context context, Path file) {
    return readGraph(context, file).matrix();
  }

  /**
   * Reads a matrix as {@link #read} does, together with the node names of an edge list.
   *
   * @param context the context in which to allocate the matrix
   * @param file the file to read
   * @return a new matrix and its node names
   * @throws IllegalArgumentException if the file is malformed, ambiguous or too large
   * @throws UncheckedIOException if the file cannot be read
   */
  public static Graph readGraph(Context context, Path file) {
    return readGraph(context, file, EdgeList.detected());
  }

  /**
   * Reads a matrix and its node names, with explicit options for an edge list.
   *
   * @param context the context in which to allocate the matrix
   * @param file the file to read
   * @param options how to parse the file if it is an edge list
   * @return a new matrix and its node names
   * @throws IllegalArgumentException if the file is malformed, ambiguous or too large
   * @throws UncheckedIOException if the file cannot be read
   */
  public static Graph readGraph(Context context, Path file, EdgeList options) {
    try (Scope scope = context.scope()) {
      LoadedGraph graph = MatrixFileReader.readGraph(context, file, options.getOptions());
      return scope.keep(new Graph(BitMatrix.wrap(graph.matrix()), graph.nodeNames()));
    }
  }

  /**
   * Writes a matrix in the format of the file's extension. If writing fails, an existing file is
   * left unchanged.
   *
   * @param matrix the matrix to write
   * @param file the file to create or replace, whose extension is {@code .mtx}, {@code .mtx.gz} or
   *     {@code .png}
   * @throws IllegalArgumentException if {@code file} has another extension, or if it is a PNG and
   *     {@code matrix} has no rows or no columns
   * @throws UncheckedIOException if the file cannot be written
   */
  public static void write(BitMatrix matrix, Path file) {
    MatrixFileWriter.writeMatrix(matrix.unwrap(), file);
  }
}
