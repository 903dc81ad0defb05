package dev.cleat.tensor;

import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.operation.Manipulation;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One item of an index expression, for {@link Tensor#slice(Slice...)}. Negative indices count from
 * the end, and the bounds of a range are clamped to the axis.
 *
 * <table>
 *   <caption>The equivalents in Python</caption>
 *   <tr><th>Python<th>Java
 *   <tr><td>{@code :}<td>{@code Slice.ALL}
 *   <tr><td>{@code 2}<td>{@code Slice.at(2)}
 *   <tr><td>{@code 1:-1}<td>{@code Slice.of(1, -1)}
 *   <tr><td>{@code 2:}<td>{@code Slice.from(2)}
 *   <tr><td>{@code :2}<td>{@code Slice.to(2)}
 *   <tr><td>{@code ::-1}<td>{@code Slice.ALL.step(-1)}
 *   <tr><td>{@code None}<td>{@code Slice.NEW_AXIS}
 *   <tr><td>{@code ...}<td>{@code Slice.ELLIPSIS}
 * </table>
 */
public final class Slice {
  private enum Kind {
    RANGE,
    INDEX,
    NEW_AXIS,
    ELLIPSIS
  }

  /** A whole axis. */
  public static final Slice ALL = new Slice(Kind.RANGE, null, null, 1);

  /** A new axis of size 1. */
  public static final Slice NEW_AXIS = new Slice(Kind.NEW_AXIS, null, null, 1);

  /** As many whole axes as the other items leave. */
  public static final Slice ELLIPSIS = new Slice(Kind.ELLIPSIS, null, null, 1);

  private final Kind kind;
  private final @Nullable Long start;
  private final @Nullable Long stop;
  private final long step;

  private Slice(Kind kind, @Nullable Long start, @Nullable Long stop, long step) {
    this.kind = kind;
    this.start = start;
    this.stop = stop;
    this.step = step;
  }

  /**
   * Selects one index, and removes the axis.
   *
   * @param index the index, which must be on the axis
   * @return the item
   */
  public static Slice at(long index) {
    return new Slice(Kind.INDEX, index, null, 1);
  }

  /**
   * Selects a range of indices.
   *
   * @param start the first index
   * @param stop the index before which the range ends
   * @return the item
   */
  public static Slice of(long start, long stop) {
    return new Slice(Kind.RANGE, start, stop, 1);
  }

  /**
   * Selects a range that continues to the end of the axis, in the direction of its step.
   *
   * @param start the first index
   * @return the item
   */
  public static Slice from(long start) {
    return new Slice(Kind.RANGE, start, null, 1);
  }

  /**
   * Selects a range that starts where the axis does, in the direction of its step.
   *
   * @param stop the index before which the range ends
   * @return the item
   */
  public static Slice to(long stop) {
    return new Slice(Kind.RANGE, null, stop, 1);
  }

  /**
   * Returns this range with another step.
   *
   * @param step the distance between the selected indices, which is negative to go backward
   * @return the item
   * @throws IllegalArgumentException if {@code step} is 0, or this item is not a range
   */
  public Slice step(long step) {
    if (step == 0 || kind != Kind.RANGE) {
      throw new IllegalArgumentException(
          "step must be nonzero and apply to a range, but was %s for %s.".formatted(step, this));
    }
    return new Slice(kind, start, stop, step);
  }

  /** {@return the item in Python's syntax, such as {@code 1:-1:2}} */
  @Override
  public String toString() {
    return switch (kind) {
      case RANGE ->
          Objects.toString(start, "")
              + ":"
              + Objects.toString(stop, "")
              + (step == 1 ? "" : ":" + step);
      case INDEX -> String.valueOf(start);
      case NEW_AXIS -> "None";
      case ELLIPSIS -> "...";
    };
  }

  static Node applyAll(Node source, Slice[] items) {
    int omittedCount =
        source.getRank() - countItems(items, Kind.RANGE) - countItems(items, Kind.INDEX);
    if (omittedCount < 0 || countItems(items, Kind.ELLIPSIS) > 1) {
      throw new IllegalArgumentException(
          "An index of shape %s can have at most %s axes and one ellipsis, but was %s."
              .formatted(
                  Shapes.format(source.getShape()), source.getRank(), Arrays.toString(items)));
    }
    Node result = source;
    int axis = 0;
    for (Slice item : items) {
      switch (item.kind) {
        case RANGE ->
            result = Manipulation.sliceAxis(result, axis++, item.start, item.stop, item.step);
        case INDEX ->
            result = Manipulation.selectIndex(result, axis, Objects.requireNonNull(item.start));
        case NEW_AXIS -> result = Manipulation.expandAxes(result, axis++);
        case ELLIPSIS -> axis += omittedCount;
      }
    }
    return result;
  }

  private static int countItems(Slice[] items, Kind kind) {
    int count = 0;
    for (Slice item : items) {
      count += item.kind == kind ? 1 : 0;
    }
    return count;
  }
}
