package dev.cleat.bench.workload;

import static dev.cleat.bench.harness.Checks.hasElements;
import static dev.cleat.bench.harness.Checks.isEqualTo;
import static dev.cleat.bench.peer.JavaSha256.createDigest;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.peer.JavaSha256;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The operations of {@code dev.cleat.hash}, on messages of 32 bytes. */
public final class HashWorkloads {
  private static final int MESSAGE_BYTES = 32;

  private final WorkloadGroup group;
  private final Context context;
  private final int messageCount;
  private final Buffer<byte[]> data;
  private final byte[] hostData;
  private final List<byte[]> arrays;
  private final byte[] peerOutput;

  private HashWorkloads(WorkloadGroup group) {
    this.group = group;
    context = group.getContext();
    messageCount = group.getSize();
    data = Buffers.uniform(context, Type.UCHAR, (long) messageCount * MESSAGE_BYTES, 1);
    hostData = group.addInput("data", data).read();
    arrays = group.addInput("arrays", splitIntoArrays(hostData, messageCount, MESSAGE_BYTES));
    peerOutput = new byte[messageCount * Sha256.BYTES];
  }

  /** Adds the workloads to {@code group}, whose size is the number of messages. */
  public static void addAll(WorkloadGroup group) {
    HashWorkloads workloads = new HashWorkloads(group);
    workloads.addDigests();
    workloads.addOtherOperations();
    group.attachClojureCalls("cleat.bench.hash/create-hash-calls");
  }

  /** Copies the first {@code count} records of {@code data} into separate arrays. */
  public static List<byte[]> splitIntoArrays(byte[] data, int count, int recordBytes) {
    return IntStream.range(0, count)
        .mapToObj(i -> Arrays.copyOfRange(data, i * recordBytes, (i + 1) * recordBytes))
        .toList();
  }

  private void addDigests() {
    Buffer<int[]> offsets = Buffers.iota(context, Type.INT, messageCount + 1L, 0, MESSAGE_BYTES);
    Path file = group.resolveFile("records.bin");
    data.save(file);
    List<String> strings = IntStream.range(0, messageCount).mapToObj(i -> "message " + i).toList();
    addShortMessages(
        "records on the device", Sha256Input.ofRecords(data, MESSAGE_BYTES), arrays::get);
    addShortMessages("offsets on the device", Sha256Input.ofOffsets(data, offsets), arrays::get);
    addShortMessages(
        "records in an array",
        Sha256Input.ofRecords(context, hostData, MESSAGE_BYTES),
        arrays::get);
    addShortMessages(
        "records in a file",
        Sha256Input.ofRecords(
            () -> Messages.records(context, file, MESSAGE_BYTES), file, MESSAGE_BYTES),
        arrays::get);
    addShortMessages("byte arrays", Sha256Input.ofArrays(context, arrays), arrays::get);
    addShortMessages(
        "strings",
        Sha256Input.of(() -> Messages.of(context, strings, text -> text.getBytes(UTF_8)), strings),
        i -> strings.get(i).getBytes(UTF_8));
    addLongMessage("one long message", Sha256Input.of(() -> Messages.whole(data), data));
    addLongMessage("one file", Sha256Input.of(() -> Messages.whole(context, file), file));
  }

  private void addOtherOperations() {
    Callable<?> peer = () -> JavaSha256.hashArrays(messageCount, arrays::get, peerOutput);
    Object identity = ClojureApi.getFunction("clojure.core/identity");
    Iterable<?> lazyArrays = (Iterable<?>) ClojureApi.call("clojure.core/map", identity, arrays);
    group.addInput("lazy-arrays", lazyArrays);
    group
        .add("a lazy seq", null, hasDigestsOf(messageCount, arrays::get))
        .withPeer(JavaSha256.NAME + ", 1 thread", () -> JavaSha256.hashSequentially(lazyArrays));
    group
        .add(
            "batches",
            () -> {
              long[] byteCount = {0};
              Sha256.forEachBatch(
                  Messages.of(context, arrays), digests -> byteCount[0] += digests.length);
              return byteCount[0];
            },
            isEqualTo(() -> messageCount * Sha256.BYTES))
        .withPeer(JavaSha256.NAME, peer);
    // A Merkle tree has as many inner nodes as leaves, so its peer hashes the leaves twice.
    Predicate<Object> isRoot =
        isEqualTo(() -> JavaSha256.computeMerkleRoot(arrays, createDigest()));
    group
        .add(Sha256Input.ofRecords(data, MESSAGE_BYTES).createMerkleRoot("Merkle root", isRoot))
        .withPeer(JavaSha256.NAME + ", twice", () -> List.of(peer.call(), peer.call()));
    HexFormat hex = HexFormat.of();
    group
        .add(
            "hex",
            () -> Sha256.hex(data),
            hasElements(messageCount, i -> hex.formatHex(arrays.get(i))))
        .withPeer("HexFormat", () -> arrays.stream().map(hex::formatHex).toList());
  }

  private void addShortMessages(String name, Sha256Input input, IntFunction<byte[]> messages) {
    group
        .add(input.createDigests(name, hasDigestsOf(messageCount, messages)))
        .withPeer(JavaSha256.NAME, () -> JavaSha256.hashArrays(messageCount, messages, peerOutput));
  }

  private void addLongMessage(String name, Sha256Input input) {
    group
        .add(input.createDigests(name, hasDigestsOf(1, _ -> hostData)))
        .withPeer(JavaSha256.NAME, () -> createDigest().digest(hostData));
  }

  private static Predicate<Object> hasDigestsOf(int count, IntFunction<byte[]> messages) {
    return hasElements(
        (long) count * Sha256.BYTES,
        byteIndex -> {
          byte[] digest = createDigest().digest(messages.apply(byteIndex / Sha256.BYTES));
          return Byte.toUnsignedInt(digest[byteIndex % Sha256.BYTES]);
        });
  }
}
