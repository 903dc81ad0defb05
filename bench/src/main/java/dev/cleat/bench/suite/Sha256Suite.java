package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.CLOJURE;
import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Metric;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.peer.JavaSha256;
import dev.cleat.bench.workload.HashWorkloads;
import dev.cleat.bench.workload.Sha256Input;
import dev.cleat.hash.Sha256;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * SHA-256 against {@code MessageDigest} on all cores. The peer reads one flat array, and writes its
 * digests to an existing array. Every digest is compared with the peer's.
 */
final class Sha256Suite {
  /**
   * Messages from the start of the random data.
   *
   * @param description the length or type of one message
   * @param offsets the offset of message i in the data, for i up to and including {@code count}
   */
  private record MessageSet(
      int count, String description, IntUnaryOperator offsets, Sha256Input input) {
    String getName(String variant) {
      return Formats.format("%,d × %s, %s", count, description, variant);
    }

    int countBytes() {
      return offsets.applyAsInt(count);
    }
  }

  private static final int RANDOM_CHUNK_BYTES = 1 << 16;
  private static final int WARM_UP_MESSAGE_COUNT = 1 << 17;

  private final Context context;
  private final ResultTable table = new ResultTable("SHA-256");
  private final byte[] hostData;
  private final Buffer<byte[]> data;
  private final byte[] expected;
  private final byte[] actual;

  private Sha256Suite(Context context, int byteCount) {
    this.context = context;
    hostData = new byte[byteCount];
    IntStream.range(0, byteCount / RANDOM_CHUNK_BYTES)
        .parallel()
        .forEach(chunkIndex -> {
          byte[] chunk = new byte[RANDOM_CHUNK_BYTES];
          new SplittableRandom(chunkIndex).nextBytes(chunk);
          System.arraycopy(chunk, 0, hostData, chunkIndex * chunk.length, chunk.length);
        });
    data = context.buffer(Type.UCHAR, hostData);
    expected = new byte[byteCount];
    actual = new byte[byteCount];
  }

  static void run(SuiteConfig config) {
    int maxCount = config.isGpu() ? 1 << 23 : 1 << 21;
    new Sha256Suite(config.context(), maxCount * Sha256.BYTES).measureAll(maxCount);
  }

  private void measureAll(int maxCount) {
    Workload warmUp =
        createDeviceRecords(WARM_UP_MESSAGE_COUNT, 32).input.createDigests("warm-up", _ -> true);
    Timer.warmUp(warmUp.createTask(context, JAVA));
    Timer.warmUp(warmUp.createTask(context, CLOJURE));
    measureOnDevice(createDeviceRecords(maxCount, 32));
    // 55 bytes is the longest message that fits in one block with its padding.
    measureOnDevice(createDeviceRecords(maxCount / 2, 55));
    measureOnDevice(createDeviceRecords(maxCount / 32, 1001));
    measureOnDevice(createMixedLengths(maxCount / 8, 300));
    measureOnDevice(createDeviceRecords(16, 4 << 20));
    measureOnDevice(createDeviceRecords(1000, 32));
    for (int count : new int[] {1000, 10_000, 100_000, maxCount / 4}) {
      measureHostToHost(createHostRecords(count, 32));
    }
    measureHostToHost(createHostArrays(maxCount / 16, 32));
    measureMerkleRoot(createDeviceRecords(maxCount / 4, 32));
  }

  private MessageSet createDeviceRecords(int count, int recordBytes) {
    Buffer<byte[]> records = data.slice(0, (long) count * recordBytes);
    return new MessageSet(
        count,
        Formats.formatBytes(recordBytes),
        i -> i * recordBytes,
        Sha256Input.ofRecords(records, recordBytes));
  }

  private MessageSet createHostRecords(int count, int recordBytes) {
    byte[] records = Arrays.copyOf(hostData, count * recordBytes);
    return new MessageSet(
        count,
        Formats.formatBytes(recordBytes),
        i -> i * recordBytes,
        Sha256Input.ofRecords(context, records, recordBytes));
  }

  private MessageSet createHostArrays(int count, int arrayBytes) {
    List<byte[]> arrays = HashWorkloads.splitIntoArrays(hostData, count, arrayBytes);
    return new MessageSet(
        count,
        "byte[" + arrayBytes + "]",
        i -> i * arrayBytes,
        Sha256Input.ofArrays(context, arrays));
  }

  private MessageSet createMixedLengths(int count, int maxBytes) {
    int[] offsets = new int[count + 1];
    SplittableRandom random = new SplittableRandom(1);
    Arrays.setAll(offsets, i -> i == 0 ? 0 : offsets[i - 1] + random.nextInt(maxBytes + 1));
    return new MessageSet(
        count,
        "0 to " + maxBytes + " B",
        i -> offsets[i],
        Sha256Input.ofOffsets(data, context.buffer(offsets)));
  }

  private void measureOnDevice(MessageSet messages) {
    Workload workload =
        messages.input.createDigests(
            messages.getName("on the device"),
            result -> isExpected((byte[]) ((Buffer<?>) result).read(), messages.count));
    measureWorkload(messages, workload, createDigestPeer(messages));
  }

  private void measureHostToHost(MessageSet messages) {
    Workload workload =
        messages.input.createHostDigests(
            messages.getName("host to host"),
            actual,
            _ -> {
              boolean isCorrect = isExpected(actual, messages.count);
              Arrays.fill(actual, 0, messages.count * Sha256.BYTES, (byte) 0);
              return isCorrect;
            });
    measureWorkload(messages, workload, createDigestPeer(messages));
  }

  private void measureMerkleRoot(MessageSet leaves) {
    Workload workload =
        leaves.input.createMerkleRoot(
            leaves.getName("Merkle root"), result -> isExpected((byte[]) result, 1));
    measureWorkload(
        leaves,
        workload,
        () -> JavaSha256.hashMerkleTree(hostData, leaves.count, leaves.offsets, expected));
  }

  private Runnable createDigestPeer(MessageSet messages) {
    return () -> JavaSha256.hashSlices(hostData, messages.count, messages.offsets, expected);
  }

  /** The peer fills {@link #expected}, so the results are checked after the timing. */
  private void measureWorkload(MessageSet messages, Workload workload, Runnable peer) {
    int byteCount = messages.countBytes();
    int roundCount = byteCount < 1 << 16 ? 201 : byteCount < 100 << 16 ? 21 : 7;
    Result result = workload.compareWithPeer(context, roundCount, JavaSha256.NAME, peer);
    workload.verifyCalls(context);
    table.printResult(result, selectMetric(messages));
  }

  /** Long messages are shown in bytes per second, and many short ones in messages per second. */
  private static Metric selectMetric(MessageSet messages) {
    if (messages.countBytes() / messages.count > 1000) {
      return Metric.ofThroughput(messages.countBytes() / 1e9, "GB/s");
    }
    return messages.count > 100_000
        ? Metric.ofThroughput(messages.count / 1e6, "M/s")
        : Metric.TIME;
  }

  private boolean isExpected(byte[] digests, int digestCount) {
    int byteCount = digestCount * Sha256.BYTES;
    return Arrays.equals(digests, 0, byteCount, expected, 0, byteCount);
  }
}
