package dev.cleat.internal.transfer;

import java.nio.ByteBuffer;

/** The host's side of a transfer. Several threads call it concurrently, for disjoint chunks. */
@FunctionalInterface
public interface ChunkCopier {
  /**
   * Writes all of {@code chunk} in an upload, or reads all of it in a download.
   *
   * @param offset the index of the chunk's first byte in the transferred span
   * @param chunk the bytes, in native byte order, valid only during this call
   */
  void copyChunk(long offset, ByteBuffer chunk);
}
