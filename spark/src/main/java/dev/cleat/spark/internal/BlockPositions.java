package dev.cleat.spark.internal;

import dev.cleat.bits.BitMatrix;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.BufferedIterator;
import scala.jdk.javaapi.CollectionConverters;

/** Converts between the encoded blocks of a matrix and the positions of its set bits. */
public record BlockPositions(BlockLayout layout) implements Serializable {
  /** The number of positions that a task buffers before it emits them. */
  private static final int BATCH_POSITION_COUNT = 1 << 20;

  /** Shuffles four bytes for each position, and merges each block's fragments on the device. */
  public JavaPairRDD<Long, byte[]> toBlocks(JavaRDD<long[]> positions, int partitionCount) {
    JavaPairRDD<Long, byte[]> fragments =
        positions.mapPartitionsToPair(partition ->
            BatchIterators.mapBatches(
                partition, () -> splitBatchByBlock(partition, partitionCount)));
    return SortedShuffle.repartitionAndSort(fragments, partitionCount)
        .mapPartitionsToPair(partition -> {
          BufferedIterator<Tuple2<Long, byte[]>> peekable =
              CollectionConverters.asScala(partition).buffered();
          return BatchIterators.mapBatches(
              CollectionConverters.asJava(peekable), () -> mergeNextBlock(peekable));
        });
  }

  /** Lists a block's set bits in batches of {@code row, column, row, column…}. */
  public Iterator<long[]> listPositions(Tuple2<Long, byte[]> block) {
    long key = block._1();
    PrimitiveIterator.OfInt coordinates =
        BlockCodec.decodeCoordinates(block._2(), layout.getRowCount(key)).iterator();
    return BatchIterators.mapBatches(
        coordinates,
        () -> {
          IntStream.Builder batch = IntStream.builder();
          for (int i = 0; i < BATCH_POSITION_COUNT && coordinates.hasNext(); i++) {
            batch.add(coordinates.nextInt());
          }
          return List.of(
                  BlockCodec.toPositions(
                      batch.build().toArray(), layout.getFirstRow(key), layout.getFirstColumn(key)))
              .iterator();
        });
  }

  private Iterator<Tuple2<Long, byte[]>> splitBatchByBlock(
      Iterator<long[]> arrays, int partitionCount) {
    int blockSize = layout.blockSize();
    Map<Long, IntStream.Builder> fragments = new HashMap<>();
    for (long positionCount = 0; positionCount < BATCH_POSITION_COUNT && arrays.hasNext(); ) {
      long[] pairs = checkPositions(arrays.next());
      for (int i = 0; i < pairs.length; i += 2, positionCount++) {
        long blockIndex =
            pairs[i] / blockSize * layout.getBlockColumnCount() + pairs[i + 1] / blockSize;
        fragments
            .computeIfAbsent(blockIndex, _ -> IntStream.builder())
            .add(BlockCodec.packCoordinate(pairs[i] % blockSize, pairs[i + 1] % blockSize));
      }
    }
    return fragments.entrySet().stream()
        .map(fragment ->
            new Tuple2<>(
                SortedShuffle.packKey(
                    fragment.getKey() % partitionCount, layout.getKeyAt(fragment.getKey())),
                BlockCodec.encodeSparse(fragment.getValue().build().toArray())))
        .iterator();
  }

  private Iterator<Tuple2<Long, byte[]>> mergeNextBlock(
      BufferedIterator<Tuple2<Long, byte[]>> fragments) {
    long shuffleKey = fragments.head()._1();
    long key =
        BlockLayout.packKey(
            BlockLayout.unpackRow(shuffleKey), BlockLayout.unpackColumn(shuffleKey));
    try (BitMatrix block =
        BlockCodec.decode(TaskContexts.getCurrent(), layout, key, fragments.next()._2())) {
      while (fragments.hasNext() && fragments.head()._1() == shuffleKey) {
        BlockCodec.addSparse(block, fragments.next()._2());
      }
      return BlockCodec.encode(key, block);
    }
  }

  private long[] checkPositions(long @Nullable [] pairs) {
    if (pairs == null) {
      throw new IllegalArgumentException("An array of positions is null. Filter those out.");
    }
    if (pairs.length % 2 != 0) {
      throw new IllegalArgumentException(
          "positions must hold pairs of a row and a column, but got " + pairs.length + " numbers.");
    }
    for (int i = 0; i < pairs.length; i += 2) {
      long row = pairs[i];
      long column = pairs[i + 1];
      if (row < 0 || row >= layout.rows() || column < 0 || column >= layout.columns()) {
        throw new IndexOutOfBoundsException(
            "(%s, %s) is outside the %s.".formatted(row, column, layout));
      }
    }
    return pairs;
  }
}
