package dev.cleat.kernels.internal.bitmatmul;

/** One algorithm for a product with at least one row and one column, and its cost model. */
interface Multiplier {
  /** The estimated overhead of one additional launch. */
  double LAUNCH_NANOS = 10_000;

  /** Enqueues the product. */
  void multiply(Product product);

  /**
   * Enqueues one of several subproducts. {@code scratchWords} is the maximum that any of them
   * needs, so they all reuse one block of the memory pool.
   */
  default void multiply(Product subproduct, long scratchWords) {
    multiply(subproduct);
  }

  /**
   * Estimates the product's duration, only for comparison with other multipliers. The coefficients
   * were fitted to a Hopper GPU and to two Zen 5 CPU cores.
   *
   * @param density the fraction of set bits in the left operand
   */
  double estimateNanos(Product product, double density);

  /** Returns the temporary device memory that the product needs, in words. */
  default long countScratchWords(Product product) {
    return 0;
  }

  /** Returns the multiply-adds that one compute unit completes in at most a tenth of a second. */
  default double getMaxWorkPerUnit() {
    return 0x1p40;
  }
}
