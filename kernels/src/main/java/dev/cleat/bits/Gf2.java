package dev.cleat.bits;

import dev.cleat.Scope;
import dev.cleat.kernels.internal.gf2.LinearAlgebra;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Linear algebra over GF(2), in which addition is XOR, for matrices of any shape and rank.
 *
 * <pre>{@code
 * Optional<BitMatrix> x = Gf2.solve(a, b);   // a.gf2Product(x) has the bits of b
 * }</pre>
 *
 * <p>Each method works on a copy, and does not modify its arguments. It reports its {@link
 * Progress}, and can be interrupted. It throws {@link IllegalArgumentException} if the matrix,
 * together with any right-hand side, has 2<sup>31</sup> or more rows or columns. The general
 * exceptions of {@link BitMatrix} apply too.
 */
public final class Gf2 {
  private Gf2() {}

  /**
   * {@return the rank, which is the number of linearly independent rows}
   *
   * @param matrix any matrix
   */
  public static long rank(BitMatrix matrix) {
    return LinearAlgebra.computeRank(matrix.unwrap());
  }

  /**
   * {@return the reduced row echelon form, which has the same shape} The first set bit of each
   * nonzero row is to the right of that of the row above, and is the only set bit in its column.
   * Zero rows come last.
   *
   * @param matrix any matrix
   */
  public static BitMatrix echelon(BitMatrix matrix) {
    return BitMatrix.wrap(LinearAlgebra.computeReducedEchelonForm(matrix.unwrap()));
  }

  /**
   * {@return a matrix whose columns are a basis of the solutions of {@code matrix * x = 0}} It has
   * one column for each column of {@code matrix} without a pivot, in the same order. So it has no
   * columns if those of {@code matrix} are independent.
   *
   * @param matrix any matrix
   */
  public static BitMatrix nullSpace(BitMatrix matrix) {
    return BitMatrix.wrap(LinearAlgebra.computeNullSpace(matrix.unwrap()));
  }

  /**
   * Solves {@code a * x = b}. Free variables are zero, and {@link #nullSpace} gives the other
   * solutions.
   *
   * @param a the coefficients
   * @param b the right-hand sides, one in each column
   * @return x, or empty if some column of {@code b} has no solution
   * @throws IllegalArgumentException if {@code a} and {@code b} differ in their number of rows
   */
  public static Optional<BitMatrix> solve(BitMatrix a, BitMatrix b) {
    return LinearAlgebra.solveSystem(a.unwrap(), b.unwrap()).map(BitMatrix::wrap);
  }

  /**
   * Solves {@code a * x = b} for one right-hand side. Free variables are zero.
   *
   * @param a the coefficients
   * @param b the rows whose sum is 1
   * @return the variables that are 1, so that {@code a.gf2Times(x)} equals {@code b}, or empty if
   *     there is no solution
   * @throws IllegalArgumentException if {@code b} has a set bit at or beyond {@code a.rows()}
   */
  public static Optional<BitSet> solve(BitMatrix a, BitSet b) {
    if (b.length() > a.rows()) {
      throw new IllegalArgumentException(
          "b must contain only rows of the %s, but has row %s."
              .formatted(a.unwrap().getSize(), b.length() - 1));
    }
    try (Scope _ = a.context().scope()) {
      BitMatrix column = BitMatrix.fromBitSets(a.context(), a.rows(), List.of(b)).transpose();
      return solve(a, column).map(x -> x.transpose().toBitSets().getFirst());
    }
  }

  /**
   * {@return the inverse, or empty if the matrix is singular}
   *
   * @param matrix a square matrix
   * @throws IllegalArgumentException if {@code matrix} is not square
   */
  public static Optional<BitMatrix> inverse(BitMatrix matrix) {
    return LinearAlgebra.computeInverse(matrix.unwrap()).map(BitMatrix::wrap);
  }
}
