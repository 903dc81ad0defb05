package dev.cleat.spark.demo;

import static dev.cleat.spark.SparkKernel.Argument.INPUT;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.bits.BitMatrix;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import dev.cleat.spark.BlockBitMatrix;
import dev.cleat.spark.SparkKernel;
import dev.cleat.spark.SparkSha256;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/**
 * Times the same work on two executors and in one JVM. All share one device, so the difference is
 * Spark's overhead. Inputs are cached, and each result is reduced to a checksum that must match.
 */
public final class SparkBenchmark {
  private static final String ROW_FORMAT = "| %-46s | %10s | %10s | %10s | %6s |%n";

  /** On two cores, the executors' JIT compilers need about this many rounds for a Dataset. */
  private static final int WARMUP_ROUND_COUNT = 10;

  private static final int ROUND_COUNT = 5;
  private static final int PARTITION_COUNT = 2;
  private static final int ARRAY_BYTES = 4 << 20;
  private static final int RECORD_BYTES = 32;
  private static final int BLOCK_SIZE = 8192;

  private final JavaSparkContext spark;
  private final Context cl;

  private SparkBenchmark(JavaSparkContext spark, Context cl) {
    this.spark = spark;
    this.cl = cl;
  }

  /** Prints a Markdown table. */
  public static void main(String[] args) {
    // Waiting for the executor that caches a partition is faster than fetching the partition.
    SparkConf settings =
        new SparkConf()
            .set("spark.executor.memory", "4g")
            .set("spark.driver.maxResultSize", "2g")
            .set("spark.locality.wait", "30s");
    try (Context cl = Context.open();
        LocalCluster cluster = LocalCluster.startWithTwoExecutors(settings)) {
      System.out.printf("%s, Java %s%n%n", cl.device(), Runtime.version().feature());
      System.out.printf(ROW_FORMAT, "Work", "Spark", "One JVM", "Overhead", "Speed-up");
      System.out.printf(ROW_FORMAT, "-".repeat(46), "---:", "---:", "---:", "---:");
      new SparkBenchmark(cluster.getSparkContext(), cl).measureAll();
    }
  }

  private void measureAll() {
    String triple = "kernel void triple(global ulong* x) { x[get_global_id(0)] *= 3; }";
    measureKernel("A multiplication over 512 MiB", triple, 128, ARRAY_BYTES / Long.BYTES);
    measureKernel("Collatz steps over 32 MiB", Demo.COLLATZ, 8, ARRAY_BYTES / Long.BYTES);
    measureRecordHashes(128);
    measureMessageHashes(1 << 21);
    measureProduct(16_384, true);
    measureProduct(32_768, true);
    measureProduct(32_768, false);
    measureKernel("A kernel over 2 arrays of 100,003 elements", triple, 2, 100_003);
    measureMessageHashes(10_006);
    measureProduct(1001, true);
    measureKernel("A kernel over 2 arrays of 1 element", triple, 2, 1);
  }

  private void measureKernel(String label, String source, int count, int length) {
    JavaRDD<long[]> distributed =
        generateCachedRdd(
            count, i -> LongStream.range(0, length).map(j -> (long) i * length + j).toArray());
    List<long[]> local = distributed.collect();
    JavaRDD<long[]> results =
        distributed.mapPartitions(SparkKernel.of(source).inPlace(Type.LONG, INPUT));
    Kernel kernel = cl.kernel(source);
    compare(
        label,
        () -> results.map(array -> array[length - 1]).reduce(Long::sum),
        () -> {
          long sum = 0;
          for (long[] array : local) {
            try (Buffer<long[]> buffer = cl.buffer(array)) {
              kernel.run(Range.of(length), buffer);
              sum += buffer.read()[length - 1];
            }
          }
          return sum;
        });
    distributed.unpersist(true);
  }

  private void measureRecordHashes(int count) {
    JavaRDD<byte[]> distributed =
        generateCachedRdd(count, i -> generateRandomBytes(i, ARRAY_BYTES));
    List<byte[]> local = distributed.collect();
    compare(
        "SHA-256 of %s MiB of 32-byte records".formatted(count * (ARRAY_BYTES >> 20)),
        () ->
            SparkSha256.records(distributed, RECORD_BYTES).map(a -> a[0] & 0xFFL).reduce(Long::sum),
        () ->
            local.stream()
                .mapToLong(a -> hashAndRead(Messages.records(cl, a, RECORD_BYTES))[0] & 0xFF)
                .sum());
    distributed.unpersist(true);
  }

  private void measureMessageHashes(int count) {
    JavaRDD<byte[]> distributed =
        generateCachedRdd(count, i -> generateRandomBytes(i, RECORD_BYTES));
    List<byte[]> local =
        IntStream.range(0, count).mapToObj(i -> generateRandomBytes(i, RECORD_BYTES)).toList();
    LongSupplier inOneJvm =
        () -> {
          byte[] digests = hashAndRead(Messages.of(cl, local));
          return IntStream.range(0, count).filter(i -> digests[i * Sha256.BYTES] >= 0).count();
        };
    String labelPrefix = String.format(Locale.ROOT, "SHA-256 of %,d ", count);
    compare(
        labelPrefix + "byte[32]",
        () -> SparkSha256.digests(distributed).filter(d -> d[0] >= 0).count(),
        inOneJvm);
    Dataset<byte[]> rows =
        SparkSession.builder().getOrCreate().createDataset(distributed.rdd(), Encoders.BINARY());
    compare(
        labelPrefix + "rows of a Dataset",
        () -> SparkSha256.withDigests(rows, "value", "sha").where("sha < x'80'").count(),
        inOneJvm);
    compare(
        "The same by Spark's sha2, without Cleat",
        () -> rows.where("sha2(value, 256) < '8'").count(),
        inOneJvm);
    distributed.unpersist(true);
  }

  private void measureProduct(int n, boolean gf2) {
    // Half of the result bits are set in both cases.
    double density = gf2 ? 0.5 : Math.sqrt(Math.log(2) / n);
    BlockBitMatrix distributed =
        BlockBitMatrix.generate(
                spark,
                n,
                n,
                BLOCK_SIZE,
                (context, row, column, rows, columns) ->
                    BitMatrix.random(context, rows, columns, density, row * n + column))
            .cache();
    try (BitMatrix local = distributed.collect(cl)) {
      compare(
          String.format(Locale.ROOT, "%s product, n = %,d", gf2 ? "GF(2)" : "Boolean", n),
          () ->
              (gf2 ? distributed.gf2Product(distributed) : distributed.product(distributed))
                  .cardinality(),
          () -> {
            try (BitMatrix result = gf2 ? local.gf2Product(local) : local.product(local)) {
              return result.cardinality();
            }
          });
    }
    distributed.unpersist();
  }

  private <T> JavaRDD<T> generateCachedRdd(int count, Function<Integer, T> generator) {
    int partitionSize = count / PARTITION_COUNT;
    return spark
        .parallelize(IntStream.range(0, PARTITION_COUNT).boxed().toList(), PARTITION_COUNT)
        .flatMap(partition ->
            IntStream.range(partition * partitionSize, (partition + 1) * partitionSize).iterator())
        .map(generator)
        .cache();
  }

  private static byte[] generateRandomBytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  private static byte[] hashAndRead(Messages messages) {
    try (Buffer<byte[]> digests = Sha256.digests(messages)) {
      return digests.read();
    }
  }

  /**
   * Alternates between both implementations, so that drift in machine speed affects them equally.
   */
  private static void compare(String label, LongSupplier onSpark, LongSupplier inOneJvm) {
    double[] sparkMillis = new double[ROUND_COUNT];
    double[] localMillis = new double[ROUND_COUNT];
    for (int round = -WARMUP_ROUND_COUNT; round < ROUND_COUNT; round++) {
      long start = System.nanoTime();
      long sparkResult = onSpark.getAsLong();
      long sparkEnd = System.nanoTime();
      long localResult = inOneJvm.getAsLong();
      localMillis[Math.max(0, round)] = (System.nanoTime() - sparkEnd) / 1e6;
      sparkMillis[Math.max(0, round)] = (sparkEnd - start) / 1e6;
      if (sparkResult != localResult) {
        throw new IllegalStateException(
            "Wrong result: " + label + ": " + sparkResult + ", " + localResult);
      }
    }
    double sparkMedian = computeMedian(sparkMillis);
    double localMedian = computeMedian(localMillis);
    String speedUp = String.format(Locale.ROOT, "%.2gx", localMedian / sparkMedian);
    System.out.printf(
        ROW_FORMAT,
        label,
        formatMillis(sparkMedian),
        formatMillis(localMedian),
        formatMillis(sparkMedian - localMedian),
        speedUp);
  }

  private static double computeMedian(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }

  private static String formatMillis(double millis) {
    return String.format(Locale.ROOT, Math.abs(millis) < 10 ? "%.2f ms" : "%,.0f ms", millis);
  }
}
