package dev.cleat.internal.ir;

import dev.cleat.internal.types.ScalarKind;

/** The type of a value in the IR. Half is only a storage type, whose values are floats. */
public enum ScalarType {
  BOOL(ScalarKind.BOOL),
  BYTE(ScalarKind.CHAR),
  UBYTE(ScalarKind.UCHAR),
  SHORT(ScalarKind.SHORT),
  USHORT(ScalarKind.USHORT),
  INT(ScalarKind.INT),
  UINT(ScalarKind.UINT),
  LONG(ScalarKind.LONG),
  ULONG(ScalarKind.ULONG),
  FLOAT(ScalarKind.FLOAT),
  DOUBLE(ScalarKind.DOUBLE);

  private final ScalarKind kind;

  ScalarType(ScalarKind kind) {
    this.kind = kind;
  }

  /** Returns the type of the values that are loaded from storage of {@code kind}. */
  public static ScalarType of(ScalarKind kind) {
    return switch (kind) {
      case BOOL -> BOOL;
      case CHAR -> BYTE;
      case UCHAR -> UBYTE;
      case SHORT -> SHORT;
      case USHORT -> USHORT;
      case INT -> INT;
      case UINT -> UINT;
      case LONG -> LONG;
      case ULONG -> ULONG;
      case HALF, FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
    };
  }

  /** Returns the storage kind that holds this type without conversion. */
  public ScalarKind getKind() {
    return kind;
  }

  /** Returns the name in OpenCL C. */
  public String getTypeName() {
    return kind.getTypeName();
  }

  /** Returns the width in storage, which is 8 for a bool. */
  public int getBitCount() {
    return kind.getByteSize() * Byte.SIZE;
  }

  public boolean isFloatingPoint() {
    return this == FLOAT || this == DOUBLE;
  }

  public boolean isInteger() {
    return this != BOOL && !isFloatingPoint();
  }

  public boolean isSignedInteger() {
    return this == BYTE || this == SHORT || this == INT || this == LONG;
  }

  public boolean isUnsignedInteger() {
    return isInteger() && !isSignedInteger();
  }

  /** Returns the unsigned integer type of the same width. */
  public ScalarType toUnsigned() {
    return switch (this) {
      case BOOL, BYTE, UBYTE -> UBYTE;
      case SHORT, USHORT -> USHORT;
      case INT, UINT, FLOAT -> UINT;
      case LONG, ULONG, DOUBLE -> ULONG;
    };
  }

  /** Returns the signed integer type of the same width. */
  public ScalarType toSigned() {
    return switch (this) {
      case BOOL, BYTE, UBYTE -> BYTE;
      case SHORT, USHORT -> SHORT;
      case INT, UINT, FLOAT -> INT;
      case LONG, ULONG, DOUBLE -> LONG;
    };
  }

  /** Returns the minimum of this integer type. */
  public long getMinValue() {
    return isSignedInteger() ? -1L << (getBitCount() - 1) : 0;
  }

  /** Returns the maximum of this integer type. For {@link #ULONG}, it must be read as unsigned. */
  public long getMaxValue() {
    return isSignedInteger() ? ~getMinValue() : -1L >>> (Long.SIZE - getBitCount());
  }

  /** Truncates {@code bits} to this type, and extends the sign if it is a signed integer. */
  public long wrap(long bits) {
    if (this == BOOL) {
      return bits & 1;
    }
    int shift = Long.SIZE - getBitCount();
    return isSignedInteger() ? (bits << shift) >> shift : (bits << shift) >>> shift;
  }
}
