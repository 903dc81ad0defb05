package dev.cleat.kernels.internal.gf2;

import dev.cleat.Scope;
import dev.cleat.kernels.internal.bitmatrix.BitPositions;
import dev.cleat.kernels.internal.bitmatrix.BlockCopies;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixFills;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Derives ranks, echelon forms, null spaces, solutions and inverses from a {@link
 * GaussianElimination} of a copy of the input. A free column is a column without a pivot.
 */
public final class LinearAlgebra {
  private LinearAlgebra() {}

  public static long computeRank(DeviceMatrix matrix) {
    return eliminateCopy("rank", matrix, 0, (_, elimination) -> elimination.getRank());
  }

  public static DeviceMatrix computeReducedEchelonForm(DeviceMatrix matrix) {
    return eliminateCopy(
        "echelon form",
        matrix,
        countMinFreeColumns(matrix),
        (copy, elimination) -> {
          long firstZeroWord = elimination.getRank() * copy.stride();
          copy.buffer().slice(firstZeroWord, copy.buffer().length()).fill(0);
          if (!elimination.isReduced()) {
            BitSet freeColumns = findFreeColumns(copy, elimination);
            DeviceMatrix reduced = elimination.backSubstitute(freeColumns);
            GatherScatter.scatterColumns(MatrixWindow.of(reduced), freeColumns, copy);
            BitPositions.setBits(copy, enumeratePositions(elimination.getPivotColumns(), false));
          }
          return copy;
        });
  }

  /** Returns a basis of the null space, with one column for each free column of the matrix. */
  public static DeviceMatrix computeNullSpace(DeviceMatrix matrix) {
    return eliminateCopy(
        "null space",
        matrix,
        countMinFreeColumns(matrix),
        (copy, elimination) -> {
          BitSet freeColumns = findFreeColumns(copy, elimination);
          DeviceMatrix basis = solvePivotVariables(elimination, freeColumns, copy.columns());
          BitPositions.setBits(basis, enumeratePositions(freeColumns, true));
          return basis;
        });
  }

  /** Returns the solution of {@code a * x = b} whose free variables are zero, if there is one. */
  public static Optional<DeviceMatrix> solveSystem(DeviceMatrix a, DeviceMatrix b) {
    a.checkCompatible(b);
    if (a.rows() != b.rows()) {
      throw new IllegalArgumentException(
          "a and b must have the same number of rows, but are a %s and a %s.".formatted(a, b));
    }
    return solveAugmented("solving", a, b);
  }

  /** Returns the inverse of a square matrix, unless it is singular. */
  public static Optional<DeviceMatrix> computeInverse(DeviceMatrix matrix) {
    matrix.checkOpen();
    matrix.getSize().checkSquare("matrix");
    try (DeviceMatrix identity = MatrixFills.createIdentity(matrix.getContext(), matrix.rows())) {
      return solveAugmented("inverse", matrix, identity);
    }
  }

  /** Eliminates the augmented matrix [a | b]. */
  private static Optional<DeviceMatrix> solveAugmented(
      String operation, DeviceMatrix a, DeviceMatrix b) {
    long augmentedColumns = a.columns() + b.columns();
    try (Scope scope = a.getContext().scope();
        ProgressTracker progress = startProgress(operation, a, augmentedColumns, b.columns())) {
      GaussianElimination elimination =
          new GaussianElimination(
              BlockCopies.concatenateColumns(a, b), (int) a.columns(), progress);
      if (!elimination.isConsistent()) {
        return Optional.empty();
      }
      BitSet rightHandColumns = new BitSet();
      rightHandColumns.set((int) a.columns(), (int) augmentedColumns);
      return Optional.of(
          scope.keep(solvePivotVariables(elimination, rightHandColumns, a.columns())));
    }
  }

  /** Runs the forward pass on a copy, and closes all temporaries but the extracted result. */
  private static <T> T eliminateCopy(
      String operation,
      DeviceMatrix matrix,
      long substitutedColumns,
      BiFunction<DeviceMatrix, GaussianElimination, T> extractResult) {
    matrix.checkOpen();
    try (Scope scope = matrix.getContext().scope();
        ProgressTracker progress =
            startProgress(operation, matrix, matrix.columns(), substitutedColumns)) {
      DeviceMatrix copy = matrix.copy();
      GaussianElimination elimination =
          new GaussianElimination(copy, (int) copy.columns(), progress);
      return scope.keep(extractResult.apply(copy, elimination));
    }
  }

  /**
   * Checks the size of an elimination, and starts tracking it.
   *
   * @param augmentedColumns the columns of {@code matrix}, plus those of any right-hand side
   * @param substitutedColumns the expected number of columns in the back substitution
   */
  private static ProgressTracker startProgress(
      String operation, DeviceMatrix matrix, long augmentedColumns, long substitutedColumns) {
    if (Math.max(matrix.rows(), augmentedColumns) > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "An elimination must have fewer than 2^31 rows and columns, but has %s x %s."
              .formatted(matrix.rows(), augmentedColumns));
    }
    double rows = (double) matrix.rows();
    double variableCount = (double) matrix.columns();
    return ProgressTracker.start(
        operation,
        GaussianElimination.estimateForwardWork(rows, (double) augmentedColumns, variableCount)
            + GaussianElimination.estimateBackSubstitutionWork(
                Math.min(rows, variableCount), (double) substitutedColumns));
  }

  /** Returns the number of free columns at full rank. */
  private static long countMinFreeColumns(DeviceMatrix matrix) {
    return Math.max(0, matrix.columns() - matrix.rows());
  }

  private static BitSet findFreeColumns(DeviceMatrix matrix, GaussianElimination elimination) {
    BitSet freeColumns = (BitSet) elimination.getPivotColumns().clone();
    freeColumns.flip(0, (int) matrix.columns());
    return freeColumns;
  }

  /**
   * Returns a matrix with one row for each variable. A pivot variable gets the given columns of its
   * reduced row, and a free variable gets zeros.
   */
  private static DeviceMatrix solvePivotVariables(
      GaussianElimination elimination, BitSet columns, long variableCount) {
    DeviceMatrix reduced = elimination.backSubstitute(columns);
    if (reduced.rows() == variableCount) {
      return reduced;
    }
    DeviceMatrix result =
        DeviceMatrix.createZeros(reduced.getContext(), variableCount, reduced.columns());
    GatherScatter.scatterRows(reduced, elimination.getPivotColumns(), result);
    return result;
  }

  /** Returns the pairs (i, element i of the set) or, with {@code transposed}, their reverses. */
  private static long[] enumeratePositions(BitSet set, boolean transposed) {
    long[] pairs = new long[2 * set.cardinality()];
    for (int i = 0, element = -1; 2 * i < pairs.length; i++) {
      element = set.nextSetBit(element + 1);
      pairs[2 * i] = transposed ? element : i;
      pairs[2 * i + 1] = transposed ? i : element;
    }
    return pairs;
  }
}
