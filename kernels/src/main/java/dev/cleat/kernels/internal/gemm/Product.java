package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.internal.util.Sizes;
import java.util.ArrayList;
import java.util.List;

/**
 * A batch of products c = a * b, where a is m x k and b is k x n, in the form that product.h
 * decodes. No size is 0.
 *
 * <p>The depth k may be divided into splits (split-K). Each split then writes its own partial sums
 * to c, which has the accumulator type. A task is one split of one product of the batch.
 *
 * @param splitDepth the depth of each split but the last; k if the depth is not divided
 * @param batchAxes the axes of the batch, from the fastest to the slowest
 */
record Product(
    Matrix a, Matrix b, Matrix c, long m, long k, long n, long splitDepth, List<Axis> batchAxes) {
  /** The number of batch axes that one launch can index. */
  static final int MAX_BATCH_RANK = 4;

  /**
   * The longest split. It bounds the rounding error of a sequential sum, and the scratch memory.
   */
  private static final long MAX_SPLIT_DEPTH = 1 << 16;

  /** Splits start at multiples of this depth, which is a multiple of every kernel's step. */
  private static final long SPLIT_ALIGNMENT = 64;

  /** The number of values in each vector argument that precede those of the axes. */
  private static final int AXES_START = 3;

  private static final int VECTOR_LENGTH = AXES_START + 1 + MAX_BATCH_RANK;

  /** An axis along which tasks are indexed, with its stride in each matrix. */
  record Axis(long size, long aStride, long bStride, long cStride) {
    private static final Axis UNIT = new Axis(1, 0, 0, 0);

    /** Whether {@code outer} continues this axis, so that the two are equivalent to one. */
    boolean isContinuedBy(Axis outer) {
      return outer.aStride == size * aStride
          && outer.bStride == size * bStride
          && outer.cStride == size * cStride;
    }
  }

  Context getContext() {
    return a.buffer().context();
  }

  ElementType getElementType() {
    return ElementType.of(a.buffer().type());
  }

  long countMatrices() {
    long count = 1;
    for (Axis axis : batchAxes) {
      count *= axis.size;
    }
    return count;
  }

  long countSplits() {
    return Math.ceilDiv(k, splitDepth);
  }

  long countTasks() {
    return countMatrices() * countSplits();
  }

  /** Returns the number of tiles that cover c in all tasks. */
  long countTiles(int tileRows, int tileColumns) {
    return countTasks() * Math.ceilDiv(m, tileRows) * Math.ceilDiv(n, tileColumns);
  }

  double countMultiplyAdds() {
    return (double) countMatrices() * (double) m * (double) k * (double) n;
  }

  long countComputeUnits() {
    return getContext().device().computeUnits();
  }

  /** Returns the equivalent product of the transposes, in which a and b change roles. */
  Product transpose() {
    List<Axis> axes = new ArrayList<>();
    for (Axis axis : batchAxes) {
      axes.add(new Axis(axis.size, axis.bStride, axis.aStride, axis.cStride));
    }
    return new Product(b.transpose(), a.transpose(), c.transpose(), n, k, m, splitDepth, axes);
  }

  /** Returns this product or its transpose, whichever has the larger operand as a. */
  Product orientAsTall() {
    return n > m ? transpose() : this;
  }

  /** Returns the product that computes {@code rowCount} rows of c from {@code firstRow} on. */
  Product sliceRows(long firstRow, long rowCount) {
    Matrix aRows = a.shiftOffset(firstRow * a.rowStride());
    Matrix cRows = c.shiftOffset(firstRow * c.rowStride());
    return new Product(aRows, b, cRows, rowCount, k, n, splitDepth, batchAxes);
  }

  /** Returns the products that have the given coordinate on one batch axis. */
  Product sliceBatch(int axisIndex, long coordinate) {
    List<Axis> otherAxes = new ArrayList<>(batchAxes);
    Axis axis = otherAxes.remove(axisIndex);
    return new Product(
        a.shiftOffset(coordinate * axis.aStride),
        b.shiftOffset(coordinate * axis.bStride),
        c.shiftOffset(coordinate * axis.cStride),
        m,
        k,
        n,
        splitDepth,
        otherAxes);
  }

  /** Returns this product in about {@code splitCount} splits, or more if they would be too long. */
  Product withSplitCount(long splitCount) {
    long depth = Sizes.roundUp(Math.ceilDiv(k, Math.max(1, splitCount)), SPLIT_ALIGNMENT);
    return new Product(a, b, c, m, k, n, Math.min(k, Math.min(depth, MAX_SPLIT_DEPTH)), batchAxes);
  }

  /** Returns this product with a buffer for c in which each split has a copy of c's layout. */
  Product withTarget(Buffer<?> partialSums) {
    Matrix target = new Matrix(partialSums, c.offset(), c.rowStride(), c.columnStride());
    return new Product(a, b, target, m, k, n, splitDepth, batchAxes);
  }

  /** Returns the arguments for PRODUCT_PARAMETERS, followed by {@code extraArguments}. */
  Object[] createArguments(Object... extraArguments) {
    long[] sizes = createVector(m, k, n);
    long[] aLayout = createVector(a.offset(), a.rowStride(), a.columnStride());
    long[] bLayout = createVector(b.offset(), b.rowStride(), b.columnStride());
    long[] cLayout = createVector(c.offset(), c.rowStride(), c.columnStride());
    for (int i = 0; i <= MAX_BATCH_RANK; i++) {
      Axis axis =
          i == 0 ? getSplitAxis() : i <= batchAxes.size() ? batchAxes.get(i - 1) : Axis.UNIT;
      sizes[AXES_START + i] = axis.size;
      aLayout[AXES_START + i] = axis.aStride;
      bLayout[AXES_START + i] = axis.bStride;
      cLayout[AXES_START + i] = axis.cStride;
    }
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                a.buffer().placement(),
                b.buffer().placement(),
                c.buffer(),
                sizes,
                aLayout,
                bLayout,
                cLayout,
                splitDepth));
    arguments.addAll(List.of(extraArguments));
    return arguments.toArray();
  }

  private Axis getSplitAxis() {
    long splitCount = countSplits();
    return new Axis(
        splitCount,
        splitDepth * a.columnStride(),
        splitDepth * b.rowStride(),
        c.buffer().length() / splitCount);
  }

  private static long[] createVector(long first, long second, long third) {
    long[] vector = new long[VECTOR_LENGTH];
    vector[0] = first;
    vector[1] = second;
    vector[2] = third;
    return vector;
  }
}
