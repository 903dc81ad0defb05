package dev.cleat.internal.types;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The scalar types of OpenCL C, with the conversions of one value.
 *
 * <p>The common representation is a value's <em>bits</em>: a {@code long} whose low-order bytes are
 * the bytes on the device. Bits are loaded from and stored to host arrays, and read from and
 * written to device bytes. Error messages have no subject, as {@link Codec} describes.
 */
public enum ScalarKind {
  CHAR(1, byte.class),
  UCHAR(1, byte.class),
  SHORT(2, short.class),
  USHORT(2, short.class),
  INT(4, int.class),
  UINT(4, int.class),
  LONG(8, long.class),
  ULONG(8, long.class),
  HALF(2, float.class),
  FLOAT(4, float.class),
  DOUBLE(8, double.class),
  BOOL(1, boolean.class);

  private final int byteSize;
  private final Class<?> hostClass;
  private final String typeName = name().toLowerCase(Locale.ROOT);
  private final boolean unsigned = name().startsWith("U");
  private final boolean floatingPoint;

  ScalarKind(int byteSize, Class<?> hostClass) {
    this.byteSize = byteSize;
    this.hostClass = hostClass;
    this.floatingPoint = hostClass == float.class || hostClass == double.class;
  }

  /** Returns the size on the device. */
  public int getByteSize() {
    return byteSize;
  }

  /** Returns the name in OpenCL C. */
  public String getTypeName() {
    return typeName;
  }

  /** Returns the component type of the host array. */
  Class<?> getHostClass() {
    return hostClass;
  }

  /** Returns whether the two differ at most in signedness. A bool is stored as a char. */
  boolean hasSameStorageAs(ScalarKind other) {
    return byteSize == other.byteSize && (byteSize == 1 || hostClass == other.hostClass);
  }

  /**
   * Converts a boxed value to bits. Floating-point types round, and integer types must represent
   * the value exactly. The common pairs of class and type take a fast path, which never throws.
   */
  long toBits(@Nullable Object value) {
    if (this == FLOAT && value instanceof Float number) {
      return Float.floatToRawIntBits(number);
    } else if (this == FLOAT
        && value instanceof Double number
        && Math.abs(number) <= Float.MAX_VALUE) {
      return Float.floatToRawIntBits(number.floatValue());
    } else if (this == DOUBLE && value instanceof Double number) {
      return Double.doubleToRawLongBits(number);
    } else if (this == INT && value instanceof Integer number) {
      return number;
    } else if (value instanceof Long number
        && (this == LONG || (this == INT && number == number.intValue()))) {
      return number;
    }
    return toBitsSlowPath(value);
  }

  private long toBitsSlowPath(@Nullable Object value) {
    if (this == BOOL) {
      if (value instanceof Boolean flag) {
        return flag ? 1 : 0;
      }
      throw new IllegalArgumentException("needs true or false, but got " + Values.describe(value));
    }
    if (!(value instanceof Number number)) {
      throw new IllegalArgumentException("needs a number, but got " + Values.describe(value));
    }
    return floatingPoint ? toFloatingPointBits(number) : toIntegerBits(number);
  }

  /** Converts bits to the narrowest boxed class that can hold every value of this type. */
  Object fromBits(long bits) {
    return switch (this) {
      case CHAR -> Byte.valueOf((byte) bits);
      case UCHAR -> Short.valueOf((short) (bits & 0xFF));
      case SHORT -> Short.valueOf((short) bits);
      case USHORT -> Integer.valueOf((int) bits & 0xFFFF);
      case INT -> Integer.valueOf((int) bits);
      case UINT -> Long.valueOf(bits & 0xFFFF_FFFFL);
      case LONG -> Long.valueOf(bits);
      case ULONG -> bits < 0 ? new BigInteger(Long.toUnsignedString(bits)) : Long.valueOf(bits);
      case HALF -> Float.valueOf(Float.float16ToFloat((short) bits));
      case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) bits));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(bits));
      case BOOL -> Boolean.valueOf((byte) bits != 0);
    };
  }

  /** Loads an item of a host array. Throws if it is a finite float that overflows a half. */
  long loadBits(Object array, int index) {
    return switch (this) {
      case CHAR, UCHAR -> ((byte[]) array)[index];
      case SHORT, USHORT -> ((short[]) array)[index];
      case INT, UINT -> ((int[]) array)[index];
      case LONG, ULONG -> ((long[]) array)[index];
      case HALF -> toHalfBits(((float[]) array)[index]);
      case FLOAT -> Float.floatToRawIntBits(((float[]) array)[index]);
      case DOUBLE -> Double.doubleToRawLongBits(((double[]) array)[index]);
      case BOOL -> ((boolean[]) array)[index] ? 1 : 0;
    };
  }

  void storeBits(Object array, int index, long bits) {
    switch (this) {
      case CHAR, UCHAR -> ((byte[]) array)[index] = (byte) bits;
      case SHORT, USHORT -> ((short[]) array)[index] = (short) bits;
      case INT, UINT -> ((int[]) array)[index] = (int) bits;
      case LONG, ULONG -> ((long[]) array)[index] = bits;
      case HALF -> ((float[]) array)[index] = Float.float16ToFloat((short) bits);
      case FLOAT -> ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
      case DOUBLE -> ((double[]) array)[index] = Double.longBitsToDouble(bits);
      case BOOL -> ((boolean[]) array)[index] = (byte) bits != 0;
    }
  }

  long readBits(ByteBuffer source, int offset) {
    return switch (byteSize) {
      case 1 -> source.get(offset);
      case 2 -> source.getShort(offset);
      case 4 -> source.getInt(offset);
      default -> source.getLong(offset);
    };
  }

  /** Reads a boxed value. The common types take a fast path, which is small enough to inline. */
  Object readValue(ByteBuffer source, int offset) {
    return switch (this) {
      case FLOAT -> source.getFloat(offset);
      case INT -> source.getInt(offset);
      case DOUBLE -> source.getDouble(offset);
      default -> fromBits(readBits(source, offset));
    };
  }

  void writeBits(ByteBuffer target, int offset, long bits) {
    switch (byteSize) {
      case 1 -> target.put(offset, (byte) bits);
      case 2 -> target.putShort(offset, (short) bits);
      case 4 -> target.putInt(offset, (int) bits);
      default -> target.putLong(offset, bits);
    }
  }

  /** Returns the error message for a finite number that this type would round to infinity. */
  String describeOverflow(Number number) {
    return "cannot hold " + Values.describe(number) + ", which is too large for " + typeName;
  }

  private long toFloatingPointBits(Number number) {
    double value = number.doubleValue();
    long bits =
        switch (this) {
          case HALF -> HalfFloats.fromDouble(value);
          case FLOAT -> Float.floatToRawIntBits(number.floatValue());
          default -> Double.doubleToRawLongBits(value);
        };
    double rounded =
        this == HALF
            ? Float.float16ToFloat((short) bits)
            : this == FLOAT ? number.floatValue() : value;
    // A BigInteger or BigDecimal is finite even if its doubleValue() is not.
    boolean inputIsInfinite =
        Double.isInfinite(value) && (number instanceof Double || number instanceof Float);
    if (Double.isInfinite(rounded) && !inputIsInfinite) {
      throw new IllegalArgumentException(describeOverflow(number));
    }
    return bits;
  }

  private static long toHalfBits(float value) {
    if (HalfFloats.overflows(value)) {
      throw new IllegalArgumentException(HALF.describeOverflow(value));
    }
    return Float.floatToFloat16(value);
  }

  private long toIntegerBits(Number number) {
    int valueBitCount = Byte.SIZE * byteSize - (unsigned ? 0 : 1);
    if (Values.isBoxedInteger(number) || Values.isFloatWithLongValue(number)) {
      long value = number.longValue();
      long highBits = value >> Math.min(valueBitCount, Long.SIZE - 1);
      if (highBits == 0 || (highBits == -1 && !unsigned)) {
        return value;
      }
    }
    BigInteger value = Values.toExactInteger(number);
    if (value != null && value.bitLength() <= valueBitCount && !(unsigned && value.signum() < 0)) {
      return value.longValue();
    }
    BigInteger upperBound = BigInteger.ONE.shiftLeft(valueBitCount);
    String advice =
        unsigned && number.doubleValue() < 0
            ? ". To pass the bits as they are, put them in an array of " + hostClass
            : "";
    throw new IllegalArgumentException(
        "cannot hold %s: %s takes whole numbers from %s to %s%s"
            .formatted(
                Values.describe(number),
                typeName,
                unsigned ? BigInteger.ZERO : upperBound.negate(),
                upperBound.subtract(BigInteger.ONE),
                advice));
  }
}
