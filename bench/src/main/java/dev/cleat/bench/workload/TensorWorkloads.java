package dev.cleat.bench.workload;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.bench.harness.Formats;
import dev.cleat.tensor.Axes;
import dev.cleat.tensor.Tensor;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Tensor expressions, written as a NumPy user would, each with a reference for single elements.
 * {@code tensor_peer.py} and {@code cleat.bench.tensor} have the same expressions and inputs.
 */
public final class TensorWorkloads {
  private static final int CENTROID_COUNT = 64;
  private static final long HASH_MULTIPLIER = 2_654_435_761L;
  private static final int FRACTION_COUNT = 1 << 24;

  /**
   * An expression and the shape of its first input.
   *
   * @param expression its name in all three languages
   * @param title its name in tables
   */
  public record Case(String expression, String title, long rowCount, long columnCount) {
    /** Returns the argument of the Python peer. */
    public String formatArgument() {
      return expression
          + listShapes().stream()
              .map(shape -> ":" + shape[0] + "x" + shape[1])
              .collect(Collectors.joining());
    }

    public String formatName() {
      return rowCount == 1
          ? Formats.format("%s, n = %,d", title, columnCount)
          : Formats.format("%s, %,d × %,d", title, rowCount, columnCount);
    }

    /** Returns the evaluated inputs. */
    public List<Tensor> createInputs(Context context) {
      List<long[]> shapes = listShapes();
      return IntStream.range(0, shapes.size())
          .mapToObj(seed -> createInput(context, seed, shapes.get(seed)))
          .toList();
    }

    /** Returns the lazy result. */
    public Tensor apply(List<Tensor> inputs) {
      Tensor x = inputs.getFirst();
      return switch (expression) {
        case "standardize" -> x.subtract(x.mean(0)).divide(x.std(0));
        case "softmax" -> applySoftmax(x);
        case "stencil" -> applyStencil(x);
        case "nearest" -> x.expandDims(1).subtract(inputs.getLast()).pow(2).sum(2).argmin(1);
        case "haversine" -> applyHaversine(x, inputs.getLast());
        case "sum" -> x.sum();
        case "sum0", "sum1" -> x.sum(getAxis());
        case "argmax0", "argmax1" -> x.argmax(getAxis());
        case "cumsum0", "cumsum1" -> x.cumulativeSum(getAxis());
        default -> x.add(x.transpose());
      };
    }

    /** Returns the element of the result at a row-major position, computed on the host. */
    public double computeExpected(long position) {
      long row = position / columnCount;
      long column = position % columnCount;
      return switch (expression) {
        case "standardize" -> {
          double mean = sum(rowCount, i -> get(i, column)) / rowCount;
          double variance = sum(rowCount, i -> Math.pow(get(i, column) - mean, 2)) / rowCount;
          yield (get(row, column) - mean) / Math.sqrt(variance);
        }
        case "softmax" -> Math.exp(get(row, column)) / sum(columnCount, j -> Math.exp(get(row, j)));
        case "stencil" -> {
          long i = position / (columnCount - 2) + 1;
          long j = position % (columnCount - 2) + 1;
          double neighbors = get(i + 1, j) + get(i - 1, j) + get(i, j + 1) + get(i, j - 1);
          yield get(i, j) + 0.1 * (neighbors - 4 * get(i, j));
        }
        case "nearest" -> findMinimum(CENTROID_COUNT, centroid -> getDistance(position, centroid));
        case "haversine" -> {
          double a = getElement(0, position);
          double square =
              Math.pow(Math.sin((a - 0.7) / 2), 2)
                  + 0.76 * Math.cos(a) * Math.pow(Math.sin((getElement(1, position) - 0.2) / 2), 2);
          yield 12_742 * Math.asin(Math.sqrt(square));
        }
        case "sum" -> sum(rowCount * columnCount, i -> getElement(0, i));
        case "sum0" -> sum(rowCount, i -> get(i, position));
        case "sum1" -> sum(columnCount, j -> get(position, j));
        case "argmax0" -> findMinimum(rowCount, i -> -get(i, position));
        case "argmax1" -> findMinimum(columnCount, j -> -get(position, j));
        case "cumsum0" -> sum(row + 1, i -> get(i, column));
        case "cumsum1" -> sum(column + 1, j -> get(row, j));
        default -> get(row, column) + getElement(0, column * columnCount + row);
      };
    }

    private List<long[]> listShapes() {
      long[] shape = {rowCount, columnCount};
      return switch (expression) {
        case "nearest" -> List.of(shape, new long[] {CENTROID_COUNT, columnCount});
        case "haversine" -> List.of(shape, shape);
        default -> List.of(shape);
      };
    }

    private int getAxis() {
      return expression.endsWith("0") ? 0 : 1;
    }

    private double get(long row, long column) {
      return getElement(0, row * columnCount + column);
    }

    private double getDistance(long row, long centroid) {
      return sum(
          columnCount, j -> Math.pow(get(row, j) - getElement(1, centroid * columnCount + j), 2));
    }
  }

  private TensorWorkloads() {}

  private static Tensor applySoftmax(Tensor x) {
    Tensor exponentials = x.subtract(x.max(Axes.keep(1))).exp();
    return exponentials.divide(exponentials.sum(Axes.keep(1)));
  }

  private static Tensor applyStencil(Tensor x) {
    Tensor neighbors = shift(x, 2, 1).add(shift(x, 0, 1)).add(shift(x, 1, 2)).add(shift(x, 1, 0));
    return shift(x, 1, 1).add(neighbors.subtract(shift(x, 1, 1).multiply(4)).multiply(0.1));
  }

  private static Tensor shift(Tensor x, long row, long column) {
    return x.slice(0, row, x.shape(0) - 2 + row).slice(1, column, x.shape(1) - 2 + column);
  }

  private static Tensor applyHaversine(Tensor a, Tensor b) {
    Tensor latitudeTerm = a.subtract(0.7).divide(2).sin().pow(2);
    Tensor longitudeTerm = a.cos().multiply(0.76).multiply(b.subtract(0.2).divide(2).sin().pow(2));
    return latitudeTerm.add(longitudeTerm).sqrt().asin().multiply(12_742);
  }

  /** Returns pseudo-random floats in [0, 1), which the Python peer generates too. */
  public static Tensor createInput(Context context, int seed, long[] shape) {
    Tensor hashes = Tensor.arange(context, shape[0] * shape[1]).add(seed).multiply(HASH_MULTIPLIER);
    return hashes
        .bitwiseRightShift(8)
        .bitwiseXor(hashes.bitwiseRightShift(29))
        .bitwiseAnd(FRACTION_COUNT - 1)
        .astype(Type.FLOAT)
        .divide(FRACTION_COUNT)
        .evaluate()
        .reshape(shape)
        .evaluate();
  }

  private static double getElement(int seed, long position) {
    long hash = (position + seed) * HASH_MULTIPLIER;
    return (double) (((hash >> 8) ^ (hash >> 29)) & (FRACTION_COUNT - 1)) / FRACTION_COUNT;
  }

  private static double sum(long count, LongToDoubleFunction term) {
    return LongStream.range(0, count).parallel().mapToDouble(term).sum();
  }

  private static double findMinimum(long count, LongToDoubleFunction key) {
    Comparator<Long> byKey = Comparator.comparingDouble(key::applyAsDouble);
    return LongStream.range(0, count).boxed().min(byKey).orElseThrow().doubleValue();
  }
}
