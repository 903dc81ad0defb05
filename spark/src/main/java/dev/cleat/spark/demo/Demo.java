package dev.cleat.spark.demo;

import static dev.cleat.spark.SparkKernel.Argument.INPUT;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.bits.BitMatrix;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import dev.cleat.spark.BlockBitMatrix;
import dev.cleat.spark.SparkKernel;
import dev.cleat.spark.SparkSha256;
import dev.cleat.spark.TaskDevice;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** A kernel, both products and SHA-256 on two executors, each checked against one device. */
public final class Demo {
  static final String COLLATZ =
      """
      kernel void collatz(global ulong* x) {
        ulong n = x[get_global_id(0)], steps = 0;
        for (; n > 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
        x[get_global_id(0)] = steps;
      }\
      """;

  private static final int PARTITION_COUNT = 4;
  private static final int NUMBER_COUNT = 1_000_000;
  private static final int MATRIX_SIZE = 10_000;
  private static final int BLOCK_SIZE = 4096;
  private static final int MESSAGE_COUNT = 100_000;

  private Demo() {}

  /** Exits with 1 if the cluster and the device disagree. */
  public static void main(String[] args) {
    System.out.println("Starting a Spark cluster of two executor processes on loopback");
    boolean passed;
    try (Context cl = Context.open();
        LocalCluster cluster = LocalCluster.startWithTwoExecutors(new SparkConf())) {
      passed = runAll(cluster.getSparkContext(), cl);
    }
    System.exit(passed ? 0 : 1);
  }

  private static boolean runAll(JavaSparkContext spark, Context cl) {
    spark
        .parallelize(List.of(0, 1), 2)
        .map(_ -> ProcessHandle.current().pid() + " has " + TaskDevice.context().device().name())
        .collect()
        .forEach(executor -> System.out.println("  process " + executor));
    List<Boolean> results =
        List.of(runKernel(spark, cl), runProducts(spark, cl), runHashes(spark, cl));
    return !results.contains(false);
  }

  private static boolean runKernel(JavaSparkContext spark, Context cl) {
    System.out.printf("%nA kernel counts the Collatz steps of 1 to %,d%n", NUMBER_COUNT);
    int partitionSize = NUMBER_COUNT / PARTITION_COUNT;
    long[] steps =
        spark
            .parallelize(IntStream.range(0, PARTITION_COUNT).boxed().toList(), PARTITION_COUNT)
            .map(partition ->
                LongStream.range(0, partitionSize)
                    .map(i -> (long) partition * partitionSize + i + 1)
                    .toArray())
            .mapPartitions(SparkKernel.of(COLLATZ).inPlace(Type.ULONG, INPUT))
            .collect()
            .stream()
            .flatMapToLong(Arrays::stream)
            .toArray();
    Buffer<long[]> local = cl.buffer(LongStream.rangeClosed(1, NUMBER_COUNT).toArray());
    cl.kernel(COLLATZ).run(Range.of(NUMBER_COUNT), local);
    int longest =
        IntStream.range(0, NUMBER_COUNT).reduce(0, (best, i) -> steps[i] > steps[best] ? i : best);
    return printResult(
        "%,d takes the most, %d".formatted(longest + 1, steps[longest]),
        Arrays.equals(steps, local.read()));
  }

  private static boolean runProducts(JavaSparkContext spark, Context cl) {
    System.out.printf(
        "%nA random %,d x %<,d bit matrix is squared in blocks of %,d%n", MATRIX_SIZE, BLOCK_SIZE);
    BitMatrix local = BitMatrix.random(cl, MATRIX_SIZE, MATRIX_SIZE, 0.01, 1);
    BlockBitMatrix distributed = BlockBitMatrix.of(spark, local, BLOCK_SIZE);
    BitMatrix paths = distributed.product(distributed).collect(cl);
    boolean booleanMatches =
        printResult(
            "Boolean: %,d set bits".formatted(paths.cardinality()),
            paths.contentEquals(local.product(local)));
    BitMatrix parities = distributed.gf2Product(distributed).collect(cl);
    return printResult(
            "GF(2):   %,d set bits".formatted(parities.cardinality()),
            parities.contentEquals(local.gf2Product(local)))
        && booleanMatches;
  }

  private static boolean runHashes(JavaSparkContext spark, Context cl) {
    System.out.printf("%nSHA-256 of the numbers below %,d, as text%n", MESSAGE_COUNT);
    List<byte[]> messages =
        IntStream.range(0, MESSAGE_COUNT)
            .mapToObj(i -> Integer.toString(i).getBytes(StandardCharsets.UTF_8))
            .toList();
    List<String> digests =
        SparkSha256.digests(spark.parallelize(messages, PARTITION_COUNT)).collect().stream()
            .flatMap(digest -> Sha256.hex(digest).stream())
            .toList();
    String minDigest = digests.stream().min(String::compareTo).orElseThrow();
    return printResult(
        "%,d has the smallest, %.16s...".formatted(digests.indexOf(minDigest), minDigest),
        digests.equals(Sha256.hex(Sha256.digests(Messages.of(cl, messages)))));
  }

  private static boolean printResult(String result, boolean matches) {
    System.out.printf("  %-44s One device %s.%n", result, matches ? "agrees" : "DISAGREES");
    return matches;
  }
}
