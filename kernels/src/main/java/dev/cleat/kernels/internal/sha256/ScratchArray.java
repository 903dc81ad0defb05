package dev.cleat.kernels.internal.sha256;

/** A reusable byte array for one thread, which is allocated at its first use. */
final class ScratchArray {
  private final int length;
  private byte[] array = {};

  ScratchArray(long length) {
    this.length = Math.toIntExact(length);
  }

  byte[] getArray() {
    if (array.length < length) {
      array = new byte[length];
    }
    return array;
  }
}
