package dev.cleat.kernels.internal.tensor.graph;

import dev.cleat.Buffer;
import dev.cleat.internal.ir.Expression;
import java.util.List;
import java.util.function.Function;

/** How the elements of a {@link Node} are obtained. */
public sealed interface Operation {
  /** Returns the nodes whose elements the operation reads. */
  default List<Node> inputs() {
    return List.of();
  }

  /** Row-major elements in a buffer that is never written. */
  record Stored(Buffer<?> buffer) implements Operation {}

  /** One value, which kernels take as an argument. */
  record Scalar(Expression.Constant value) implements Operation {}

  /** The longs from 0 up, on one axis. */
  record Iota() implements Operation {}

  /** A function of inputs that have the node's shape, or are {@link Scalar}s. */
  record Elementwise(ElementFunction function, List<Node> inputs) implements Operation {}

  /** A user's function, of inputs as for {@link Elementwise}. */
  record UserStep(UserFunction function, List<Node> inputs) implements Operation {}

  /**
   * The elements of {@code input} at the indices that {@code map} gives.
   *
   * @param mergesAxes whether the map is valid only for a {@linkplain Node#isFlat flat} input
   */
  record View(Node input, AffineMap map, boolean mergesAxes) implements Operation {
    @Override
    public List<Node> inputs() {
      return List.of(input);
    }
  }

  /**
   * For each element, the element of {@code source} that {@code map} gives, advanced along {@code
   * axis} by the corresponding element of {@code indices}. Those are longs, in bounds once the axis
   * size is added to the negative ones.
   */
  record Gather(Node source, AffineMap map, int axis, Node indices) implements Operation {
    @Override
    public List<Node> inputs() {
      return List.of(source, indices);
    }
  }

  /** A reduction that removes the ascending {@code axes}, which hold several elements in all. */
  record Reduce(ReduceOperator operator, Node input, List<Integer> axes) implements Operation {
    @Override
    public List<Node> inputs() {
      return List.of(input);
    }
  }

  /** The non-empty inputs, one after another along {@code axis}. */
  record Concat(int axis, List<Node> inputs) implements Operation {}

  /** An operation that is not fused, and returns a new row-major buffer. */
  record Opaque(String name, List<Node> inputs, Function<List<StridedBuffer>, Buffer<?>> function)
      implements Operation {}
}
