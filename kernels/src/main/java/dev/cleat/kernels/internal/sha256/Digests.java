package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;

/** Addresses buffers that hold consecutive digests. */
public final class Digests {
  /** The size of one digest. */
  public static final int BYTES = 32;

  private Digests() {}

  static long getCount(Buffer<byte[]> digests) {
    return digests.length() / BYTES;
  }

  /** Returns the digests from index {@code from}, inclusive, to {@code to}, exclusive. */
  static Buffer<byte[]> sliceRange(Buffer<byte[]> digests, long from, long to) {
    return digests.slice(from * BYTES, to * BYTES);
  }
}
