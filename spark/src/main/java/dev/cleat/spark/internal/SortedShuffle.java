package dev.cleat.spark.internal;

import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.rdd.ShuffledRDD;
import scala.math.Ordering;
import scala.reflect.ClassTag;

/**
 * A shuffle of byte arrays whose keys hold a partition index in the high bits and a sort key in the
 * low bits.
 */
final class SortedShuffle extends Partitioner {
  private static final long serialVersionUID = 1;

  /** The bit width of the sort key. */
  static final int SORT_KEY_BITS = 2 * BlockLayout.INDEX_BITS + 1;

  /** More tasks than this would overwhelm Spark's scheduler. */
  static final int MAX_PARTITION_COUNT = 1 << 24;

  private final int partitionCount;

  private SortedShuffle(int partitionCount) {
    this.partitionCount = partitionCount;
  }

  static long packKey(long partition, long sortKey) {
    return partition << SORT_KEY_BITS | sortKey;
  }

  @SuppressWarnings("unchecked") // Scala's long is Object to Java.
  static JavaPairRDD<Long, byte[]> repartitionAndSort(
      JavaPairRDD<Long, byte[]> pairs, int partitionCount) {
    // With these class tags, which its Java API drops, Spark selects Kryo for any job. Java
    // serialization would retain a hundred blocks in each stream.
    ClassTag<Long> keyTag = (ClassTag<Long>) (ClassTag<?>) ClassTag.Long();
    ClassTag<byte[]> valueTag = ClassTag.apply(byte[].class);
    ShuffledRDD<Long, byte[], byte[]> shuffled =
        new ShuffledRDD<>(
            pairs.rdd(), new SortedShuffle(partitionCount), keyTag, valueTag, valueTag);
    return JavaPairRDD.fromRDD(
        shuffled.setKeyOrdering((Ordering<Long>) (Ordering<?>) Ordering.Long$.MODULE$),
        keyTag,
        valueTag);
  }

  @Override
  public int numPartitions() {
    return partitionCount;
  }

  @Override
  public int getPartition(Object key) {
    return (int) ((Long) key >> SORT_KEY_BITS);
  }
}
