package dev.cleat.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Context;
import dev.cleat.bits.BitMatrix;
import dev.cleat.spark.internal.BlockLayout;
import dev.cleat.spark.internal.BlockProduct;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockBitMatrixTest extends ClusterTestBase {
  @AutoClose private static final Context cl = Context.open();

  @ParameterizedTest
  @CsvSource({
    "300, 517, 290, 100, 4",
    "256, 256, 256, 128, 1",
    "70, 1000, 3, 65, 7",
    "5, 9, 7, 4096, 100",
    "7, 5, 6, 1, 6",
    "0, 5, 6, 4, 2",
    "5, 0, 6, 4, 2"
  })
  void booleanAndGf2ProductsMatchHostReference(
      int rows, int innerSize, int columns, int blockSize, int taskCount) {
    List<BitSet> a = generateMixedDensityRows(rows, innerSize, blockSize, 1);
    List<BitSet> b = generateMixedDensityRows(innerSize, columns, blockSize, 2);
    BlockBitMatrix left =
        BlockBitMatrix.of(getSpark(), BitMatrix.fromBitSets(cl, innerSize, a), blockSize);
    BlockBitMatrix right =
        BlockBitMatrix.of(getSpark(), BitMatrix.fromBitSets(cl, columns, b), blockSize);
    assertThat(left.product(right, taskCount).collect(cl).toBitSets())
        .isEqualTo(multiplyOnHost(a, b, false));
    assertThat(left.gf2Product(right, taskCount).collect(cl).toBitSets())
        .isEqualTo(multiplyOnHost(a, b, true));
  }

  @Test
  void positionsRoundTripThroughDenseSparseAndEmptyBlocks() {
    List<BitSet> rows = generateMixedDensityRows(700, 650, 200, 3);
    List<long[]> pairs = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      long currentRow = row;
      rows.get(row).stream().forEach(column -> pairs.add(new long[] {currentRow, column}));
    }
    var duplicated = getSpark().parallelize(pairs, 3).union(getSpark().parallelize(pairs, 2));
    BlockBitMatrix matrix = BlockBitMatrix.fromPositions(duplicated, 700, 650, 200).cache();
    assertThat(matrix.cardinality()).isEqualTo(pairs.size());
    assertThat(matrix.collect(cl).toBitSets()).isEqualTo(rows);
    BitMatrix actual = BitMatrix.zeros(cl, 700, 650);
    matrix.positions().collect().forEach(actual::setPositions);
    assertThat(actual.toBitSets()).isEqualTo(rows);
  }

  @Test
  void positionsOfDenseBlockAreBatched() {
    BlockBitMatrix allOnes = generateRandomMatrix(1500, 1500, 1);
    assertThat(allOnes.positions().map(pairs -> pairs.length / 2).collect())
        .containsExactly(1 << 20, 1 << 20, 1500 * 1500 - (2 << 20));
  }

  @Test
  void blocksThatCancelOverGf2AreDropped() {
    BlockBitMatrix allOnes = generateRandomMatrix(100, 50, 1);
    assertThat(allOnes.gf2Product(allOnes).mapBlocks((row, column, block) -> row).count()).isZero();
    assertThat(
            allOnes
                .product(allOnes)
                .mapBlocks((row, column, block) -> row + " " + column + " " + block.cardinality())
                .collect())
        .containsExactlyInAnyOrder("0 0 2500", "0 50 2500", "50 0 2500", "50 50 2500");
  }

  @Test
  void aSparseMatrixMayBeLargerThanAnyDevice() throws Exception {
    long n = 50_000_000;
    var pairs = getSpark().parallelize(List.of(new long[] {3, n - 1, n - 1, 1000}), 1);
    BlockBitMatrix edges = BlockBitMatrix.fromPositions(pairs, n, n, 1024);
    BlockBitMatrix pathsOfLengthTwo = edges.product(edges, 4);
    assertThat(
            measureShuffleBytes(() ->
                assertThat(pathsOfLengthTwo.positions().collect())
                    .containsExactly(new long[] {3, 1000})))
        .isLessThan(2000);
  }

  @Test
  void productShufflesEachOperandOncePerGridRowOrColumn() throws Exception {
    BlockBitMatrix dense = generateRandomMatrix(2048, 512, 0.5);
    long bytes = 2048 * 2048 / 8;
    // Four tasks form a 2 x 2 grid, so each of the two operands is shuffled twice.
    assertThat(measureShuffleBytes(() -> dense.gf2Product(dense, 4).cardinality()))
        .isBetween(4 * bytes, 4 * bytes * 101 / 100);
  }

  @Test
  void taskGridDependsOnShapeAndResultSize() {
    BlockLayout tall = new BlockLayout(1 << 20, 8192, 8192);
    BlockProduct grid = BlockProduct.plan(tall, new BlockLayout(8192, 1 << 14, 8192), false, 16);
    assertThat(List.of(grid.gridRows(), grid.gridColumns())).containsExactly(16, 1);
    // The result has 128 GiB, and a task computes at most 512 MiB of it.
    assertThat(BlockProduct.computeDefaultTaskCount(tall, new BlockLayout(8192, 1 << 20, 8192), 16))
        .isEqualTo(256);
  }

  @Test
  void invalidArgumentsAreRejected() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> generateRandomMatrix(10, 4, 1).product(generateRandomMatrix(10, 5, 1)))
        .withMessageContaining("in blocks of 4 cannot be multiplied by a 10 x 10");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> generateRandomMatrix(10, 4, 1).gf2Product(generateRandomMatrix(11, 4, 1)))
        .withMessageContaining("inner dimensions and the block sizes must match");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> generateRandomMatrix(10, 4, 1).product(generateRandomMatrix(10, 4, 1), 0))
        .withMessageContaining("taskCount must be from 1 to 16777216, but was 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> generateRandomMatrix(10, 0, 1))
        .withMessageContaining("blockSize must be from 1 to 32768, but was 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> generateRandomMatrix(1 << 20, 4, 1))
        .withMessageContaining("Increase blockSize");
    assertThatThrownBy(() -> countSetBits(1, 5))
        .hasMessageContaining("(1, 5) is outside the 5 x 5");
    assertThatThrownBy(() -> countSetBits(1)).hasMessageContaining("but got 1 numbers");
    var nullArrays = getSpark().parallelize(List.of(0), 1).<long[]>map(ignored -> null);
    assertThatThrownBy(BlockBitMatrix.fromPositions(nullArrays, 5, 5, 4)::cardinality)
        .hasMessageContaining("An array of positions is null");
    BlockBitMatrix wrongShape =
        BlockBitMatrix.generate(getSpark(), 3, 3, 3, (cl, _, _, _, _) -> BitMatrix.identity(cl, 2));
    assertThatThrownBy(wrongShape::cardinality)
        .hasMessageContaining("must be 3 x 3, but maker returned 2 x 2");
  }

  private static long countSetBits(long... pairs) {
    return BlockBitMatrix.fromPositions(getSpark().parallelize(List.of(pairs), 1), 5, 5, 4)
        .cardinality();
  }

  private static BlockBitMatrix generateRandomMatrix(int n, int blockSize, double density) {
    return BlockBitMatrix.generate(
        getSpark(),
        n,
        n,
        blockSize,
        (cl, row, column, height, width) ->
            BitMatrix.random(cl, height, width, density, row * n + column));
  }

  private static long measureShuffleBytes(Runnable job) throws Exception {
    AtomicLong bytes = new AtomicLong();
    SparkListener counter =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            bytes.addAndGet(end.taskMetrics().shuffleWriteMetrics().bytesWritten());
          }
        };
    getSpark().sc().listenerBus().waitUntilEmpty();
    getSpark().sc().addSparkListener(counter);
    job.run();
    getSpark().sc().listenerBus().waitUntilEmpty();
    getSpark().sc().removeSparkListener(counter);
    return bytes.get();
  }

  /** Rows whose blocks are dense, sparse and empty in turn. */
  private static List<BitSet> generateMixedDensityRows(
      int rows, int columns, int blockSize, int seed) {
    double[] densities = {0.5, 0.001, 0, 0.05};
    Random random = new Random(seed);
    List<BitSet> sets = Stream.generate(BitSet::new).limit(rows).toList();
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        sets.get(i)
            .set(j, random.nextDouble() < densities[(i / blockSize * seed + j / blockSize) % 4]);
      }
    }
    return sets;
  }

  private static List<BitSet> multiplyOnHost(List<BitSet> a, List<BitSet> b, boolean gf2) {
    return a.stream()
        .map(row -> {
          BitSet sum = new BitSet();
          row.stream().mapToObj(b::get).forEach(gf2 ? sum::xor : sum::or);
          return sum;
        })
        .toList();
  }
}
