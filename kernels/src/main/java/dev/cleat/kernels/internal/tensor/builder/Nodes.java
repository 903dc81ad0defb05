package dev.cleat.kernels.internal.tensor.builder;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.internal.ir.Expression;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.graph.AffineMap;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.graph.StridedBuffer;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import dev.cleat.kernels.internal.tensor.schedule.GraphLimiter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Creates leaves, elementwise steps, concatenations, gathers and opaque operations. */
public final class Nodes {
  private Nodes() {}

  /** Returns a leaf over a buffer that is never written or closed afterwards. */
  public static Node fromBuffer(Buffer<?> buffer, long... shape) {
    if (Shapes.getSize(shape) != buffer.length()) {
      throw new IllegalArgumentException(
          "The shape %s has %s elements, but the buffer has %s."
              .formatted(Shapes.format(shape), Shapes.getSize(shape), buffer.length()));
    }
    Context context = buffer.context();
    Buffer<?> aligned =
        BufferOperands.isAligned(buffer)
            ? buffer
            : context.unscoped(() -> BufferOperands.getAlignedPlacement(buffer).slice());
    return new Node(context, buffer.type(), shape, new Operation.Stored(aligned));
  }

  /** Returns a node of rank 0. {@code value} has the compute type of {@code type}. */
  public static Node createScalar(Context context, Type<?> type, Expression.Constant value) {
    return createNode(context, type, new long[0], new Operation.Scalar(value));
  }

  /** Returns the longs from 0 to {@code length - 1}, which take no memory. */
  public static Node createRange(Context context, long length) {
    return createNode(context, Type.LONG, new long[] {length}, new Operation.Iota());
  }

  /** Applies a function to the elements of the broadcast inputs. */
  public static Node apply(ElementFunction function, Type<?> resultType, Node... inputs) {
    long[] shape = getBroadcastShape(inputs);
    Node[] operands = new Node[inputs.length];
    for (int i = 0; i < inputs.length; i++) {
      boolean isScalar = inputs[i].getOperation() instanceof Operation.Scalar;
      operands[i] = isScalar ? inputs[i] : Views.broadcast(inputs[i], shape);
    }
    Operation operation = new Operation.Elementwise(function, List.of(operands));
    return createNode(inputs[0].getContext(), resultType, shape, operation);
  }

  /** Converts the elements. Integers wrap, and floating-point values saturate. */
  public static Node convert(Node input, Type<?> type) {
    if (input.getType().equals(type)) {
      return input;
    }
    return apply(
        ElementFunction.createConversion(ElementFunction.getComputeType(input.getType()), type),
        type,
        input);
  }

  /** Applies a user's function to the elements of the broadcast inputs. */
  public static Node applyUserFunction(Fn function, Node... inputs) {
    long[] shape = getBroadcastShape(inputs);
    return UserFunctions.apply(
        function, Arrays.stream(inputs).map(input -> Views.broadcast(input, shape)).toList());
  }

  /** Joins inputs of one type, whose shapes may differ only along {@code axis}. */
  public static Node concat(int axis, List<Node> inputs) {
    Node first = inputs.getFirst();
    long[] shape = first.getShape();
    long totalSize = 0;
    for (Node input : inputs) {
      checkSameContext(first, input);
      shape[axis] = input.getRank() == shape.length ? input.getAxisSize(axis) : 0;
      if (!input.hasShape(shape) || !input.getType().equals(first.getType())) {
        throw new IllegalArgumentException(
            "Cannot concatenate %s %s and %s %s along axis %s: the types and the other axes must be equal."
                .formatted(
                    first.getType(),
                    Shapes.format(first.getShape()),
                    input.getType(),
                    Shapes.format(input.getShape()),
                    axis));
      }
      totalSize = Math.addExact(totalSize, shape[axis]);
    }
    shape[axis] = totalSize;
    List<Node> parts = inputs.stream().filter(input -> input.getSize() > 0).toList();
    return parts.size() == 1
        ? parts.getFirst()
        : createNode(first.getContext(), first.getType(), shape, new Operation.Concat(axis, parts));
  }

  /** Replaces an axis with the axes of {@code indices}. A negative index counts from the end. */
  public static Node take(Node source, int axis, Node indices) {
    int indexRank = indices.getRank();
    long[] shape = new long[source.getRank() + indexRank - 1];
    long[][] coefficients = new long[source.getRank()][shape.length];
    System.arraycopy(indices.getShape(), 0, shape, axis, indexRank);
    for (int sourceAxis = 0; sourceAxis < source.getRank(); sourceAxis++) {
      if (sourceAxis != axis) {
        int resultAxis = sourceAxis < axis ? sourceAxis : sourceAxis + indexRank - 1;
        shape[resultAxis] = source.getAxisSize(sourceAxis);
        coefficients[sourceAxis][resultAxis] = shape[resultAxis] > 1 ? 1 : 0;
      }
    }
    long[] indexShape = Arrays.copyOf(indices.getShape(), shape.length - axis);
    Arrays.fill(indexShape, indexRank, indexShape.length, 1);
    checkIndices(source, axis, indices);
    return createGather(source, axis, Views.reshape(indices, indexShape), shape, coefficients);
  }

  /** Selects, along an axis, the elements that {@code indices} of the same rank give. */
  public static Node takeAlongAxis(Node source, int axis, Node indices) {
    int rank = source.getRank();
    long[] shape = source.getShape();
    long[][] coefficients = new long[rank][rank];
    for (int i = 0; i < rank; i++) {
      long indexSize = indices.getRank() == rank ? indices.getAxisSize(i) : -1;
      if (indexSize < 0
          || (i != axis && indexSize != shape[i] && indexSize != 1 && shape[i] != 1)) {
        throw new IllegalArgumentException(
            "indices must have the rank of the shape %s, and broadcast with it on all axes but %s, but had the shape %s."
                .formatted(
                    Shapes.format(source.getShape()), axis, Shapes.format(indices.getShape())));
      }
      coefficients[i][i] = i != axis && shape[i] > 1 ? 1 : 0;
      shape[i] = i == axis || shape[i] == 1 ? indexSize : shape[i];
    }
    checkIndices(source, axis, indices);
    return createGather(source, axis, indices, shape, coefficients);
  }

  /**
   * Returns a lazy operation that is not fused.
   *
   * @param operation returns a new row-major buffer. It runs in a scope that closes its other
   *     buffers, and does not run for an empty result.
   */
  public static Node createOpaque(
      Context context,
      String name,
      Type<?> type,
      long[] shape,
      List<Node> inputs,
      Function<List<StridedBuffer>, Buffer<?>> operation) {
    inputs.forEach(input -> checkSameContext(inputs.getFirst(), input));
    return createNode(
        context, type, shape, new Operation.Opaque(name, List.copyOf(inputs), operation));
  }

  /** Creates a node, and evaluates parts of the graph below it if that has grown too large. */
  static Node createNode(Context context, Type<?> type, long[] shape, Operation operation) {
    if (type.equals(Type.DOUBLE)) {
      Fp64.checkType(context.device(), type, "Use a float tensor instead.");
    }
    Node node = new Node(context, type, shape, operation);
    if (node.getSize() == 0) {
      node.setBuffer(context.cached(List.of(Nodes.class, type), () -> context.buffer(type, 0)));
    } else {
      GraphLimiter.limitPendingWork(node);
    }
    return node;
  }

  private static Node createGather(
      Node source, int axis, Node indices, long[] shape, long[][] coefficients) {
    AffineMap map = new AffineMap(new long[source.getRank()], coefficients);
    Node expandedIndices = Views.broadcast(convert(indices, Type.LONG), shape);
    return createNode(
        source.getContext(),
        source.getType(),
        shape,
        new Operation.Gather(source, map, axis, expandedIndices));
  }

  /** Checks the indices now, since a lazy check would be skipped by a later slice. */
  private static void checkIndices(Node source, int axis, Node indices) {
    checkSameContext(source, indices);
    ElementTypes.checkInteger(indices.getType(), "indices");
    if (indices.getSize() == 0) {
      return;
    }
    Evaluator.evaluateStrided(indices);
    int[] allAxes = IntStream.range(0, indices.getRank()).toArray();
    List<Node> extrema = new ArrayList<>();
    extrema.add(convert(Reductions.min(indices, allAxes, false), Type.LONG));
    extrema.add(convert(Reductions.max(indices, allAxes, false), Type.LONG));
    long size = source.getAxisSize(axis);
    boolean isUnsigned = indices.getType().equals(Type.ULONG);
    Evaluator.evaluateAll(extrema);
    for (Node extremum : extrema) {
      long index = ((long[]) extremum.getBuffer().read())[0];
      if (index >= size || index < (isUnsigned ? 0 : -size)) {
        throw new IndexOutOfBoundsException(
            "Index %s is out of bounds for axis %s of the shape %s."
                .formatted(
                    isUnsigned ? Long.toUnsignedString(index) : Long.toString(index),
                    axis,
                    Shapes.format(source.getShape())));
      }
    }
  }

  private static long[] getBroadcastShape(Node... inputs) {
    long[] shape = inputs[0].getShape();
    for (int i = 1; i < inputs.length; i++) {
      checkSameContext(inputs[0], inputs[i]);
      if (inputs[i].getRank() > 0 && !inputs[i].hasShape(shape)) {
        shape = Shapes.broadcast(shape, inputs[i].getShape());
      }
    }
    return shape;
  }

  private static void checkSameContext(Node first, Node second) {
    if (!first.getContext().equals(second.getContext())) {
      throw new IllegalArgumentException(
          "The tensors must belong to one context, but belonged to %s and %s. Copy one through the host."
              .formatted(first.getContext(), second.getContext()));
    }
  }
}
