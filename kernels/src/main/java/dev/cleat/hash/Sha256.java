package dev.cleat.hash;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.kernels.internal.sha256.DigestCollector;
import dev.cleat.kernels.internal.sha256.Digests;
import dev.cleat.kernels.internal.sha256.MerkleTree;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Computes the SHA-256 digests of many {@link Messages} at once.
 *
 * <pre>{@code
 * Buffer<byte[]> digests = Sha256.digests(Messages.records(data, 32));
 * List<String> hex = Sha256.hex(digests);
 * }</pre>
 *
 * <p>A few long messages cannot keep a device busy, so they are hashed on the host's cores. For
 * your own kernels, include {@code dev/cleat/hash/sha256.h}. Each method that takes messages can
 * throw:
 *
 * <ul>
 *   <li>{@link IllegalArgumentException} if a message is null, or the offsets decrease
 *   <li>{@link IndexOutOfBoundsException} if an offset is outside the data
 *   <li>{@link IllegalStateException} if a collection of messages has changed its size
 *   <li>{@link UncheckedIOException} if a file cannot be read, or its records have been truncated
 *   <li>{@link CancellationException} if the thread is interrupted during the host's part of the
 *       work
 * </ul>
 */
public final class Sha256 {
  /** The size of a digest, in bytes. */
  public static final int BYTES = Digests.BYTES;

  private Sha256() {}

  /**
   * Hashes messages into device memory.
   *
   * @param messages the messages
   * @return a new {@code uchar} buffer with {@value #BYTES} bytes for each message, in order
   */
  public static Buffer<byte[]> digests(Messages messages) {
    return DigestCollector.collectToBuffer(messages.source);
  }

  /**
   * Hashes messages, and streams their digests to the host. Neither the messages nor the digests
   * need to fit in memory.
   *
   * @param messages the messages
   * @param action receives the digests in order, many at a time, in a new array for each batch
   */
  public static void forEachBatch(Messages messages, Consumer<byte[]> action) {
    DigestCollector.forEachBatch(messages.source, action);
  }

  /**
   * Computes the Merkle tree hash of RFC 6962. The tree need not fit in memory.
   *
   * @param leaves the data of the leaves, in order
   * @return the {@value #BYTES} bytes of the root
   */
  public static byte[] merkleRoot(Messages leaves) {
    return MerkleTree.computeRoot(leaves.source);
  }

  /**
   * Downloads and formats digests.
   *
   * @param digests consecutive digests, with any element type
   * @return 64 lowercase hexadecimal digits for each digest
   * @throws IllegalArgumentException if the byte count is not a multiple of {@value #BYTES}
   */
  public static List<String> hex(Buffer<?> digests) {
    return hex(digests.reinterpret(Type.UCHAR).read());
  }

  /**
   * Formats digests.
   *
   * @param digests consecutive digests
   * @return 64 lowercase hexadecimal digits for each digest
   * @throws IllegalArgumentException if the length is not a multiple of {@value #BYTES}
   */
  public static List<String> hex(byte[] digests) {
    if (digests.length % BYTES != 0) {
      throw new IllegalArgumentException(
          "digests must have a multiple of %s bytes, but had %s bytes."
              .formatted(BYTES, digests.length));
    }
    return IntStream.range(0, digests.length / BYTES)
        .mapToObj(i -> HexFormat.of().formatHex(digests, i * BYTES, (i + 1) * BYTES))
        .toList();
  }
}
