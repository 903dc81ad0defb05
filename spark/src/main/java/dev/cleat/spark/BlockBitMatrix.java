package dev.cleat.spark;

import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.bits.BitMatrix;
import dev.cleat.spark.internal.BlockCodec;
import dev.cleat.spark.internal.BlockLayout;
import dev.cleat.spark.internal.BlockPositions;
import dev.cleat.spark.internal.BlockProduct;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * A bit matrix that is distributed over a cluster in square blocks. Like an RDD, it is immutable
 * and lazy, and Spark recomputes a lost block.
 *
 * <pre>{@code
 * BlockBitMatrix edges = BlockBitMatrix.fromPositions(pairs, n, n, 8192).cache();
 * long twoSteps = edges.product(edges).cardinality();
 * }</pre>
 *
 * <p>A block has at most 32,768 rows, and the blocks at the bottom and right edges may be smaller.
 * An all-zero block is not stored, sent or multiplied, and a sparse block takes four bytes for each
 * set bit. A matrix has at most 65,536 blocks along each dimension.
 */
public final class BlockBitMatrix {
  /**
   * Generates one block on an executor. It must be deterministic, since Spark may call it again.
   */
  @FunctionalInterface
  public interface Maker extends Serializable {
    /**
     * Generates a block.
     *
     * @param context the context of the task
     * @param row the index of the block's first row in the whole matrix
     * @param column the index of the block's first column in the whole matrix
     * @param rows the block's row count
     * @param columns the block's column count
     * @return a new matrix of that shape
     */
    BitMatrix make(Context context, long row, long column, long rows, long columns);
  }

  /**
   * Computes a value from one block on an executor.
   *
   * @param <T> the type of the value
   */
  @FunctionalInterface
  public interface Reader<T> extends Serializable {
    /**
     * Computes the value for a block.
     *
     * @param row the index of the block's first row in the whole matrix
     * @param column the index of the block's first column in the whole matrix
     * @param block the block, which is closed after this call
     * @return the value
     */
    T read(long row, long column, BitMatrix block);
  }

  private final BlockLayout layout;
  private final JavaPairRDD<Long, byte[]> blocks;

  private BlockBitMatrix(BlockLayout layout, JavaPairRDD<Long, byte[]> blocks) {
    this.layout = layout;
    this.blocks = blocks;
  }

  /**
   * Distributes a copy of a matrix. Spark's driver keeps the blocks as broadcasts.
   *
   * @param spark the Spark context
   * @param matrix a matrix on a device of Spark's driver
   * @param blockSize the row and column count of a block, from 1 to 32,768
   * @return the distributed matrix
   * @throws IllegalArgumentException if {@code blockSize} or the shape is out of range
   */
  public static BlockBitMatrix of(JavaSparkContext spark, BitMatrix matrix, int blockSize) {
    BlockLayout layout = new BlockLayout(matrix.rows(), matrix.columns(), blockSize);
    int partitionCount = limitPartitionCount(spark.defaultParallelism(), layout);
    // A partition that is serialized with its task is limited to spark.rpc.message.maxSize.
    List<Broadcast<List<Tuple2<Long, byte[]>>>> broadcasts = new ArrayList<>();
    for (int partition = 0; partition < partitionCount; partition++) {
      List<Tuple2<Long, byte[]>> blocks = new ArrayList<>();
      for (long key : listPartitionKeys(layout, partition, partitionCount).toArray()) {
        try (BitMatrix block =
            matrix.submatrix(
                layout.getFirstRow(key),
                layout.getFirstColumn(key),
                layout.getRowCount(key),
                layout.getColumnCount(key))) {
          BlockCodec.encode(key, block).forEachRemaining(blocks::add);
        }
      }
      broadcasts.add(spark.broadcast(blocks));
    }
    return new BlockBitMatrix(
        layout,
        spark
            .parallelize(broadcasts, partitionCount)
            .flatMapToPair(partition -> partition.value().iterator()));
  }

  /**
   * Creates a matrix from the positions of its set bits. A position outside the matrix fails its
   * task.
   *
   * @param positions arrays of {@code row, column, row, column…}, in which a position may repeat
   * @param rows the row count
   * @param columns the column count
   * @param blockSize the row and column count of a block, from 1 to 32,768
   * @return the distributed matrix
   * @throws IllegalArgumentException if {@code blockSize} or the shape is out of range
   */
  public static BlockBitMatrix fromPositions(
      JavaRDD<long[]> positions, long rows, long columns, int blockSize) {
    BlockLayout layout = new BlockLayout(rows, columns, blockSize);
    int requestedCount =
        Math.max(positions.context().defaultParallelism(), positions.getNumPartitions());
    return new BlockBitMatrix(
        layout,
        new BlockPositions(layout)
            .toBlocks(positions, limitPartitionCount(requestedCount, layout)));
  }

  /**
   * Creates a matrix whose blocks the executors generate.
   *
   * @param spark the Spark context
   * @param rows the row count
   * @param columns the column count
   * @param blockSize the row and column count of a block, from 1 to 32,768
   * @param maker generates each block; the resources that it creates are closed afterwards
   * @return the distributed matrix
   * @throws IllegalArgumentException if {@code blockSize} or the shape is out of range
   */
  public static BlockBitMatrix generate(
      JavaSparkContext spark, long rows, long columns, int blockSize, Maker maker) {
    BlockLayout layout = new BlockLayout(rows, columns, blockSize);
    int partitionCount = limitPartitionCount(spark.defaultParallelism(), layout);
    return new BlockBitMatrix(
        layout,
        spark
            .parallelize(IntStream.range(0, partitionCount).boxed().toList(), partitionCount)
            .flatMap(partition -> listPartitionKeys(layout, partition, partitionCount).iterator())
            .flatMapToPair(key -> generateBlock(layout, key, maker)));
  }

  /** {@return the row count} */
  public long rows() {
    return layout.rows();
  }

  /** {@return the column count} */
  public long columns() {
    return layout.columns();
  }

  /** {@return the row and column count of a full block} */
  public int blockSize() {
    return layout.blockSize();
  }

  /**
   * Multiplies over the Boolean semiring. The task count is about Spark's default parallelism, or
   * higher if a task would hold over 512 MiB of the result.
   *
   * @param right the right operand
   * @return the lazy product
   * @throws IllegalArgumentException if the inner dimensions or the block sizes differ
   */
  public BlockBitMatrix product(BlockBitMatrix right) {
    return product(right, getDefaultTaskCount(right));
  }

  /**
   * Multiplies over the Boolean semiring with a chosen task count.
   *
   * @param right the right operand
   * @param taskCount the approximate task count. Fewer tasks shuffle fewer bytes, and each needs
   *     more memory.
   * @return the lazy product
   * @throws IllegalArgumentException if the inner dimensions or the block sizes differ, or {@code
   *     taskCount} is not from 1 to 2^24
   */
  public BlockBitMatrix product(BlockBitMatrix right, int taskCount) {
    return multiply(right, false, taskCount);
  }

  /**
   * Multiplies over GF(2), with the task count of {@link #product(BlockBitMatrix)}.
   *
   * @param right the right operand
   * @return the lazy product
   * @throws IllegalArgumentException if the inner dimensions or the block sizes differ
   */
  public BlockBitMatrix gf2Product(BlockBitMatrix right) {
    return gf2Product(right, getDefaultTaskCount(right));
  }

  /**
   * Multiplies over GF(2) with a chosen task count.
   *
   * @param right the right operand
   * @param taskCount the approximate task count. Fewer tasks shuffle fewer bytes, and each needs
   *     more memory.
   * @return the lazy product
   * @throws IllegalArgumentException if the inner dimensions or the block sizes differ, or {@code
   *     taskCount} is not from 1 to 2^24
   */
  public BlockBitMatrix gf2Product(BlockBitMatrix right, int taskCount) {
    return multiply(right, true, taskCount);
  }

  /**
   * Persists the blocks on the executors, in memory or on disk, when they are first computed.
   *
   * @return this matrix
   */
  public BlockBitMatrix cache() {
    blocks.persist(StorageLevel.MEMORY_AND_DISK());
    return this;
  }

  /**
   * Removes the blocks that {@link #cache} persisted.
   *
   * @return this matrix
   */
  public BlockBitMatrix unpersist() {
    blocks.unpersist();
    return this;
  }

  /**
   * Runs a job that counts the set bits.
   *
   * @return the number of set bits
   */
  public long cardinality() {
    return blocks.values().map(BlockCodec::countSetBits).fold(0L, Long::sum);
  }

  /**
   * {@return the positions of the set bits as {@code row, column, row, column…}, block by block}
   */
  public JavaRDD<long[]> positions() {
    return blocks.flatMap(new BlockPositions(layout)::listPositions);
  }

  /**
   * Computes a value from each block that has a set bit.
   *
   * @param <T> the type of the values
   * @param reader computes each value; the block and the resources that it creates are closed
   *     afterwards
   * @return the lazy values
   */
  @SuppressWarnings("try")
  public <T> JavaRDD<T> mapBlocks(Reader<T> reader) {
    // The lambda must not capture this matrix, which is not serializable.
    BlockLayout capturedLayout = layout;
    return blocks.map(block -> {
      Context context = TaskDevice.context();
      long key = block._1();
      try (Scope scope = context.scope()) {
        return reader.read(
            capturedLayout.getFirstRow(key),
            capturedLayout.getFirstColumn(key),
            BlockCodec.decode(context, capturedLayout, key, block._2()));
      }
    });
  }

  /**
   * Runs a job that copies the whole matrix to a device of Spark's driver. Its blocks count towards
   * {@code spark.driver.maxResultSize}.
   *
   * @param context the context of the result
   * @return a new matrix
   */
  public BitMatrix collect(Context context) {
    try (Scope scope = context.scope()) {
      BitMatrix matrix = BitMatrix.zeros(context, rows(), columns());
      for (Tuple2<Long, byte[]> entry : blocks.collect()) {
        try (BitMatrix block = BlockCodec.decode(context, layout, entry._1(), entry._2())) {
          block.copyTo(matrix, layout.getFirstRow(entry._1()), layout.getFirstColumn(entry._1()));
        }
      }
      return scope.keep(matrix);
    }
  }

  @Override
  public String toString() {
    return layout.toString();
  }

  private int getDefaultTaskCount(BlockBitMatrix right) {
    return BlockProduct.computeDefaultTaskCount(
        layout, right.layout, blocks.context().defaultParallelism());
  }

  private BlockBitMatrix multiply(BlockBitMatrix right, boolean gf2, int taskCount) {
    BlockProduct product = BlockProduct.plan(layout, right.layout, gf2, taskCount);
    return new BlockBitMatrix(product.getResultLayout(), product.multiply(blocks, right.blocks));
  }

  @SuppressWarnings("try")
  private static Iterator<Tuple2<Long, byte[]>> generateBlock(
      BlockLayout layout, long key, Maker maker) {
    Context context = TaskDevice.context();
    int rows = layout.getRowCount(key);
    int columns = layout.getColumnCount(key);
    try (Scope scope = context.scope()) {
      BitMatrix block =
          Objects.requireNonNull(
              maker.make(
                  context, layout.getFirstRow(key), layout.getFirstColumn(key), rows, columns),
              "maker must return a matrix for each block, but returned null.");
      if (block.rows() != rows || block.columns() != columns) {
        throw new IllegalArgumentException(
            "The block at (%s, %s) must be %s x %s, but maker returned %s x %s."
                .formatted(
                    layout.getFirstRow(key),
                    layout.getFirstColumn(key),
                    rows,
                    columns,
                    block.rows(),
                    block.columns()));
      }
      return BlockCodec.encode(key, block);
    }
  }

  private static int limitPartitionCount(int requestedCount, BlockLayout layout) {
    return (int) Math.max(1, Math.min(requestedCount, layout.getBlockCount()));
  }

  private static LongStream listPartitionKeys(
      BlockLayout layout, int partition, int partitionCount) {
    return LongStream.iterate(partition, i -> i < layout.getBlockCount(), i -> i + partitionCount)
        .map(layout::getKeyAt);
  }
}
