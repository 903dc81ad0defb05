package dev.cleat.internal.types;

import dev.cleat.BufferBacked;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The codec of a scalar or vector type. Each type has exactly one instance.
 *
 * @param <A> the class of the host array
 */
public final class NumericCodec<A> extends Codec<A> {
  /** All instances, ordered by scalar kind and then by lane count. */
  public static final List<NumericCodec<?>> ALL = createAll();

  private static final Map<String, NumericCodec<?>> BY_NAME = indexByName();

  private final ScalarKind kind;
  private final int laneCount;

  private NumericCodec(ScalarKind kind, int laneCount, Class<A> arrayClass) {
    super(kind.getTypeName().concat(laneCount == 1 ? "" : Integer.toString(laneCount)), arrayClass);
    this.kind = kind;
    this.laneCount = laneCount;
  }

  /** Looks up a codec by its type's name in OpenCL C. */
  public static Optional<NumericCodec<?>> find(String name) {
    return Optional.ofNullable(BY_NAME.get(name));
  }

  public ScalarKind getKind() {
    return kind;
  }

  /** A three-lane vector is padded to four lanes. */
  @Override
  public int getByteSize() {
    return kind.getByteSize() * (laneCount == 3 ? 4 : laneCount);
  }

  @Override
  public int getLaneCount() {
    return laneCount;
  }

  @Override
  int getAlignment() {
    return getByteSize();
  }

  @Override
  public boolean isHalf() {
    return kind == ScalarKind.HALF;
  }

  /**
   * Returns whether a buffer of {@code other} may be bound to a pointer to this type. The scalars
   * may differ in signedness, and a scalar is compatible with its unpadded vectors.
   */
  public boolean isCompatibleWith(NumericCodec<?> other) {
    boolean unpadded = laneCount != 3 && other.laneCount != 3;
    return kind.hasSameStorageAs(other.kind)
        && (laneCount == other.laneCount
            || (unpadded && Math.min(laneCount, other.laneCount) == 1));
  }

  /** Returns whether the device's layout equals that of the host array, so a copy converts it. */
  public boolean hasHostArrayLayout() {
    return kind != ScalarKind.HALF && kind != ScalarKind.BOOL && laneCount != 3;
  }

  /**
   * Converts a scalar argument to its bits. A host array with one item passes that item's bits
   * without a range check. An error's message has no subject.
   */
  public long toScalarBits(@Nullable Object value) {
    return !(value instanceof Number)
            && value != null
            && getArrayClass().isInstance(value)
            && Array.getLength(value) == 1
        ? kind.loadBits(value, 0)
        : kind.toBits(value);
  }

  @Override
  A convertItems(Collection<?> items) {
    boolean itemsAreVectors =
        laneCount > 1 && !items.isEmpty() && !(items.iterator().next() instanceof Number);
    int length = Math.multiplyExact(items.size(), itemsAreVectors ? laneCount : 1);
    Object array = Array.newInstance(kind.getHostClass(), length);
    int[] itemIndex = {0};
    try {
      // Internal iteration makes one call for each item, where an iterator makes two.
      items
          .spliterator()
          .forEachRemaining(item -> {
            if (itemsAreVectors) {
              storeVector(array, itemIndex[0] * laneCount, item);
            } else {
              storeScalar(array, itemIndex[0], item);
            }
            itemIndex[0]++;
          });
    } catch (IllegalArgumentException e) {
      throw new InvalidElementException(getName(), itemIndex[0], String.valueOf(e.getMessage()));
    }
    return getArrayClass().cast(array);
  }

  @Override
  @Nullable A tryNarrow(Object values) {
    if (kind == ScalarKind.FLOAT && values instanceof double[] doubles) {
      float[] floats = new float[doubles.length];
      for (int i = 0; i < floats.length; i++) {
        floats[i] = (float) doubles[i];
        if (Math.abs(floats[i]) > Float.MAX_VALUE && Double.isFinite(doubles[i])) {
          return null;
        }
      }
      return getArrayClass().cast(floats);
    }
    if (kind == ScalarKind.INT && values instanceof long[] longs) {
      int[] ints = new int[longs.length];
      for (int i = 0; i < ints.length; i++) {
        ints[i] = (int) longs[i];
        if (ints[i] != longs[i]) {
          return null;
        }
      }
      return getArrayClass().cast(ints);
    }
    return null;
  }

  @Override
  public void encode(A array, int firstElement, ByteBuffer target) {
    int start = firstElement * laneCount;
    int itemCount = target.remaining() / getByteSize() * laneCount;
    if (hasHostArrayLayout()) {
      switch (kind) {
        case CHAR, UCHAR -> target.put((byte[]) array, start, itemCount);
        case SHORT, USHORT -> target.asShortBuffer().put((short[]) array, start, itemCount);
        case INT, UINT -> target.asIntBuffer().put((int[]) array, start, itemCount);
        case LONG, ULONG -> target.asLongBuffer().put((long[]) array, start, itemCount);
        case DOUBLE -> target.asDoubleBuffer().put((double[]) array, start, itemCount);
        default -> target.asFloatBuffer().put((float[]) array, start, itemCount);
      }
    } else if (kind == ScalarKind.BOOL) {
      Booleans.encode((boolean[]) array, start, target);
    } else if (laneCount != 3) {
      HalfFloats.encode((float[]) array, start, target.asShortBuffer());
    } else if (kind == ScalarKind.FLOAT) {
      encodeFloat3((float[]) array, start, itemCount / 3, target.asFloatBuffer());
    } else {
      for (int i = start, offset = 0; i < start + itemCount; i += 3, offset += getByteSize()) {
        for (int lane = 0; lane < 4; lane++) {
          long bits = lane < 3 ? kind.loadBits(array, i + lane) : 0;
          kind.writeBits(target, offset + lane * kind.getByteSize(), bits);
        }
      }
    }
  }

  @Override
  public void decode(ByteBuffer source, A array, int firstElement) {
    int start = firstElement * laneCount;
    int itemCount = source.remaining() / getByteSize() * laneCount;
    if (hasHostArrayLayout()) {
      switch (kind) {
        case CHAR, UCHAR -> source.get((byte[]) array, start, itemCount);
        case SHORT, USHORT -> source.asShortBuffer().get((short[]) array, start, itemCount);
        case INT, UINT -> source.asIntBuffer().get((int[]) array, start, itemCount);
        case LONG, ULONG -> source.asLongBuffer().get((long[]) array, start, itemCount);
        case DOUBLE -> source.asDoubleBuffer().get((double[]) array, start, itemCount);
        default -> source.asFloatBuffer().get((float[]) array, start, itemCount);
      }
    } else if (kind == ScalarKind.BOOL) {
      Booleans.decode(source, (boolean[]) array, start);
    } else if (laneCount != 3) {
      HalfFloats.decode(source.asShortBuffer(), (float[]) array, start);
    } else if (kind == ScalarKind.FLOAT) {
      decodeFloat3(source.asFloatBuffer(), (float[]) array, start, itemCount / 3);
    } else {
      for (int i = start, offset = 0; i < start + itemCount; i += 3, offset += getByteSize()) {
        for (int lane = 0; lane < 3; lane++) {
          long bits = kind.readBits(source, offset + lane * kind.getByteSize());
          kind.storeBits(array, i + lane, bits);
        }
      }
    }
  }

  private static void encodeFloat3(float[] packed, int start, int vectorCount, FloatBuffer padded) {
    for (int i = 0; i < vectorCount; i++) {
      int index = start + 3 * i;
      padded.put(4 * i, packed[index]).put(4 * i + 1, packed[index + 1]);
      padded.put(4 * i + 2, packed[index + 2]).put(4 * i + 3, 0);
    }
  }

  private static void decodeFloat3(FloatBuffer padded, float[] packed, int start, int vectorCount) {
    for (int i = 0; i < vectorCount; i++) {
      int index = start + 3 * i;
      packed[index] = padded.get(4 * i);
      packed[index + 1] = padded.get(4 * i + 1);
      packed[index + 2] = padded.get(4 * i + 2);
    }
  }

  @Override
  public void checkOverflow(A array) {
    if (isHalf()) {
      float[] floats = (float[]) array;
      throwIfOverflowFound(floats, HalfFloats.findOverflow(floats));
    }
  }

  @Override
  public void checkOverflow(A array, int firstElement, int elementCount) {
    if (isHalf()) {
      float[] floats = (float[]) array;
      throwIfOverflowFound(
          floats,
          HalfFloats.findOverflow(floats, firstElement * laneCount, elementCount * laneCount));
    }
  }

  /** As {@link #checkOverflow(Object)}, for the remaining items of an NIO buffer. */
  public void checkBufferOverflow(FloatBuffer floats) {
    int index = isHalf() ? HalfFloats.findOverflow(floats) : -1;
    if (index >= 0) {
      throw createOverflowError(index, floats.get(floats.position() + index));
    }
  }

  private void throwIfOverflowFound(float[] floats, int index) {
    if (index >= 0) {
      throw createOverflowError(index, floats[index]);
    }
  }

  private InvalidElementException createOverflowError(int itemIndex, float value) {
    return new InvalidElementException(
        getName(), itemIndex / laneCount, kind.describeOverflow(value));
  }

  @Override
  public void encodeElement(ByteBuffer target, int offset, @Nullable Object value) {
    if (laneCount == 1) {
      kind.writeBits(target, offset, toScalarBits(value));
      return;
    }
    long[] laneBits = toLaneBits(value);
    for (int lane = 0; lane < laneCount; lane++) {
      kind.writeBits(target, offset + lane * kind.getByteSize(), laneBits[lane]);
    }
  }

  @Override
  public Object decodeElement(ByteBuffer source, int offset) {
    return laneCount == 1 ? kind.readValue(source, offset) : decodeVector(source, offset);
  }

  /** {@code List.of(array)} copies the array, so vectors of up to four lanes avoid one. */
  private List<Object> decodeVector(ByteBuffer source, int offset) {
    int laneBytes = kind.getByteSize();
    Object x = kind.readValue(source, offset);
    Object y = kind.readValue(source, offset + laneBytes);
    if (laneCount == 2) {
      return List.of(x, y);
    }
    if (laneCount <= 4) {
      Object z = kind.readValue(source, offset + 2 * laneBytes);
      return laneCount == 3
          ? List.of(x, y, z)
          : List.of(x, y, z, kind.readValue(source, offset + 3 * laneBytes));
    }
    Object[] lanes = new Object[laneCount];
    Arrays.setAll(lanes, lane -> kind.readValue(source, offset + lane * laneBytes));
    return List.of(lanes);
  }

  private void storeScalar(Object array, int index, @Nullable Object value) {
    kind.storeBits(array, index, kind.toBits(value));
  }

  private void storeVector(Object array, int start, @Nullable Object vector) {
    if (vector instanceof List<?> list && list.size() == laneCount) {
      for (int lane = 0; lane < laneCount; lane++) {
        storeScalar(array, start + lane, list.get(lane));
      }
      return;
    }
    long[] laneBits = toLaneBits(vector);
    for (int lane = 0; lane < laneCount; lane++) {
      kind.storeBits(array, start + lane, laneBits[lane]);
    }
  }

  private long[] toLaneBits(@Nullable Object vector) {
    // A buffer is a collection too, but is never downloaded to form a vector.
    Collection<?> lanes = vector instanceof BufferBacked ? null : Values.asCollection(vector);
    if (vector == null || lanes == null || lanes.size() != laneCount) {
      String actualSize = lanes == null || lanes.isEmpty() ? "" : " of " + lanes.size();
      throw new IllegalArgumentException(
          "needs " + laneCount + " numbers, but got " + Values.describe(vector) + actualSize);
    }
    long[] laneBits = new long[laneCount];
    boolean isHostArray = getArrayClass().isInstance(vector);
    Iterator<?> iterator = lanes.iterator();
    for (int lane = 0; lane < laneCount; lane++) {
      laneBits[lane] = isHostArray ? kind.loadBits(vector, lane) : kind.toBits(iterator.next());
    }
    return laneBits;
  }

  private static List<NumericCodec<?>> createAll() {
    List<NumericCodec<?>> codecs = new ArrayList<>();
    for (ScalarKind kind : ScalarKind.values()) {
      for (int laneCount : new int[] {1, 2, 3, 4, 8, 16}) {
        if (laneCount == 1 || kind != ScalarKind.BOOL) {
          codecs.add(new NumericCodec<>(kind, laneCount, kind.getHostClass().arrayType()));
        }
      }
    }
    return List.copyOf(codecs);
  }

  private static Map<String, NumericCodec<?>> indexByName() {
    Map<String, NumericCodec<?>> codecs = new HashMap<>();
    for (NumericCodec<?> codec : ALL) {
      codecs.put(codec.getName(), codec);
    }
    return codecs;
  }
}
