package dev.cleat.kernels.internal.bitmatrix;

/** The semirings of bit matrix products. Both multiply with AND, and they differ in addition. */
public enum Semiring {
  /** Addition is OR. */
  BOOLEAN(BitwiseOperation.OR),
  /** Addition is XOR. */
  GF2(BitwiseOperation.XOR);

  private final BitwiseOperation addition;

  Semiring(BitwiseOperation addition) {
    this.addition = addition;
  }

  public BitwiseOperation getAddition() {
    return addition;
  }
}
