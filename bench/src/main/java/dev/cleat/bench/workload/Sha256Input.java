package dev.cleat.bench.workload;

import clojure.lang.Keyword;
import clojure.lang.RT;
import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Workload;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A set of messages as the Java and the Clojure API take it, and the workloads that hash it.
 *
 * @param javaMessages creates the argument of the Java API
 * @param clojureData the first argument of {@code cleat.hash/sha256}
 * @param clojureOptions its options map
 */
public record Sha256Input(
    Supplier<Messages> javaMessages, Object clojureData, Object clojureOptions) {
  /** Creates an input for which Clojure needs no options. */
  public static Sha256Input of(Supplier<Messages> javaMessages, Object clojureData) {
    return new Sha256Input(javaMessages, clojureData, RT.map());
  }

  /** Creates an input of consecutive records in a buffer. */
  public static Sha256Input ofRecords(Buffer<byte[]> data, int recordBytes) {
    return ofRecords(() -> Messages.records(data, recordBytes), data, recordBytes);
  }

  /** Creates an input of consecutive records in a host array. */
  public static Sha256Input ofRecords(Context context, byte[] data, int recordBytes) {
    return ofRecords(() -> Messages.records(context, data, recordBytes), data, recordBytes);
  }

  static Sha256Input ofRecords(Supplier<Messages> javaMessages, Object data, int recordBytes) {
    return new Sha256Input(javaMessages, data, RT.map(Keyword.intern("record-bytes"), recordBytes));
  }

  /** Creates an input whose message i is from {@code offsets[i]} to {@code offsets[i + 1]}. */
  public static Sha256Input ofOffsets(Buffer<byte[]> data, Buffer<int[]> offsets) {
    return new Sha256Input(
        () -> Messages.between(data, offsets), data, RT.map(Keyword.intern("offsets"), offsets));
  }

  /** Creates an input with one host array for each message. */
  public static Sha256Input ofArrays(Context context, List<byte[]> arrays) {
    return of(() -> Messages.of(context, arrays), arrays);
  }

  /** Returns a workload that leaves the digests in a new buffer. */
  public Workload createDigests(String name, Predicate<Object> check) {
    return new Workload(name, () -> Sha256.digests(javaMessages.get()), check)
        .withClojureCall(
            ClojureApi.bindArguments("cleat.hash/sha256", clojureData, clojureOptions));
  }

  /** Returns a workload that reads the digests into {@code output}. */
  public Workload createHostDigests(String name, byte[] output, Predicate<Object> check) {
    return new Workload(name, () -> Sha256.digests(javaMessages.get()).readInto(output), check)
        .withClojureCall(
            ClojureApi.bindArguments(
                "cleat.bench.hash/hash-to-host!", output, clojureData, clojureOptions));
  }

  /** Returns a workload that computes the Merkle root. */
  public Workload createMerkleRoot(String name, Predicate<Object> check) {
    return new Workload(name, () -> Sha256.merkleRoot(javaMessages.get()), check)
        .withClojureCall(
            ClojureApi.bindArguments("cleat.hash/merkle-root", clojureData, clojureOptions));
  }
}
