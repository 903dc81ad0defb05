package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.kernels.internal.io.npy.NpyFiles;
import dev.cleat.kernels.internal.io.npy.NpyHeader;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.builder.Views;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Converts between nodes and .npy files. Column-major order is a view with reversed axes. */
public final class TensorFiles {
  private TensorFiles() {}

  /** Returns the array in {@code file}. */
  public static Node readNpy(Context context, Path file) {
    NpyFiles.Content content = context.unscoped(() -> NpyFiles.read(context, file));
    NpyHeader header = content.header();
    List<Long> storedShape = header.isColumnMajor() ? header.shape().reversed() : header.shape();
    Node stored =
        Nodes.fromBuffer(
            content.elements(), storedShape.stream().mapToLong(Long::longValue).toArray());
    return header.isColumnMajor() ? reverseAxes(stored) : stored;
  }

  /** Creates or replaces {@code file}. */
  public static void writeNpy(Node node, Path file, boolean isColumnMajor, ByteOrder byteOrder) {
    List<Long> shape = Arrays.stream(node.getShape()).boxed().toList();
    NpyHeader header = new NpyHeader(node.getType(), shape, isColumnMajor, byteOrder);
    try (Buffer<?> elements =
        Evaluator.evaluateToNewBuffer(isColumnMajor ? reverseAxes(node) : node)) {
      NpyFiles.write(new NpyFiles.Content(header, elements), file);
    }
  }

  private static Node reverseAxes(Node node) {
    int rank = node.getRank();
    return Views.permute(node, IntStream.range(0, rank).map(axis -> rank - 1 - axis).toArray());
  }
}
