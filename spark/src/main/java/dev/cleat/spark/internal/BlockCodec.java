package dev.cleat.spark.internal;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.bits.BitMatrix;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import scala.Tuple2;

/**
 * Encodes a block as a byte array, which every Spark serializer copies in bulk. A dense block is a
 * copy of its device memory, so its length is a multiple of eight. A sparse block has a four-byte
 * packed coordinate for each set bit, and one trailing byte that makes its length odd. An all-zero
 * block is omitted.
 */
public final class BlockCodec {
  /** Listing set bits is slower than copying words, so it must shrink a block by this factor. */
  private static final int MIN_SPARSE_COMPRESSION_RATIO = 16;

  private BlockCodec() {}

  /** Returns the key with the encoded block, or an empty iterator for an all-zero block. */
  public static Iterator<Tuple2<Long, byte[]>> encode(long key, BitMatrix block) {
    long setBitCount = block.cardinality();
    if (setBitCount == 0) {
      return Collections.emptyIterator();
    }
    byte[] bytes;
    if (setBitCount * Integer.BYTES * MIN_SPARSE_COMPRESSION_RATIO > block.buffer().bytes()) {
      bytes = block.buffer().reinterpret(Type.UCHAR).read();
    } else {
      IntStream.Builder coordinates = IntStream.builder();
      block.forEachPosition((row, column) -> coordinates.add(packCoordinate(row, column)));
      bytes = encodeSparse(coordinates.build().toArray());
    }
    return List.of(new Tuple2<>(key, bytes)).iterator();
  }

  /** Decodes a block into a new matrix. */
  public static BitMatrix decode(Context context, BlockLayout layout, long key, byte[] bytes) {
    BitMatrix block = BitMatrix.zeros(context, layout.getRowCount(key), layout.getColumnCount(key));
    if (isSparse(bytes)) {
      return addSparse(block, bytes);
    }
    block.buffer().reinterpret(Type.UCHAR).write(bytes);
    return block;
  }

  /** Sets the bits of a sparse encoding in {@code block}, and returns {@code block}. */
  static BitMatrix addSparse(BitMatrix block, byte[] bytes) {
    return block.setPositions(toPositions(decodeSparse(bytes).toArray(), 0, 0));
  }

  /** Packs a row and a column within a block into 16 bits each. */
  static int packCoordinate(long row, long column) {
    return (int) BlockLayout.packKey(row, column);
  }

  static byte[] encodeSparse(int[] coordinates) {
    ByteBuffer bytes = ByteBuffer.allocate(coordinates.length * Integer.BYTES + 1);
    bytes.asIntBuffer().put(coordinates);
    return bytes.array();
  }

  static IntStream decodeCoordinates(byte[] bytes, int rowCount) {
    if (isSparse(bytes)) {
      return decodeSparse(bytes);
    }
    int rowStrideBits = bytes.length / rowCount * Byte.SIZE;
    return BitSet.valueOf(bytes).stream()
        .map(bit -> packCoordinate(bit / rowStrideBits, bit % rowStrideBits));
  }

  public static long countSetBits(byte[] bytes) {
    return isSparse(bytes) ? bytes.length / Integer.BYTES : BitSet.valueOf(bytes).cardinality();
  }

  /** Unpacks coordinates into {@code row, column, row, column…} of the whole matrix. */
  static long[] toPositions(int[] coordinates, long firstRow, long firstColumn) {
    long[] pairs = new long[2 * coordinates.length];
    for (int i = 0; i < coordinates.length; i++) {
      pairs[2 * i] = firstRow + BlockLayout.unpackRow(coordinates[i]);
      pairs[2 * i + 1] = firstColumn + BlockLayout.unpackColumn(coordinates[i]);
    }
    return pairs;
  }

  private static boolean isSparse(byte[] bytes) {
    return bytes.length % 2 == 1;
  }

  private static IntStream decodeSparse(byte[] bytes) {
    ByteBuffer coordinates = ByteBuffer.wrap(bytes);
    return IntStream.range(0, bytes.length / Integer.BYTES)
        .map(i -> coordinates.getInt(i * Integer.BYTES));
  }
}
