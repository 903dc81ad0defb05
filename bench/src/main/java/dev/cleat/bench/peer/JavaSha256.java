package dev.cleat.bench.peer;

import dev.cleat.bench.harness.Tasks;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/** SHA-256 by the JDK's {@code MessageDigest}. Digests go to an array that the caller allocated. */
public final class JavaSha256 {
  public static final String NAME = "MessageDigest";

  private static final int DIGEST_BYTES = 32;
  private static final int CHUNKS_PER_CORE = 4;
  private static final int MIN_CHUNK_BYTES = 16 << 10;

  private static final byte[] NO_PREFIX = {};

  // The domain separation bytes of an RFC 6962 Merkle tree.
  private static final byte[] LEAF_PREFIX = {0};
  private static final byte[] NODE_PREFIX = {1};

  private JavaSha256() {}

  public static MessageDigest createDigest() {
    return Tasks.callUnchecked(() -> MessageDigest.getInstance("SHA-256"));
  }

  /** Hashes {@code count} separate arrays on all cores. */
  public static byte[] hashArrays(int count, IntFunction<byte[]> messages, byte[] output) {
    ParallelLoop.runOnAllCores(
        count,
        (_, start, end) ->
            Tasks.callUnchecked(() -> {
              MessageDigest digest = createDigest();
              for (int i = start; i < end; i++) {
                digest.update(messages.apply(i));
                digest.digest(output, i * DIGEST_BYTES, DIGEST_BYTES);
              }
              return 0.0;
            }));
    return output;
  }

  /** Hashes byte arrays on the calling thread, and returns the last digest. */
  public static byte[] hashSequentially(Iterable<?> messages) {
    MessageDigest digest = createDigest();
    byte[] lastDigest = {};
    for (Object message : messages) {
      lastDigest = digest.digest((byte[]) message);
    }
    return lastDigest;
  }

  /** Hashes {@code count} slices on all cores. Slice i is from offsets(i) to offsets(i + 1). */
  public static void hashSlices(byte[] data, int count, IntUnaryOperator offsets, byte[] output) {
    hashPrefixedSlices(NO_PREFIX, data, count, offsets, output, 0);
  }

  /**
   * Computes the Merkle root of the slices level by level, on all cores.
   *
   * @param leafCount a power of two
   * @param output receives the root at its start, and the lower levels in its second half
   */
  public static void hashMerkleTree(
      byte[] data, int leafCount, IntUnaryOperator offsets, byte[] output) {
    int levelOffset = output.length / 2;
    hashPrefixedSlices(LEAF_PREFIX, data, leafCount, offsets, output, levelOffset);
    for (int childCount = leafCount; childCount > 1; childCount /= 2) {
      int childOffset = levelOffset;
      levelOffset = childCount == 2 ? 0 : childOffset + childCount * DIGEST_BYTES;
      IntUnaryOperator pairOffsets = i -> childOffset + 2 * DIGEST_BYTES * i;
      hashPrefixedSlices(NODE_PREFIX, output, childCount / 2, pairOffsets, output, levelOffset);
    }
  }

  /** Returns the Merkle root of one or more leaves, by the recursive definition. */
  public static byte[] computeMerkleRoot(List<byte[]> leaves, MessageDigest digest) {
    if (leaves.size() == 1) {
      digest.update(LEAF_PREFIX);
      return digest.digest(leaves.getFirst());
    }
    int leftCount = Integer.highestOneBit(leaves.size() - 1);
    byte[] left = computeMerkleRoot(leaves.subList(0, leftCount), digest);
    byte[] right = computeMerkleRoot(leaves.subList(leftCount, leaves.size()), digest);
    digest.update(NODE_PREFIX);
    digest.update(left);
    return digest.digest(right);
  }

  private static void hashPrefixedSlices(
      byte[] prefix,
      byte[] data,
      int count,
      IntUnaryOperator offsets,
      byte[] output,
      int outputOffset) {
    int totalBytes = offsets.applyAsInt(count) - offsets.applyAsInt(0);
    int maxChunkCount = Math.min(CHUNKS_PER_CORE * ParallelLoop.CORE_COUNT, count);
    int chunkCount = Math.clamp(totalBytes / MIN_CHUNK_BYTES, 1, maxChunkCount);
    ParallelLoop.runInChunks(
        count,
        chunkCount,
        (_, start, end) ->
            Tasks.callUnchecked(() -> {
              MessageDigest digest = createDigest();
              for (int i = start; i < end; i++) {
                int offset = offsets.applyAsInt(i);
                if (prefix.length > 0) {
                  digest.update(prefix);
                }
                digest.update(data, offset, offsets.applyAsInt(i + 1) - offset);
                digest.digest(output, outputOffset + i * DIGEST_BYTES, DIGEST_BYTES);
              }
              return 0.0;
            }));
  }
}
