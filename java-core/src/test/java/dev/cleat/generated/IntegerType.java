package dev.cleat.generated;

import java.math.BigInteger;
import java.util.Locale;

/** The integer types of OpenCL C, and their conversions. Values are exact integers. */
enum IntegerType {
  CHAR(8, true),
  UCHAR(8, false),
  SHORT(16, true),
  USHORT(16, false),
  INT(32, true),
  UINT(32, false),
  LONG(64, true),
  ULONG(64, false);

  private final int bitCount;
  private final boolean isSigned;

  IntegerType(int bitCount, boolean isSigned) {
    this.bitCount = bitCount;
    this.isSigned = isSigned;
  }

  /** Returns the type of a binary operation. The constants are declared in order of rank. */
  IntegerType findCommonType(IntegerType other) {
    IntegerType higher = compareTo(other) > 0 ? this : other;
    return higher.compareTo(INT) > 0 ? higher : INT;
  }

  /** Converts a value as a cast does, modulo the type's range. */
  BigInteger convert(BigInteger value) {
    BigInteger modulus = BigInteger.ONE.shiftLeft(bitCount);
    BigInteger bits = value.mod(modulus);
    return isSigned && bits.testBit(bitCount - 1) ? bits.subtract(modulus) : bits;
  }

  /** Converts the exact result of an operation, which must not overflow a signed type. */
  BigInteger convertResult(BigInteger exact) {
    BigInteger result = convert(exact);
    if (isSigned && !result.equals(exact)) {
      throw new UnmodeledLaunchException(exact + " overflows " + this);
    }
    return result;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
