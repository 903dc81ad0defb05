package dev.cleat.generated;

import java.util.List;
import java.util.Locale;

/** The arrays of ints that a generated kernel accesses. No access to them is a data race. */
@SuppressWarnings("EnumOrdinal") // An array's ordinal seeds its initial values.
enum KernelArray {
  FIRST("global const"),
  SECOND("global const"),
  TABLE("constant"),
  /** Every store to it writes 1. */
  MARKS("global"),
  /** It is only incremented atomically. */
  COUNTS("global"),
  /** A local argument, which is read-only after the first barrier. */
  SCRATCH("local"),
  /** A local variable, which is read-only after the first barrier. */
  TILE("local"),
  STACK("private");

  /** The arrays that are buffer arguments, in the order of the parameters. */
  static final List<KernelArray> BUFFERS = List.of(FIRST, SECOND, TABLE, MARKS, COUNTS);

  /** The length of {@link #TILE} and {@link #STACK}. */
  static final int VARIABLE_LENGTH = 16;

  final String qualifiers;

  KernelArray(String qualifiers) {
    this.qualifiers = qualifiers;
  }

  /** Returns whether the kernel declares the array, so that its length is fixed. */
  boolean isVariable() {
    return this == TILE || this == STACK;
  }

  /** Returns a small value, as {@code get_initial_value} in the generated source does. */
  int getInitialValue(long index) {
    return this == MARKS || this == COUNTS ? 0 : (int) ((index * 5 + ordinal()) % 7);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
