package dev.cleat.spark;

import dev.cleat.Buffer;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import dev.cleat.spark.internal.BatchIterators;
import dev.cleat.spark.internal.InternalRowMapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * SHA-256 of the messages in an RDD or a Dataset. Each partition passes through its executor's
 * device in batches. Nothing is shuffled, and the order is preserved.
 */
public final class SparkSha256 {
  private static final int MAX_BATCH_MESSAGE_COUNT = 1 << 16;

  /** Lower than the limit for messages, since a batch of rows is buffered with all its columns. */
  private static final int MAX_BATCH_ROW_COUNT = 1 << 12;

  private static final long MAX_BATCH_ROW_BYTES = 8 << 20;

  private SparkSha256() {}

  /**
   * Hashes each message.
   *
   * @param messages the messages; a null message fails its task
   * @return the 32-byte digest of each message
   */
  public static JavaRDD<byte[]> digests(JavaRDD<byte[]> messages) {
    return messages.mapPartitions(
        partition -> BatchIterators.mapBatches(partition, () -> hashMessageBatch(partition)));
  }

  /**
   * Hashes arrays of fixed-length records. This is the fastest method, since Spark handles no
   * individual message.
   *
   * @param arrays arrays whose lengths are multiples of {@code recordBytes}
   * @param recordBytes the length of one record
   * @return for each array, the concatenated digests of its records
   * @throws IllegalArgumentException if {@code recordBytes} is below 1
   */
  public static JavaRDD<byte[]> records(JavaRDD<byte[]> arrays, long recordBytes) {
    if (recordBytes < 1) {
      throw new IllegalArgumentException(
          "recordBytes must be at least 1, but was " + recordBytes + ".");
    }
    return arrays.map(array -> {
      if (array == null) {
        throw new IllegalArgumentException("An array of records is null. Filter those out.");
      }
      return hashAndRead(Messages.records(TaskDevice.context(), array, recordBytes));
    });
  }

  /**
   * Appends a binary column with the digest of another column. Strings are hashed as UTF-8, and
   * null yields null.
   *
   * @param rows a classic Dataset, not one of Spark Connect
   * @param column the name of a binary or string column
   * @param name the name of the new column
   * @return the lazy result
   * @throws IllegalArgumentException if {@code column} has another type, or {@code name} exists
   */
  public static Dataset<Row> withDigests(Dataset<?> rows, String column, String name) {
    DataType type = rows.select(column).schema().fields()[0].dataType();
    if (!type.equals(DataTypes.BinaryType) && !(type instanceof StringType)) {
      throw new IllegalArgumentException(
          "The column \"%s\" must be binary or string, but is %s. Cast it first."
              .formatted(column, type.simpleString()));
    }
    if (Arrays.stream(rows.columns()).anyMatch(name::equalsIgnoreCase)) {
      throw new IllegalArgumentException(
          "There is a column \"%s\" already. Give the digests another name.".formatted(name));
    }
    int columnCount = rows.columns().length;
    // The second field carries the message until its digest replaces it.
    return InternalRowMapper.addColumnsKeepingIds(
        rows,
        copy ->
            InternalRowMapper.mapRows(
                    copy,
                    partition ->
                        BatchIterators.mapBatches(
                            partition, () -> hashRowBatch(partition, columnCount)),
                    functions.struct(functions.col("*")).as("kept"),
                    functions.col(column).cast(DataTypes.BinaryType).as("bytes"))
                .select(functions.col("kept.*"), functions.col("bytes").as(name)));
  }

  private static Iterator<byte[]> hashMessageBatch(Iterator<byte[]> messages) {
    return hashMessages(() -> BatchIterators.limit(messages, MAX_BATCH_MESSAGE_COUNT));
  }

  private static Iterator<InternalRow> hashRowBatch(
      Iterator<InternalRow> partition, int columnCount) {
    List<InternalRow> rows = new ArrayList<>();
    List<byte[]> messages = new ArrayList<>();
    for (long bytes = 0;
        rows.size() < MAX_BATCH_ROW_COUNT && bytes < MAX_BATCH_ROW_BYTES && partition.hasNext(); ) {
      UnsafeRow row = ((UnsafeRow) partition.next()).copy();
      rows.add(row);
      bytes += row.getSizeInBytes();
      if (!row.isNullAt(1)) {
        messages.add(row.getBinary(1));
      }
    }
    Iterator<byte[]> digests = hashMessages(messages);
    rows.replaceAll(row ->
        row.isNullAt(1)
            ? row
            : new GenericInternalRow(new Object[] {row.getStruct(0, columnCount), digests.next()}));
    return rows.iterator();
  }

  private static Iterator<byte[]> hashMessages(Iterable<byte[]> messages) {
    byte[] digests = hashAndRead(Messages.of(TaskDevice.context(), messages));
    return IntStream.range(0, digests.length / Sha256.BYTES)
        .mapToObj(i -> Arrays.copyOfRange(digests, i * Sha256.BYTES, (i + 1) * Sha256.BYTES))
        .iterator();
  }

  private static byte[] hashAndRead(Messages messages) {
    try (Buffer<byte[]> digests = Sha256.digests(messages)) {
      return digests.read();
    }
  }
}
