package dev.cleat.kernels.internal.tensor.operation;

import static dev.cleat.kernels.internal.tensor.operation.Elementwise.applyOperator;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.types.Values;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.random.RandomNumbers;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.builder.Views;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Creates constant, evenly spaced, triangular and random tensors. Only the last take memory. */
public final class Creation {
  private Creation() {}

  public static Node createFull(Context context, Type<?> type, Object value, long[] shape) {
    return Views.broadcast(Scalars.createNode(context, type, value), shape);
  }

  /** Returns {@code start + i * step} for each i that gives a value before {@code stop}. */
  public static Node createRange(
      Context context, Type<?> type, Number start, Number stop, Number step) {
    checkNumeric(type);
    if (step.doubleValue() == 0) {
      throw new IllegalArgumentException("step must not be 0, but was " + step + ".");
    }
    boolean isExact = Stream.of(start, stop, step).allMatch(Values::isInteger);
    if (!isExact && ElementTypes.isInteger(type)) {
      throw new IllegalArgumentException(
          "start, stop and step must be integers for type %s, but were %s, %s and %s."
              .formatted(type, start, stop, step));
    }
    return Nodes.convert(
        isExact
            ? createIntegerRange(context, type, start, stop, step)
            : createRealRange(
                context, type, start.doubleValue(), stop.doubleValue(), step.doubleValue()),
        type);
  }

  /** Returns {@code count} evenly spaced numbers, of which the last is exactly {@code stop}. */
  public static Node createLinearSpace(
      Context context, Type<?> type, double start, double stop, long count) {
    if (!ElementTypes.isFloatingPoint(type) || count < 0) {
      throw new IllegalArgumentException(
          "dtype must be a floating-point type and count non-negative, but were %s and %s."
              .formatted(type, count));
    }
    long intervalCount = Math.max(1, count - 1);
    Node indices = Nodes.createRange(context, count);
    Node values = scaleIndices(indices, type, start, (stop - start) / (double) intervalCount);
    Node isLast = applyOperator(Operator.EQUAL, indices, intervalCount);
    return Nodes.convert(Elementwise.selectWhere(isLast, stop, values), type);
  }

  /** Returns a matrix with ones on the diagonal that is {@code offset} above the main one. */
  public static Node createIdentity(
      Context context, Type<?> type, long rowCount, long columnCount, long offset) {
    ElementTypes.checkScalar(type, "A tensor");
    return Nodes.convert(
        applyOperator(
            Operator.EQUAL, createDiagonalOffsets(context, rowCount, columnCount), offset),
        type);
  }

  /** Zeroes the elements whose diagonal's offset fails {@code comparison} with {@code offset}. */
  public static Node keepTriangle(Node matrices, Operator comparison, long offset) {
    Products.checkMinRank(matrices, 2, "A triangle");
    int rank = matrices.getRank();
    Node offsets =
        createDiagonalOffsets(
            matrices.getContext(), matrices.getAxisSize(rank - 2), matrices.getAxisSize(rank - 1));
    return Elementwise.selectWhere(applyOperator(comparison, offsets, offset), matrices, false);
  }

  public static Node generateUniform(Context context, Type<?> type, long seed, long[] shape) {
    return createRandom(
        context, type, shape, size -> RandomNumbers.generateUniform(context, type, size, seed));
  }

  public static Node generateNormal(Context context, Type<?> type, long seed, long[] shape) {
    return createRandom(
        context, type, shape, size -> RandomNumbers.generateNormal(context, type, size, seed));
  }

  /**
   * Returns a view of each vector that varies along its own axis, in a grid of all their lengths.
   */
  public static List<Node> createMeshGrid(List<Node> vectors) {
    long[] shape = vectors.stream().mapToLong(Node::getSize).toArray();
    List<Node> grids = new ArrayList<>();
    for (int axis = 0; axis < shape.length; axis++) {
      Node vector = vectors.get(axis);
      if (vector.getRank() != 1) {
        throw new IllegalArgumentException(
            "Each tensor of a grid must have rank 1, but one had shape %s."
                .formatted(Shapes.format(vector.getShape())));
      }
      Node aligned = Manipulation.expandAxes(vector, AxisIndices.listOtherAxes(shape.length, axis));
      grids.add(Views.broadcast(aligned, shape));
    }
    return grids;
  }

  private static Node createRandom(
      Context context, Type<?> type, long[] shape, LongFunction<Buffer<?>> generator) {
    ElementTypes.checkScalar(type, "A tensor");
    long size = Shapes.getSize(shape);
    return Nodes.fromBuffer(context.unscoped(() -> generator.apply(size)), shape);
  }

  /** Computes in wrapping longs, which is exact for each value that a 64-bit type can hold. */
  private static Node createIntegerRange(
      Context context, Type<?> type, Number start, Number stop, Number step) {
    BigInteger first = new BigInteger(start.toString());
    BigInteger stride = new BigInteger(step.toString());
    BigInteger distance = new BigInteger(stop.toString()).subtract(first);
    BigInteger lastIndex =
        distance.signum() == stride.signum()
            ? distance.abs().subtract(BigInteger.ONE).divide(stride.abs())
            : BigInteger.valueOf(-1);
    long count = checkCount(lastIndex.doubleValue(), lastIndex.longValue() + 1);
    Type<?> checkedType = ElementTypes.isInteger(type) ? type : Type.LONG;
    BigInteger last = first.add(lastIndex.multiply(stride));
    if (count > 0
        && !(Scalars.fitsType(checkedType, first) && Scalars.fitsType(checkedType, last))) {
      throw new IllegalArgumentException(
          "The range must fit type %s, but was %s to %s.".formatted(checkedType, first, last));
    }
    Node offsets =
        applyOperator(Operator.MULTIPLY, Nodes.createRange(context, count), stride.longValue());
    return applyOperator(Operator.ADD, offsets, first.longValue());
  }

  private static Node createRealRange(
      Context context, Type<?> type, double start, double stop, double step) {
    double count = Math.max(0, Math.ceil((stop - start) / step));
    return scaleIndices(
        Nodes.createRange(context, checkCount(count, (long) count)), type, start, step);
  }

  private static long checkCount(double estimate, long count) {
    if (!(estimate < 0x1p63)) {
      throw new IllegalArgumentException(
          "The length of a range must fit a long, but was " + estimate + ".");
    }
    return count;
  }

  /** Computes in doubles where the device has them, so that each value is rounded only once. */
  private static Node scaleIndices(Node indices, Type<?> type, double start, double step) {
    Type<?> realType = TypePromotion.getDefaultRealType(indices.getContext());
    Node positions = Nodes.convert(indices, TypePromotion.promoteTypes(type, realType));
    return applyOperator(Operator.ADD, applyOperator(Operator.MULTIPLY, positions, step), start);
  }

  /** Returns the matrix of {@code column - row}. */
  private static Node createDiagonalOffsets(Context context, long rowCount, long columnCount) {
    Node rows = Views.reshape(Nodes.createRange(context, rowCount), rowCount, 1);
    return applyOperator(Operator.SUBTRACT, Nodes.createRange(context, columnCount), rows);
  }

  private static void checkNumeric(Type<?> type) {
    if (!ElementTypes.isInteger(type) && !ElementTypes.isFloatingPoint(type)) {
      throw new IllegalArgumentException(
          "dtype must be an integer or floating-point type, but was " + type + ".");
    }
  }
}
