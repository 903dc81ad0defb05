package dev.cleat.kernels.internal.io.edgelist;

import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Assigns consecutive indices to node names, in order of first appearance. It is a hash table with
 * linear probing, in which looking up a known ASCII name allocates nothing.
 */
final class NameTable {
  /** Also the lowest character that normalization can change. */
  private static final char NO_BREAK_SPACE = '\u00A0';

  private static final int INITIAL_CAPACITY = 1 << 10;

  private final List<char[]> names = new ArrayList<>();

  /** Random, so that no file can be crafted to cause hash collisions. */
  private final long hashMultiplier = ThreadLocalRandom.current().nextLong() | 1;

  /** A slot holds the hash in its high half and the index plus one in its low half. 0 is empty. */
  private long[] slots = new long[INITIAL_CAPACITY];

  /**
   * Returns the index of a name, which is added if it is new. Names that look the same are equal:
   * they are normalized to NFC, and no-break spaces become spaces.
   *
   * @param name the remaining characters of a buffer that wraps an entire array
   */
  int internName(CharBuffer name) {
    char[] text = name.array();
    for (int i = name.position(); i < name.limit(); i++) {
      if (text[i] >= NO_BREAK_SPACE) {
        char[] normalized =
            Normalizer.normalize(name.toString(), Normalizer.Form.NFC)
                .replace(NO_BREAK_SPACE, ' ')
                .toCharArray();
        return findOrInsert(normalized, 0, normalized.length);
      }
    }
    return findOrInsert(text, name.position(), name.limit());
  }

  int size() {
    return names.size();
  }

  List<String> toList() {
    return names.stream().map(String::new).toList();
  }

  private int findOrInsert(char[] text, int start, int end) {
    int hash = computeHash(text, start, end);
    int slotIndex = hash & (slots.length - 1);
    for (; slots[slotIndex] != 0; slotIndex = (slotIndex + 1) & (slots.length - 1)) {
      if ((int) (slots[slotIndex] >> Integer.SIZE) == hash) {
        int nameIndex = (int) slots[slotIndex] - 1;
        char[] candidate = names.get(nameIndex);
        if (Arrays.equals(candidate, 0, candidate.length, text, start, end)) {
          return nameIndex;
        }
      }
    }
    names.add(Arrays.copyOfRange(text, start, end));
    slots[slotIndex] = (long) hash << Integer.SIZE | names.size();
    if (2 * names.size() > slots.length) {
      doubleCapacity();
    }
    return names.size() - 1;
  }

  private int computeHash(char[] text, int start, int end) {
    long hash = hashMultiplier;
    for (int i = start; i < end; i++) {
      hash = (Long.rotateLeft(hash, 23) ^ text[i]) * hashMultiplier;
    }
    return (int) (hash >> Integer.SIZE);
  }

  private void doubleCapacity() {
    long[] oldSlots = slots;
    slots = new long[2 * oldSlots.length];
    for (long slot : oldSlots) {
      if (slot != 0) {
        int slotIndex = (int) (slot >> Integer.SIZE) & (slots.length - 1);
        while (slots[slotIndex] != 0) {
          slotIndex = (slotIndex + 1) & (slots.length - 1);
        }
        slots[slotIndex] = slot;
      }
    }
  }
}
