package dev.cleat.bench.peer;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Bit matrix algorithms in plain Java. A matrix is a list of BitSet rows, or an array of 64-bit
 * words in which every row starts at a new word.
 */
public final class JavaBitMatrices {
  public static final String NAME = "plain Java";

  private static final int MIN_PARALLEL_ROW_COUNT = 100;

  private JavaBitMatrices() {}

  /** Returns the GF(2) or Boolean product, on all cores unless {@code left} is small. */
  public static List<BitSet> multiply(List<BitSet> left, List<BitSet> right, boolean isGf2) {
    return (left.size() < MIN_PARALLEL_ROW_COUNT ? left.stream() : left.parallelStream())
        .map(row -> multiplyRow(row, right, isGf2))
        .toList();
  }

  /** Returns the XOR (GF(2)) or OR (Boolean) of the rows of {@code right} that a row selects. */
  public static BitSet multiplyRow(BitSet row, List<BitSet> right, boolean isGf2) {
    BitSet sum = new BitSet();
    for (int k = row.nextSetBit(0); k >= 0; k = row.nextSetBit(k + 1)) {
      if (isGf2) {
        sum.xor(right.get(k));
      } else {
        sum.or(right.get(k));
      }
    }
    return sum;
  }

  /** Runs forward Gaussian elimination on an invertible matrix, and returns the pivot rows. */
  public static BitSet[] eliminateForward(List<BitSet> rows) {
    BitSet[] pivotRows = new BitSet[rows.size()];
    for (BitSet original : rows) {
      BitSet row = (BitSet) original.clone();
      int column = row.nextSetBit(0);
      for (; pivotRows[column] != null; column = row.nextSetBit(column)) {
        row.xor(pivotRows[column]);
      }
      pivotRows[column] = row;
    }
    return pivotRows;
  }

  /** Returns the nodes that a path of one or more edges reaches from {@code source}. */
  public static BitSet findReachable(List<BitSet> adjacencyRows, int source) {
    BitSet visited = new BitSet();
    Deque<Integer> stack = new ArrayDeque<>(List.of(source));
    while (!stack.isEmpty()) {
      BitSet successors = adjacencyRows.get(stack.pop());
      for (int node = successors.nextSetBit(0); node >= 0; node = successors.nextSetBit(node + 1)) {
        if (!visited.get(node)) {
          visited.set(node);
          stack.push(node);
        }
      }
    }
    return visited;
  }

  /**
   * Like {@link #findReachable}, by breadth-first search on adjacency arrays.
   *
   * @param queue scratch space with one element more than there are nodes
   */
  public static BitSet searchBreadthFirst(int[][] successors, int source, int[] queue) {
    BitSet visited = new BitSet(successors.length);
    queue[0] = source;
    for (int head = 0, tail = 1; head < tail; head++) {
      for (int node : successors[queue[head]]) {
        if (!visited.get(node)) {
          visited.set(node);
          queue[tail++] = node;
        }
      }
    }
    return visited;
  }

  /** Returns the words of a square matrix. {@code positions} alternates rows and columns. */
  public static long[] packPositions(int side, long[] positions) {
    int wordsPerRow = Math.ceilDiv(side, Long.SIZE);
    long[] words = new long[side * wordsPerRow];
    for (int i = 0; i < positions.length; i += 2) {
      long column = positions[i + 1];
      words[(int) (positions[i] * wordsPerRow + column / Long.SIZE)] |= 1L << column;
    }
    return words;
  }

  /** Returns the words of a square matrix. */
  public static long[] packBooleans(boolean[][] rows) {
    int wordsPerRow = Math.ceilDiv(rows.length, Long.SIZE);
    long[] words = new long[rows.length * wordsPerRow];
    for (int row = 0; row < rows.length; row++) {
      for (int column = 0; column < rows.length; column++) {
        words[row * wordsPerRow + column / Long.SIZE] |= (rows[row][column] ? 1L : 0L) << column;
      }
    }
    return words;
  }

  /** The inverse of {@link #packPositions}. */
  public static long[] listPositions(int side, long[] words) {
    int wordsPerRow = Math.ceilDiv(side, Long.SIZE);
    LongStream.Builder positions = LongStream.builder();
    for (int i = 0; i < words.length; i++) {
      for (long word = words[i]; word != 0; word &= word - 1) {
        positions.add(i / wordsPerRow);
        positions.add((long) (i % wordsPerRow) * Long.SIZE + Long.numberOfTrailingZeros(word));
      }
    }
    return positions.build().toArray();
  }
}
