package dev.cleat.spark.internal;

import dev.cleat.Context;
import dev.cleat.bits.BitMatrix;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaPairRDD;
import scala.Tuple2;

/**
 * A distributed matrix product in one shuffle. The result's blocks are distributed block-cyclically
 * over a grid of tasks. Each task accumulates its blocks on the device, so no partial sum is
 * shuffled. A left block is replicated to one row of the grid, and a right block to one column.
 *
 * <p>Blocks arrive sorted by inner index (a left block's column, a right block's row), left before
 * right. Apart from its accumulators, a task therefore holds only the left blocks of one inner
 * index.
 *
 * @param gf2 true for a product over GF(2), and false for a Boolean one
 * @param gridRows the row count of the task grid
 * @param gridColumns the column count of the task grid
 */
public record BlockProduct(
    BlockLayout left, BlockLayout right, boolean gf2, int gridRows, int gridColumns)
    implements Serializable {
  /** The limit from which the default task count follows. */
  private static final double MAX_RESULT_BYTES_PER_TASK = 512 << 20;

  /** A block's sort key is, from the high bits down: inner index, this flag, outer index. */
  private static final long RIGHT_OPERAND_FLAG = 1L << BlockLayout.INDEX_BITS;

  /** Returns {@code parallelism}, or more if a task's part of the result would be too large. */
  public static int computeDefaultTaskCount(BlockLayout left, BlockLayout right, int parallelism) {
    double minTaskCount =
        Math.ceil((double) left.rows() * right.columns() / Byte.SIZE / MAX_RESULT_BYTES_PER_TASK);
    return (int) Math.min(SortedShuffle.MAX_PARTITION_COUNT, Math.max(parallelism, minTaskCount));
  }

  /**
   * Selects the grid of at least {@code taskCount} tasks that shuffles the fewest bytes. A grid has
   * at most one task for each block of the result.
   */
  public static BlockProduct plan(BlockLayout left, BlockLayout right, boolean gf2, int taskCount) {
    if (left.columns() != right.rows() || left.blockSize() != right.blockSize()) {
      throw new IllegalArgumentException(
          "A %s cannot be multiplied by a %s. The inner dimensions and the block sizes must match."
              .formatted(left, right));
    }
    if (taskCount < 1 || taskCount > SortedShuffle.MAX_PARTITION_COUNT) {
      throw new IllegalArgumentException(
          "taskCount must be from 1 to %s, but was %s."
              .formatted(SortedShuffle.MAX_PARTITION_COUNT, taskCount));
    }
    int blockRowCount = Math.max(1, left.getBlockRowCount());
    int blockColumnCount = Math.max(1, right.getBlockColumnCount());
    BlockProduct best = new BlockProduct(left, right, gf2, blockRowCount, blockColumnCount);
    for (int gridRows = 1; gridRows <= blockRowCount; gridRows++) {
      BlockProduct grid =
          new BlockProduct(left, right, gf2, gridRows, Math.ceilDiv(taskCount, gridRows));
      if (grid.gridColumns <= blockColumnCount
          && grid.computeShuffleCost() < best.computeShuffleCost()) {
        best = grid;
      }
    }
    return best;
  }

  public BlockLayout getResultLayout() {
    return new BlockLayout(left.rows(), right.columns(), left.blockSize());
  }

  public JavaPairRDD<Long, byte[]> multiply(
      JavaPairRDD<Long, byte[]> leftBlocks, JavaPairRDD<Long, byte[]> rightBlocks) {
    JavaPairRDD<Long, byte[]> replicas =
        leftBlocks
            .flatMapToPair(this::replicateLeftBlock)
            .union(rightBlocks.flatMapToPair(this::replicateRightBlock));
    return SortedShuffle.repartitionAndSort(replicas, gridRows * gridColumns)
        .mapPartitionsToPair(this::multiplyPartition);
  }

  /** Returns the number of bits shuffled for each unit of the inner dimension. */
  private long computeShuffleCost() {
    return gridColumns * left.rows() + gridRows * right.columns();
  }

  private Iterator<Tuple2<Long, byte[]>> replicateLeftBlock(Tuple2<Long, byte[]> block) {
    int row = BlockLayout.unpackRow(block._1());
    return replicateBlock(
        IntStream.range(0, gridColumns)
            .map(gridColumn -> row % gridRows * gridColumns + gridColumn),
        BlockLayout.unpackColumn(block._1()),
        row,
        block._2());
  }

  private Iterator<Tuple2<Long, byte[]>> replicateRightBlock(Tuple2<Long, byte[]> block) {
    int column = BlockLayout.unpackColumn(block._1());
    return replicateBlock(
        IntStream.range(0, gridRows).map(gridRow -> gridRow * gridColumns + column % gridColumns),
        BlockLayout.unpackRow(block._1()),
        RIGHT_OPERAND_FLAG | column,
        block._2());
  }

  private static Iterator<Tuple2<Long, byte[]>> replicateBlock(
      IntStream tasks, long innerIndex, long flaggedIndex, byte[] bytes) {
    long sortKey = innerIndex << (BlockLayout.INDEX_BITS + 1) | flaggedIndex;
    return tasks
        .mapToObj(task -> new Tuple2<>(SortedShuffle.packKey(task, sortKey), bytes))
        .iterator();
  }

  private Iterator<Tuple2<Long, byte[]>> multiplyPartition(Iterator<Tuple2<Long, byte[]>> blocks) {
    Map<Long, BitMatrix> accumulators = new TreeMap<>();
    Map<Integer, BitMatrix> leftBlocks = new HashMap<>();
    for (int previousInnerIndex = -1; blocks.hasNext(); ) {
      Tuple2<Long, byte[]> block = blocks.next();
      Context context = TaskContexts.getCurrent();
      int innerIndex = (int) (block._1() >> (BlockLayout.INDEX_BITS + 1)) & BlockLayout.INDEX_MASK;
      int index = (int) (block._1() & BlockLayout.INDEX_MASK);
      if (innerIndex != previousInnerIndex) {
        closeAll(leftBlocks);
        previousInnerIndex = innerIndex;
      }
      if ((block._1() & RIGHT_OPERAND_FLAG) == 0) {
        leftBlocks.put(
            index,
            BlockCodec.decode(context, left, BlockLayout.packKey(index, innerIndex), block._2()));
      } else if (!leftBlocks.isEmpty()) {
        try (BitMatrix b =
            BlockCodec.decode(context, right, BlockLayout.packKey(innerIndex, index), block._2())) {
          leftBlocks.forEach(
              (row, a) -> accumulateProduct(accumulators, BlockLayout.packKey(row, index), a, b));
        }
      }
    }
    closeAll(leftBlocks);
    Iterator<Map.Entry<Long, BitMatrix>> results = accumulators.entrySet().iterator();
    return BatchIterators.mapBatches(
        results,
        () -> {
          Map.Entry<Long, BitMatrix> result = results.next();
          try (BitMatrix accumulator = result.getValue()) {
            return BlockCodec.encode(result.getKey(), accumulator);
          }
        });
  }

  private void accumulateProduct(
      Map<Long, BitMatrix> accumulators, long key, BitMatrix a, BitMatrix b) {
    accumulators.compute(
        key,
        (_, accumulator) -> {
          if (accumulator == null) {
            return gf2 ? a.gf2Product(b) : a.product(b);
          }
          return gf2 ? accumulator.addGf2Product(a, b) : accumulator.addProduct(a, b);
        });
  }

  private static void closeAll(Map<Integer, BitMatrix> blocks) {
    blocks.values().forEach(BitMatrix::close);
    blocks.clear();
  }
}
