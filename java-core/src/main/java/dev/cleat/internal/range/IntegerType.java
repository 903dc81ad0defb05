package dev.cleat.internal.range;

/**
 * A two's complement integer type.
 *
 * @param bitCount the width, from 1 to 64
 * @param signed whether the type has negative values
 */
public record IntegerType(int bitCount, boolean signed) {
  /** Returns an interval that contains the type's values. That of a 64-bit type is infinite. */
  public Interval getRange() {
    if (signed) {
      return new Interval(-1L << (bitCount - 1), ~(-1L << (bitCount - 1)));
    }
    return bitCount == Long.SIZE ? Interval.NON_NEGATIVE : new Interval(0, ~(-1L << bitCount));
  }

  /** Returns the low bits of {@code value}, extended by the type's sign or with zeros. */
  public long wrap(long value) {
    int shift = Long.SIZE - bitCount;
    return signed ? value << shift >> shift : value << shift >>> shift;
  }

  /** Returns whether every value of {@code other} is a value of this type. */
  public boolean contains(IntegerType other) {
    return signed == other.signed
        ? bitCount >= other.bitCount
        : signed && bitCount > other.bitCount;
  }
}
