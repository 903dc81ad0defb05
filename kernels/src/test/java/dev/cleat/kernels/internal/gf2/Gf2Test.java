package dev.cleat.kernels.internal.gf2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Context;
import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.Gf2;
import dev.cleat.bits.Interrupts;
import dev.cleat.bits.ReferenceMatrix;
import dev.cleat.bits.TestContexts;
import dev.cleat.kernels.internal.bitmatrix.HostThreshold;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests {@link Gf2} against plain Gauss-Jordan elimination, with the CPU and the GPU variants. */
@SuppressWarnings("try")
class Gf2Test {
  private final SplittableRandom random = new SplittableRandom(2027);

  @Tag("small")
  @ParameterizedTest
  @CsvSource({"true", "false"})
  void smallSystemsUseEveryKernel(boolean cpuVariants) {
    try (Context cl = openContext(cpuVariants, 128)) {
      checkAllOperations(cl, ReferenceMatrix.ofRandom(random, 40, 44, 0.5), "dense");
      checkAllOperations(
          cl,
          ReferenceMatrix.of(390, 391, (i, j) -> i % 129 == 2 && (j == i / 100 || j == i)),
          "pivots in later batches");
    }
  }

  @ParameterizedTest
  @CsvSource({"true, 128", "false, 128", "true, 512", "true, 1024", "false, 256", "false, 512"})
  void everyShapeAndRankProfileMatchesTheReference(boolean cpuVariants, int panelWidth) {
    try (Context cl = openContext(cpuVariants, panelWidth)) {
      assumeTrue(cpuVariants || panelWidth <= cl.device().maxGroupSize());
      int[] boundarySizes = {
        0, 1, 63, 64, 65, panelWidth - 1, panelWidth, panelWidth + 1, panelWidth + 70
      };
      for (int rows : boundarySizes) {
        int columns = boundarySizes[random.nextInt(boundarySizes.length)];
        checkAllOperations(cl, ReferenceMatrix.ofRandom(random, rows, columns, 0.5), "dense");
        checkAllOperations(cl, ReferenceMatrix.ofRandom(random, columns, rows, 0.02), "sparse");
      }
      int n = Math.min(4 * panelWidth + 37, panelWidth + 600);
      int[] randomColumns = random.ints(n, 0, n).toArray();
      ReferenceMatrix dense = ReferenceMatrix.ofRandom(random, n, n, 0.5);
      ReferenceMatrix thin = ReferenceMatrix.ofRandom(random, n, 70, 0.5);
      checkAllOperations(cl, dense, "dense");
      checkAllOperations(cl, ReferenceMatrix.ofRandom(random, n, n, 2.0 / n), "sparse");
      checkAllOperations(cl, thin.multiply(Semiring.GF2, dense.getBlock(0, 0, 70, n)), "low rank");
      checkAllOperations(
          cl, ReferenceMatrix.of(n, n, (i, j) -> dense.getBit(i, j / 2)), "repeated columns");
      checkAllOperations(
          cl, ReferenceMatrix.of(n, n, (i, j) -> dense.getBit(i / 100, j)), "repeated rows");
      checkAllOperations(
          cl, ReferenceMatrix.of(n, n, (i, j) -> j == randomColumns[i]), "one bit per row");
      checkAllOperations(
          cl, ReferenceMatrix.of(n, n, (i, j) -> i + j >= n - 1), "lower right triangle");
      checkAllOperations(
          cl,
          ReferenceMatrix.of(n, n, (i, j) -> Math.abs(i - j) < 40 && dense.getBit(i, j)),
          "band");
      checkAllOperations(
          cl,
          ReferenceMatrix.of(n, n, (i, j) -> j / 150 % 3 == 2 && dense.getBit(i, j)),
          "empty panels");
      checkAllOperations(cl, ReferenceMatrix.of(n, n, (i, j) -> false), "zero");
      checkAllOperations(
          cl,
          ReferenceMatrix.of(3, 4000, (i, j) -> j > 1500 * i + 700 && j % (i + 2) == 0),
          "wide");
      checkAllOperations(cl, ReferenceMatrix.of(4000, 3, (i, j) -> i == 3999 - 1500 * j), "tall");
    }
  }

  @Test
  void hostEliminationOfTinyMatricesMatchesTheReference() {
    try (Context cl = Context.open()) {
      for (int i = 0; i < 60; i++) {
        int rows = random.nextInt(140);
        int columns = i % 2 == 0 ? rows : random.nextInt(140);
        checkAllOperations(
            cl, ReferenceMatrix.ofRandom(random, rows, columns, i % 3 == 0 ? 0.02 : 0.5), "tiny");
      }
    }
  }

  @Test
  void largeInverseTimesItsMatrixIsTheIdentity() {
    try (Context cl = Context.open()) {
      int n = 2500;
      ReferenceMatrix bits = ReferenceMatrix.ofRandom(random, n, n, 0.5);
      BitMatrix lower =
          ReferenceMatrix.of(n, n, (i, j) -> i == j || (j < i && bits.getBit(i, j))).upload(cl);
      BitMatrix upper =
          ReferenceMatrix.of(n, n, (i, j) -> i == j || (j > i && bits.getBit(i, j))).upload(cl);
      BitMatrix matrix = upper.gf2Product(lower);
      BitMatrix product = Gf2.inverse(matrix).orElseThrow().gf2Product(matrix);
      assertThat(product.contentEquals(BitMatrix.identity(cl, n))).isTrue();
    }
  }

  @Test
  void errorMessagesContainTheShapes() {
    try (Context cl = Context.open()) {
      BitMatrix wide = BitMatrix.zeros(cl, 2, 3);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Gf2.inverse(wide))
          .withMessageContaining("2 x 3");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Gf2.solve(wide, wide.transpose()))
          .withMessageContainingAll("2 x 3", "3 x 2");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Gf2.rank(BitMatrix.zeros(cl, 0, 1L << 31)))
          .withMessageContaining("2147483648");
    }
  }

  @Test
  void interruptPreservesTheInputAndLeaksNoMemory() {
    try (Context cl = Context.open()) {
      BitMatrix matrix = BitMatrix.random(cl, 3000, 3000, 0.5, 1);
      long[] before = matrix.toRowWords();
      assertThatThrownBy(() -> Interrupts.warmUpAndInterrupt(() -> Gf2.echelon(matrix).close()))
          .isInstanceOf(CancellationException.class);
      assertThat(cl.memory().live()).hasSize(1);
      assertThat(matrix.toRowWords()).isEqualTo(before);
    }
  }

  /** Opens a context with a fixed panel width, in which no elimination runs on the host. */
  private static Context openContext(boolean cpuVariants, int panelWidth) {
    Context cl = TestContexts.open(cpuVariants);
    cl.cached(PanelWidth.class, () -> PanelWidth.ofFixed(panelWidth));
    cl.cached(HostThreshold.class, () -> new HostThreshold(0));
    return cl;
  }

  private void checkAllOperations(Context cl, ReferenceMatrix a, String kind) {
    String description = kind + " " + a.rows() + " x " + a.columns();
    ReferenceMatrix reduced = computeEchelonForm(a);
    List<Integer> pivotColumns = findPivotColumns(reduced);
    try (var _ = cl.scope()) {
      BitMatrix matrix = a.upload(cl);
      reduced.assertMatches(Gf2.echelon(matrix), "echelon form of " + description);
      assertThat(Gf2.rank(matrix)).as(description).isEqualTo(pivotColumns.size());
      computeNullSpace(reduced, pivotColumns)
          .assertMatches(Gf2.nullSpace(matrix), "null space of " + description);
      ReferenceMatrix solvableRightSide =
          a.multiply(Semiring.GF2, ReferenceMatrix.ofRandom(random, a.columns(), 67, 0.5));
      checkSolution(
          a, solvableRightSide, Gf2.solve(matrix, solvableRightSide.upload(cl)), description);
      ReferenceMatrix unitRightSide = ReferenceMatrix.of(a.rows(), 1, (i, j) -> i == a.rows() - 1);
      checkSolution(a, unitRightSide, Gf2.solve(matrix, unitRightSide.upload(cl)), description);
      if (a.rows() == a.columns()) {
        ReferenceMatrix identity = ReferenceMatrix.of(a.rows(), a.rows(), (i, j) -> i == j);
        checkSolution(a, identity, Gf2.inverse(matrix), description);
      }
      a.assertMatches(matrix, "the input " + description);
    }
    assertThat(cl.memory().live()).isEmpty();
  }

  private static void checkSolution(
      ReferenceMatrix a, ReferenceMatrix b, Optional<BitMatrix> actual, String description) {
    int n = a.columns();
    ReferenceMatrix reduced =
        computeEchelonForm(
            ReferenceMatrix.of(
                a.rows(), n + b.columns(), (i, j) -> j < n ? a.getBit(i, j) : b.getBit(i, j - n)));
    List<Integer> pivotColumns = findPivotColumns(reduced);
    assertThat(actual.isPresent())
        .as(description)
        .isEqualTo(pivotColumns.stream().allMatch(column -> column < n));
    if (actual.isPresent()) {
      ReferenceMatrix x = ReferenceMatrix.of(n, b.columns(), (i, j) -> false);
      for (int row = 0; row < pivotColumns.size(); row++) {
        x.rowBits()
            .get(pivotColumns.get(row))
            .or(reduced.rowBits().get(row).get(n, reduced.columns()));
      }
      x.assertMatches(actual.get(), "solution of " + description);
    }
  }

  private static ReferenceMatrix computeNullSpace(
      ReferenceMatrix reduced, List<Integer> pivotColumns) {
    ReferenceMatrix basis =
        ReferenceMatrix.of(
            reduced.columns(), reduced.columns() - pivotColumns.size(), (i, j) -> false);
    for (int column = 0, basisColumn = 0; column < reduced.columns(); column++) {
      if (Collections.binarySearch(pivotColumns, column) < 0) {
        for (int row = 0; row < pivotColumns.size(); row++) {
          basis.rowBits().get(pivotColumns.get(row)).set(basisColumn, reduced.getBit(row, column));
        }
        basis.rowBits().get(column).set(basisColumn++);
      }
    }
    return basis;
  }

  private static List<Integer> findPivotColumns(ReferenceMatrix reduced) {
    return reduced.rowBits().stream()
        .filter(bits -> !bits.isEmpty())
        .map(bits -> bits.nextSetBit(0))
        .toList();
  }

  private static ReferenceMatrix computeEchelonForm(ReferenceMatrix matrix) {
    List<BitSet> rows = new ArrayList<>();
    matrix.rowBits().forEach(row -> rows.add((BitSet) row.clone()));
    for (int column = 0, rank = 0; column < matrix.columns(); column++) {
      int pivotRow = rank;
      while (pivotRow < rows.size() && !rows.get(pivotRow).get(column)) {
        pivotRow++;
      }
      if (pivotRow < rows.size()) {
        Collections.swap(rows, rank, pivotRow);
        for (int row = 0; row < rows.size(); row++) {
          if (row != rank && rows.get(row).get(column)) {
            rows.get(row).xor(rows.get(rank));
          }
        }
        rank++;
      }
    }
    return new ReferenceMatrix(matrix.rows(), matrix.columns(), rows);
  }

  @Test
  void solveAcceptsABitSetAsRightHandSide() {
    try (Context cl = Context.open()) {
      BitMatrix a = BitMatrix.random(cl, 130, 70, 0.5, 1);
      BitSet x = BitSet.valueOf(new long[] {random.nextLong(), 33});
      BitSet b = a.gf2Times(x);
      assertThat(Gf2.solve(a, b)).contains(x);
      b.flip(129);
      assertThat(Gf2.solve(a, b)).isEmpty();
      assertThat(Gf2.solve(BitMatrix.zeros(cl, 0, 0), new BitSet())).contains(new BitSet());
      b.set(130);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Gf2.solve(a, b))
          .withMessageContaining("has row 130");
    }
  }
}
