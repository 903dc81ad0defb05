package dev.cleat.bench.workload;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.bench.harness.Formats;
import dev.cleat.tensor.Tensor;
import java.util.stream.LongStream;

/**
 * A batch of products of standard normal matrices, rowCount × depth by depth × columnCount.
 *
 * @param isLeftTransposed whether the left operand is a transposed view, as in a Gram matrix
 */
public record MatmulCase(
    Type<?> type,
    long batchSize,
    long rowCount,
    long depth,
    long columnCount,
    boolean isLeftTransposed) {
  private static final long MAX_SAMPLE_SIDE = 32;

  /** The most elements of an operand that the host reads, unless one row has more. */
  private static final long MAX_SAMPLE_LENGTH = 1 << 20;

  /** Returns the product of two row-major matrices. */
  public static MatmulCase of(Type<?> type, long rowCount, long depth, long columnCount) {
    return new MatmulCase(type, 1, rowCount, depth, columnCount, false);
  }

  /** Returns a batch of square products. */
  public static MatmulCase ofSquares(Type<?> type, long batchSize, long side) {
    return new MatmulCase(type, batchSize, side, side, side, false);
  }

  /** Returns the product of the transpose of a tall matrix and another one of its shape. */
  public static MatmulCase ofGram(Type<?> type, long side, long depth) {
    return new MatmulCase(type, 1, side, depth, side, true);
  }

  /** Returns whether this is one square product. */
  public boolean isSquare() {
    return batchSize == 1 && rowCount == depth && depth == columnCount;
  }

  /** Returns the number of multiplications and additions. */
  public double countOperations() {
    return 2.0 * (double) (batchSize * rowCount * columnCount) * (double) depth;
  }

  /** Returns the type and the sizes, as a table shows them. */
  public String getName() {
    if (isSquare()) {
      return Formats.format("%s, n = %,d", type, depth);
    }
    String sizes = Formats.format("%,d × %,d × %,d", rowCount, depth, columnCount);
    return batchSize > 1
        ? Formats.format("%s, %,d of %s", type, batchSize, sizes)
        : type + ", " + sizes + (isLeftTransposed ? ", transposed" : "");
  }

  /** Returns the evaluated left operand, which has a batch axis. */
  public Tensor createLeft(Context context) {
    return isLeftTransposed
        ? createNormal(context, 1, depth, rowCount).matrixTranspose()
        : createNormal(context, 1, rowCount, depth);
  }

  /** Returns the evaluated right operand, which has a batch axis. */
  public Tensor createRight(Context context) {
    return createNormal(context, 2, depth, columnCount);
  }

  /**
   * Returns the root mean square difference from a double product on the host, over the square root
   * of the depth, which is the typical magnitude of a result. It samples the last matrix.
   */
  public double computeError(Tensor left, Tensor right, Tensor product) {
    Tensor rows = sampleIndices(left.context(), rowCount);
    Tensor columns = sampleIndices(left.context(), columnCount);
    double[] a = readDoubles(left.get(batchSize - 1).take(rows, 0));
    double[] b = readDoubles(right.get(batchSize - 1).transpose().take(columns, 0));
    double[] c = readDoubles(product.get(batchSize - 1).take(rows, 0).take(columns, 1));
    int k = (int) depth;
    int width = b.length / k;
    double squareSum = 0;
    for (int i = 0; i < c.length; i++) {
      double exact = 0;
      for (int j = 0; j < k; j++) {
        exact += a[i / width * k + j] * b[i % width * k + j];
      }
      squareSum += (c[i] - exact) * (c[i] - exact);
    }
    return Math.sqrt(squareSum / c.length / k);
  }

  private Tensor createNormal(Context context, long seed, long height, long width) {
    Type<?> generatedType = type.equals(Type.HALF) ? Type.FLOAT : type;
    return Tensor.normal(context, generatedType, seed, batchSize, height, width)
        .astype(type)
        .evaluate();
  }

  /** Returns evenly spaced indices that end with the last. */
  private Tensor sampleIndices(Context context, long size) {
    long count = Math.clamp(MAX_SAMPLE_LENGTH / depth, 1, Math.min(size, MAX_SAMPLE_SIDE));
    return Tensor.of(
        context, LongStream.rangeClosed(1, count).map(i -> i * size / count - 1).toArray(), count);
  }

  private static double[] readDoubles(Tensor tensor) {
    return Type.DOUBLE.toArray(tensor.buffer().read());
  }
}
