package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.kernels.internal.tensor.graph.AffineMap;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The dimensions of a fused kernel, in the order of its {@link LoopLayout}, and its accesses. */
public final class LoopNest {
  /** An input is transposed beforehand only if the kernel reads each element this often. */
  private static final int MIN_REUSE_FOR_PACKING = 16;

  private final LoopLayout layout;
  private final long[] extents;
  private final List<Access> accesses;
  private final boolean isTransposing;

  LoopNest(LoopLayout layout, long[] extents, List<Access> accesses, boolean isTransposing) {
    this.layout = layout;
    this.extents = extents;
    this.accesses = accesses;
    this.isTransposing = isTransposing;
  }

  /**
   * Redirects an input that an inner loop rereads with a stride between its lanes to a copy in
   * which they are adjacent, as a matrix product packs an operand.
   *
   * @return the copies, which must be evaluated before the kernel runs
   */
  public List<Node> packInputs(List<Instruction> instructions) {
    if (layout.innerCount() == 0) {
      return List.of();
    }
    int lane = layout.getLaneDimension();
    long iterationCount = Shapes.getSize(Arrays.copyOf(extents, layout.getInnerDimension(1)));
    List<Node> copies = new ArrayList<>();
    for (Instruction instruction : instructions) {
      if (instruction instanceof Instruction.Load load) {
        Access access = accesses.get(load.access());
        Node source = access.getSource();
        if (source != null
            && Math.abs(access.getStride(lane)) > 1
            && access.getFootprint(extents) <= iterationCount / MIN_REUSE_FOR_PACKING) {
          long[] strides = new long[extents.length];
          copies.add(createPackedCopy(access, source, strides));
          accesses.set(load.access(), new Access(Access.Kind.INPUT, copies.getLast(), 0, strides));
        }
      }
    }
    return List.copyOf(copies);
  }

  LoopLayout getLayout() {
    return layout;
  }

  List<Access> getAccesses() {
    return accesses;
  }

  long getExtent(int dimension) {
    return extents[dimension];
  }

  /** Returns the product of the extents from {@code first} up to, but excluding, {@code end}. */
  long multiplyExtents(int first, int end) {
    long product = 1;
    for (int dimension = first; dimension < end; dimension++) {
      product *= extents[dimension];
    }
    return product;
  }

  /** Whether an input is contiguous across the rows, and not across the lanes. */
  boolean isTransposing() {
    return isTransposing;
  }

  @Override
  public String toString() {
    return Shapes.format(extents);
  }

  /** Returns the copy, and stores its stride for each dimension in {@code packedStrides}. */
  private Node createPackedCopy(Access access, Node source, long[] packedStrides) {
    int lane = layout.getLaneDimension();
    int[] dimensions =
        IntStream.concat(
                IntStream.range(0, extents.length)
                    .filter(dimension -> dimension != lane && access.getStride(dimension) != 0),
                IntStream.of(lane))
            .toArray();
    long[] shape = IntStream.of(dimensions).mapToLong(dimension -> extents[dimension]).toArray();
    long[] rowMajorStrides = Shapes.getRowMajorStrides(shape);
    for (int i = 0; i < dimensions.length; i++) {
      packedStrides[dimensions[i]] = rowMajorStrides[i];
    }
    long[] sourceStrides = IntStream.of(dimensions).mapToLong(access::getStride).toArray();
    AffineMap map = AffineMap.createFlat(source.getShape(), access.getOffset(), sourceStrides);
    return new Node(
        source.getContext(), source.getType(), shape, new Operation.View(source, map, true));
  }
}
