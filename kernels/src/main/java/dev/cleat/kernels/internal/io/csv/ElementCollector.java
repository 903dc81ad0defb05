package dev.cleat.kernels.internal.io.csv;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Collects an unknown number of elements in the device's layout, and then uploads them. */
final class ElementCollector {
  private static final int MIN_CHUNK_BYTES = 4 << 10;
  private static final int MAX_CHUNK_BYTES = 8 << 20;

  private final Type<?> type;
  private final int elementBytes;
  private final boolean isInteger;
  private final BigDecimal minInteger;
  private final BigDecimal maxInteger;
  private final List<ByteBuffer> chunks = new ArrayList<>();
  private ByteBuffer chunk = ByteBuffer.allocate(0);
  private long length;

  ElementCollector(Type<?> type) {
    this.type = type;
    this.elementBytes = type.bytes();
    this.isInteger = ElementTypes.isInteger(type);
    boolean isSigned = ElementTypes.isSigned(type);
    BigInteger limit = BigInteger.ONE.shiftLeft(Byte.SIZE * elementBytes - (isSigned ? 1 : 0));
    this.minInteger = isSigned ? new BigDecimal(limit.negate()) : BigDecimal.ZERO;
    this.maxInteger = new BigDecimal(limit.subtract(BigInteger.ONE));
  }

  Type<?> getType() {
    return type;
  }

  /** Adds the scanner's number. Returns false if the element type cannot hold it. */
  boolean addNumber(NumberScanner scanner) {
    if (!isInteger) {
      return addFloatingPoint(scanner.toDouble());
    }
    BigDecimal value = scanner.toDecimal();
    if (value.compareTo(minInteger) < 0
        || value.compareTo(maxInteger) > 0
        || (value.scale() > 0 && value.stripTrailingZeros().scale() > 0)) {
      return false;
    }
    addBits(value.longValue());
    return true;
  }

  /** Adds NaN or an infinity. Returns false if the element type is an integer type. */
  boolean addNonFinite(double value) {
    if (!isInteger) {
      addFloatingPoint(value);
    }
    return !isInteger;
  }

  /** Returns a new buffer with the elements, in the current scope. */
  Buffer<?> upload(Context context) {
    Buffer<?> buffer = context.uninitialized(type, length);
    long start = 0;
    for (ByteBuffer filledChunk : chunks) {
      long end = start + filledChunk.position() / elementBytes;
      try (Buffer<?> slice = buffer.slice(start, end)) {
        slice.writeFrom(filledChunk.flip());
      }
      start = end;
    }
    return buffer;
  }

  /** Returns whether the value is finite after rounding. */
  private boolean addFloatingPoint(double value) {
    return switch (elementBytes) {
      case Double.BYTES -> {
        addBits(Double.doubleToRawLongBits(value));
        yield Double.isFinite(value);
      }
      case Float.BYTES -> {
        addBits(Float.floatToRawIntBits((float) value));
        yield Float.isFinite((float) value);
      }
      default -> {
        short half = Float.floatToFloat16((float) value);
        addBits(half);
        yield Float.isFinite(Float.float16ToFloat(half));
      }
    };
  }

  private void addBits(long bits) {
    if (!chunk.hasRemaining()) {
      int capacity = Math.clamp(2L * chunk.capacity(), MIN_CHUNK_BYTES, MAX_CHUNK_BYTES);
      chunk = ByteBuffer.allocate(capacity).order(ByteOrder.nativeOrder());
      chunks.add(chunk);
    }
    switch (elementBytes) {
      case Long.BYTES -> chunk.putLong(bits);
      case Integer.BYTES -> chunk.putInt((int) bits);
      case Short.BYTES -> chunk.putShort((short) bits);
      default -> chunk.put((byte) bits);
    }
    length++;
  }
}
