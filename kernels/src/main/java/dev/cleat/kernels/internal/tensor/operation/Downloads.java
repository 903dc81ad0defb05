package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.format.TensorFormatter;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Evaluates nodes, and copies their elements to the host. */
public final class Downloads {
  private Downloads() {}

  /** Returns the elements in row-major order. It throws if one does not fit {@code target}. */
  public static <A> A readArray(Node node, Type<A> target) {
    ElementTypes.checkScalar(target, "An array");
    Type<?> source = node.getType();
    if (source.arrayClass() == target.arrayClass()) {
      return target.arrayClass().cast(Evaluator.evaluate(node).read());
    }
    if (ElementTypes.isBool(target) || isWideningOnDevice(node, target)) {
      try (Buffer<?> converted = Evaluator.evaluateToNewBuffer(Nodes.convert(node, target))) {
        return target.arrayClass().cast(converted.read());
      }
    }
    if (ElementTypes.isBool(source)) {
      return readArray(Nodes.convert(node, Type.CHAR), target);
    }
    // The array of an unsigned type holds only the bits, so its elements are read boxed.
    Buffer<?> buffer = Evaluator.evaluate(node);
    return target.toArray(ElementTypes.isSigned(source) ? buffer.read() : buffer);
  }

  /** Returns nested arrays of {@code arrayClass}, which has one dimension for each axis. */
  public static <T> T readNestedArray(Node node, Class<T> arrayClass) {
    Class<?> rowClass = arrayClass;
    for (int axis = 1; axis < node.getRank() && rowClass.isArray(); axis++) {
      rowClass = rowClass.getComponentType();
    }
    Type<?> type = node.getRank() == 0 ? null : Uploads.findArrayType(rowClass);
    if (type == null) {
      throw new IllegalArgumentException(
          "arrayClass must be a primitive array with a dimension for each axis of shape %s, but was %s."
              .formatted(Shapes.format(node.getShape()), arrayClass.getSimpleName()));
    }
    Object elements = readArray(node, type);
    Object nested = Array.newInstance(rowClass.getComponentType(), getIntShape(node));
    copyRows(elements, 0, nested);
    return arrayClass.cast(nested);
  }

  /** Returns nested lists of boxed elements. */
  public static List<Object> readNestedList(Node node) {
    Products.checkMinRank(node, 1, "A list");
    int[] shape = getIntShape(node);
    List<Object> items = List.of(Evaluator.evaluate(node).toArray());
    for (int axis = shape.length - 1; axis > 0; axis--) {
      int listCount = Math.toIntExact(Shapes.getSize(Arrays.copyOf(node.getShape(), axis)));
      List<Object> lists = new ArrayList<>(listCount);
      for (int i = 0; i < listCount; i++) {
        lists.add(items.subList(i * shape[axis], (i + 1) * shape[axis]));
      }
      items = Collections.unmodifiableList(lists);
    }
    return items;
  }

  /** Returns the only element, boxed. */
  public static Object readItem(Node node) {
    if (node.getSize() != 1) {
      throw new IllegalStateException(
          "The tensor must have one element, but had shape "
              + Shapes.format(node.getShape())
              + ".");
    }
    return Evaluator.evaluate(node).get(0);
  }

  /** Returns the only element, where a bool is 0 or 1. */
  public static Number readNumber(Node node) {
    Object item = readItem(node);
    return item instanceof Boolean flag ? Integer.valueOf(flag ? 1 : 0) : (Number) item;
  }

  /** Returns NumPy's text form. It downloads only the elements that it shows. */
  public static String formatNode(Node node) {
    long[] shape = node.getShape();
    if (node.getContext().isClosed()) {
      return TensorFormatter.formatPlaceholder(node.getType(), shape, "closed");
    }
    long[] positions = TensorFormatter.listShownPositions(shape);
    List<Object> elements =
        positions.length == 0 ? List.of() : Evaluator.readElements(node, positions);
    return TensorFormatter.formatTensor(node.getType(), shape, elements);
  }

  private static boolean isWideningOnDevice(Node node, Type<?> target) {
    Type<?> source = node.getType();
    if (target.equals(Type.DOUBLE)) {
      return Fp64.isSupported(node.getContext().device());
    }
    return !source.equals(Type.ULONG)
        && !target.equals(Type.ULONG)
        && !target.equals(Type.HALF)
        && TypePromotion.promoteTypes(source, target).equals(target);
  }

  private static int[] getIntShape(Node node) {
    if (Arrays.stream(node.getShape()).anyMatch(size -> size > Integer.MAX_VALUE)) {
      throw new IllegalStateException(
          "Shape " + Shapes.format(node.getShape()) + " is too large for Java arrays and lists.");
    }
    return Arrays.stream(node.getShape()).mapToInt(size -> (int) size).toArray();
  }

  /**
   * Fills {@code nested} from {@code start} on, and returns the position after its last element.
   */
  private static int copyRows(Object elements, int start, Object nested) {
    if (!(nested instanceof Object[] items)) {
      System.arraycopy(elements, start, nested, 0, Array.getLength(nested));
      return start + Array.getLength(nested);
    }
    int position = start;
    for (Object item : items) {
      position = copyRows(elements, position, item);
    }
    return position;
  }
}
