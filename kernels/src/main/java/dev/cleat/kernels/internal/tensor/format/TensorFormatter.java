package dev.cleat.kernels.internal.tensor.format;

import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Lays out a tensor as NumPy's {@code repr} does, with the middle of each long axis elided. */
public final class TensorFormatter {
  /** The number of indices that are shown at each end of an elided axis. */
  private static final int EDGE_LENGTH = 3;

  /** A tensor with more elements has its long axes elided. */
  private static final long MAX_FULL_SIZE = 1000;

  /** Many short axes can leave more elements than this. None is shown then. */
  private static final long MAX_SHOWN_SIZE = 10_000;

  private static final int LINE_WIDTH = 75;
  private static final String PREFIX = "tensor(";
  private static final String ELLIPSIS = "...";

  private final long[] shape;
  private final long[] shownShape;
  private final Iterator<String> elementTexts;
  private final StringBuilder text = new StringBuilder(PREFIX);

  private TensorFormatter(long[] shape, List<String> elementTexts) {
    this.shape = shape;
    this.shownShape = computeShownShape(shape);
    this.elementTexts = elementTexts.iterator();
  }

  /** Returns the row-major positions of the elements that are shown, in ascending order. */
  public static long[] listShownPositions(long[] shape) {
    long[] shownShape = computeShownShape(shape);
    long[] positions = new long[(int) Shapes.getSize(shownShape)];
    long[] strides = Shapes.getRowMajorStrides(shape);
    for (int i = 0; i < positions.length; i++) {
      long rest = i;
      for (int axis = shape.length - 1; axis >= 0; axis--) {
        long index = rest % shownShape[axis];
        long elidedCount = index < EDGE_LENGTH ? 0 : shape[axis] - shownShape[axis];
        positions[i] += (index + elidedCount) * strides[axis];
        rest /= shownShape[axis];
      }
    }
    return positions;
  }

  /** Returns the number of shown indices on each axis. If they are fewer, half are at each end. */
  private static long[] computeShownShape(long[] shape) {
    if (Shapes.getSize(shape) <= MAX_FULL_SIZE) {
      return shape;
    }
    long[] shown = Arrays.stream(shape).map(length -> Math.min(length, 2L * EDGE_LENGTH)).toArray();
    return Shapes.getSize(shown) <= MAX_SHOWN_SIZE ? shown : new long[shape.length];
  }

  /**
   * Formats a tensor.
   *
   * @param shownElements the boxed elements at {@link #listShownPositions}
   */
  public static String formatTensor(Type<?> type, long[] shape, List<?> shownElements) {
    if (shownElements.isEmpty()) {
      return formatPlaceholder(type, shape, Shapes.getSize(shape) == 0 ? "[]" : ELLIPSIS);
    }
    TensorFormatter formatter =
        new TensorFormatter(shape, formatElements(type, shownElements, shape.length == 0));
    formatter.appendAxis(0);
    formatter.text.append(',');
    formatter.appendWord(
        formatProperties(type, shape, Shapes.getSize(shape) > MAX_FULL_SIZE), 0, 0);
    return formatter.text.toString();
  }

  /** Formats a tensor with {@code content} instead of its elements. */
  public static String formatPlaceholder(Type<?> type, long[] shape, String content) {
    return PREFIX + content + ", " + formatProperties(type, shape, true);
  }

  private static String formatProperties(Type<?> type, long[] shape, boolean showsShape) {
    return (showsShape ? "shape=" + Shapes.format(shape) + ", " : "") + "dtype=" + type + ")";
  }

  private static List<String> formatElements(Type<?> type, List<?> elements, boolean isScalar) {
    List<String> texts =
        ElementTypes.isFloatingPoint(type)
            ? FloatFormatter.formatAll(
                type, elements.stream().mapToDouble(x -> ((Number) x).doubleValue()).toArray())
            : elements.stream().map(String::valueOf).toList();
    int width =
        ElementTypes.isBool(type) && !isScalar
            ? "false".length()
            : texts.stream().mapToInt(String::length).max().orElseThrow();
    return texts.stream().map(text -> " ".repeat(width - text.length()) + text).toList();
  }

  private void appendAxis(int axis) {
    if (axis == shape.length) {
      text.append(elementTexts.next());
      return;
    }
    text.append('[');
    boolean isElided = shownShape[axis] < shape[axis];
    for (long i = 0; i < shownShape[axis] + (isElided ? 1 : 0); i++) {
      boolean isEllipsis = isElided && i == EDGE_LENGTH;
      if (i == 0) {
        appendAxis(axis + 1);
      } else if (axis == shape.length - 1) {
        text.append(',');
        // The line must leave space for the closing brackets and a comma.
        appendWord(isEllipsis ? ELLIPSIS : elementTexts.next(), shape.length, shape.length + 1);
      } else {
        text.append(',').repeat('\n', shape.length - 1 - axis);
        text.repeat(' ', PREFIX.length() + axis + 1);
        if (isEllipsis) {
          text.append(ELLIPSIS);
        } else {
          appendAxis(axis + 1);
        }
      }
    }
    text.append(']');
  }

  /** Appends a space and {@code word}, or starts a new line for it if it does not fit. */
  private void appendWord(String word, int indentation, int reservedWidth) {
    int lineLength = text.length() - text.lastIndexOf("\n") - 1;
    if (lineLength + 1 + word.length() + reservedWidth > LINE_WIDTH) {
      text.append('\n').repeat(' ', PREFIX.length() + indentation);
    } else {
      text.append(' ');
    }
    text.append(word);
  }
}
