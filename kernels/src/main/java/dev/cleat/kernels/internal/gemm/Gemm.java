package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.gemm.Product.Axis;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The batched matrix product. Halves are accumulated as floats, and integers wrap around. The order
 * of the additions depends only on the device, the shapes and the strides, so results repeat.
 */
public final class Gemm {
  private Gemm() {}

  /**
   * Enqueues the products of two batches of matrices, whose batch axes are broadcast as in NumPy.
   *
   * @param left matrices of shape [..., m, k]
   * @param right matrices of shape [..., k, n], with the same element type and context
   * @return a new row-major buffer of that type and of shape [..., m, n], which the caller owns
   * @throws IllegalArgumentException if the shapes, the types or the contexts do not match, or the
   *     type is not a numeric scalar type that the device supports
   */
  public static Buffer<?> multiply(StridedMatrices left, StridedMatrices right) {
    return multiply(left, right, MultiplierSelector::selectFastest);
  }

  /** As {@link #multiply(StridedMatrices, StridedMatrices)}, with a given choice of algorithm. */
  static Buffer<?> multiply(
      StridedMatrices left, StridedMatrices right, Function<Product, Multiplier> selector) {
    checkTypes(left.getBuffer(), right.getBuffer());
    Context context = left.getBuffer().context();
    long resultLength = countResultElements(left, right);
    if (resultLength == 0 || left.getSize(0) == 0) {
      return context.buffer(left.getBuffer().type(), resultLength);
    }
    Buffer<?> result = context.uninitialized(left.getBuffer().type(), resultLength);
    try {
      Product product = createProduct(left, right, result);
      multiplyInSplits(product, selector.apply(product));
      return result;
    } catch (RuntimeException | Error e) {
      result.close();
      throw e;
    }
  }

  private static void checkTypes(Buffer<?> left, Buffer<?> right) {
    if (!left.type().equals(right.type())) {
      throw new IllegalArgumentException(
          "left and right must have the same type, but had %s and %s."
              .formatted(left.type(), right.type()));
    }
    if (!left.context().equals(right.context())) {
      throw new IllegalArgumentException("left and right must belong to the same context.");
    }
    Fp64.checkType(
        left.context().device(),
        ElementType.of(left.type()).getSumType(),
        "Convert the matrices to float.");
  }

  private static long countResultElements(StridedMatrices left, StridedMatrices right) {
    if (left.getSize(0) != right.getSize(1)) {
      throw createShapeError(left, right, "the inner sizes differ");
    }
    List<Long> sizes = new ArrayList<>(List.of(left.getSize(1), right.getSize(0)));
    for (int axis = 2; axis < Math.max(left.getRank(), right.getRank()); axis++) {
      long leftSize = left.getSize(axis);
      long rightSize = right.getSize(axis);
      if (leftSize != rightSize && leftSize != 1 && rightSize != 1) {
        throw createShapeError(left, right, "the batch axes cannot be broadcast");
      }
      sizes.add(leftSize == 1 ? rightSize : leftSize);
    }
    try {
      return sizes.contains(0L) ? 0 : sizes.stream().reduce(1L, Math::multiplyExact);
    } catch (ArithmeticException overflow) {
      throw createShapeError(left, right, "the result has more than 2^63 elements");
    }
  }

  private static IllegalArgumentException createShapeError(
      StridedMatrices left, StridedMatrices right, String cause) {
    return new IllegalArgumentException(
        "Cannot multiply shapes %s and %s: %s."
            .formatted(left.formatShape(), right.formatShape(), cause));
  }

  /** Merges adjacent batch axes, and merges into the rows those along which b is broadcast. */
  private static Product createProduct(
      StridedMatrices left, StridedMatrices right, Buffer<?> result) {
    long k = left.getSize(0);
    long n = right.getSize(0);
    List<Axis> axes = new ArrayList<>();
    axes.add(new Axis(left.getSize(1), left.getStride(1), 0, n));
    for (int i = 2; i < Math.max(left.getRank(), right.getRank()); i++) {
      Axis inner = axes.getLast();
      long size = Math.max(left.getSize(i), right.getSize(i));
      Axis axis =
          new Axis(size, left.getStride(i), right.getStride(i), inner.size() * inner.cStride());
      if (size == 1) {
        continue;
      }
      if (inner.size() == 1 && axis.bStride() == 0) {
        axes.set(axes.size() - 1, axis);
      } else if (inner.isContinuedBy(axis)) {
        axes.set(
            axes.size() - 1,
            new Axis(inner.size() * size, inner.aStride(), inner.bStride(), inner.cStride()));
      } else {
        axes.add(axis);
      }
    }
    Axis rows = axes.removeFirst();
    Matrix first = left.getFirstMatrix();
    Matrix a = new Matrix(first.buffer(), first.offset(), rows.aStride(), first.columnStride());
    return new Product(
        a, right.getFirstMatrix(), new Matrix(result, 0, n, 1), rows.size(), k, n, k, axes);
  }

  private static void multiplyInSplits(Product unsplit, Multiplier multiplier) {
    Product product = unsplit.withSplitCount(multiplier.suggestSplitCount(unsplit));
    if (product.countSplits() == 1) {
      multiplyBatch(product, multiplier);
      return;
    }
    Buffer<?> result = product.c().buffer();
    long sumCount = Math.multiplyExact(product.countSplits(), result.length());
    try (Buffer<?> partialSums =
        product.getContext().uninitialized(product.getElementType().getSumType(), sumCount)) {
      multiplyBatch(product.withTarget(partialSums), multiplier);
      if (DeviceCapabilities.of(product.getContext()).prefersCpuKernels()) {
        CpuKernels.addPartialSums(partialSums, result);
      } else {
        GpuKernels.addPartialSums(partialSums, result);
      }
    }
  }

  /** Loops on the host over the shortest batch axes, if one launch cannot index them all. */
  private static void multiplyBatch(Product product, Multiplier multiplier) {
    List<Axis> axes = product.batchAxes();
    if (axes.size() <= Product.MAX_BATCH_RANK) {
      multiplier.multiply(product);
      return;
    }
    int shortest = 0;
    for (int i = 1; i < axes.size(); i++) {
      shortest = axes.get(i).size() < axes.get(shortest).size() ? i : shortest;
    }
    for (long coordinate = 0; coordinate < axes.get(shortest).size(); coordinate++) {
      multiplyBatch(product.sliceBatch(shortest, coordinate), multiplier);
    }
  }
}
