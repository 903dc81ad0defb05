package dev.cleat.bench.workload;

import dev.cleat.bits.BitMatrix;
import java.util.BitSet;

/** The arithmetic of a bit matrix product. Both multiply with AND. */
public enum Semiring {
  /** Adds with XOR. */
  GF2("GF(2)"),
  /** Adds with OR. */
  BOOLEAN("Boolean");

  /** Approximately ln 2. A Boolean sum of k terms with probability ln 2 / k is 1 half the time. */
  private static final double LN_2 = 0.69;

  private final String displayName;

  Semiring(String displayName) {
    this.displayName = displayName;
  }

  /** Returns the density of random operands for which half of a product's bits are set. */
  public double getBalancedDensity(long depth) {
    return this == GF2 ? 0.5 : Math.sqrt(LN_2 / (double) depth);
  }

  /** Returns the product as a new matrix. */
  public BitMatrix multiply(BitMatrix left, BitMatrix right) {
    return this == GF2 ? left.gf2Product(right) : left.product(right);
  }

  /** Returns the product of a matrix and a column vector. */
  public BitSet multiply(BitMatrix matrix, BitSet vector) {
    return this == GF2 ? matrix.gf2Times(vector) : matrix.times(vector);
  }

  @Override
  public String toString() {
    return displayName;
  }
}
