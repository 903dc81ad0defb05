package dev.cleat.internal.clc.range;

import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.List;

/** What the analysis knows of the value of an expression. */
sealed interface Value {
  Value UNKNOWN = new Unknown();

  /** Any value of the expression's type. */
  record Unknown() implements Value {}

  /** A scalar integer. */
  record Scalar(SymbolicInteger integer) implements Value {}

  /** The scalar 1 if the predicate is true, and otherwise 0. */
  record Condition(Predicate predicate) implements Value {}

  /** A short vector of integers. */
  record Vector(List<SymbolicInteger> lanes) implements Value {}

  /** The address that is {@code offset} bytes into a region, if {@code validity} passes. */
  record Pointer(Region region, Polynomial offset, IntervalNode validity) implements Value {
    Pointer withOffset(Polynomial offset, IntervalNode validity) {
      return new Pointer(region, offset, validity);
    }
  }

  /** An image argument, or the part of a by-value argument that starts at {@code byteOffset}. */
  record Argument(int parameter, int byteOffset) implements Value {}

  /** A read-only array whose elements are all in {@code range}. */
  record Table(Interval range) implements Value {}

  /** A pointer argument or a variable in memory, compared by identity. */
  final class Region {
    final Polynomial byteSize;

    /**
     * One for a NULL argument and zero for another buffer. It is unknown for local and private
     * memory, where address zero may be in use.
     */
    final Polynomial isNull;

    Region(Polynomial byteSize, Polynomial isNull) {
      this.byteSize = byteSize;
      this.isNull = isNull;
    }
  }
}
