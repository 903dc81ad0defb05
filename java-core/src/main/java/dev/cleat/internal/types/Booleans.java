package dev.cleat.internal.types;

import java.nio.ByteBuffer;

/** Bulk conversion between boolean arrays and bytes, for which the JDK has no copy. */
final class Booleans {
  /** Bytes pass through a heap array of this length, since each native access is checked. */
  private static final int BLOCK_LENGTH = 4096;

  private Booleans() {}

  /** Fills {@code bytes} with 0 or 1 for each flag from {@code start} on. */
  static void encode(boolean[] flags, int start, ByteBuffer bytes) {
    byte[] block = new byte[Math.min(BLOCK_LENGTH, bytes.remaining())];
    for (int index = start; bytes.hasRemaining(); ) {
      int count = Math.min(BLOCK_LENGTH, bytes.remaining());
      for (int i = 0; i < count; i++) {
        block[i] = (byte) (flags[index + i] ? 1 : 0);
      }
      bytes.put(block, 0, count);
      index += count;
    }
  }

  /** Converts all of {@code bytes} into {@code flags} from {@code start} on. Non-zero is true. */
  static void decode(ByteBuffer bytes, boolean[] flags, int start) {
    byte[] block = new byte[Math.min(BLOCK_LENGTH, bytes.remaining())];
    for (int index = start; bytes.hasRemaining(); ) {
      int count = Math.min(BLOCK_LENGTH, bytes.remaining());
      bytes.get(block, 0, count);
      for (int i = 0; i < count; i++) {
        flags[index + i] = block[i] != 0;
      }
      index += count;
    }
  }

  static boolean readBoolean(ByteBuffer bytes, int offset) {
    return bytes.get(offset) != 0;
  }

  static void writeBoolean(ByteBuffer bytes, int offset, boolean flag) {
    bytes.put(offset, (byte) (flag ? 1 : 0));
  }
}
