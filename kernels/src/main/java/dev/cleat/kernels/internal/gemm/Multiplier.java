package dev.cleat.kernels.internal.gemm;

/** One algorithm for a {@link Product}. */
interface Multiplier {
  /**
   * Returns the number of splits of the depth that would keep the device busy. It is 1 or less if
   * the result alone has enough parallelism.
   */
  long suggestSplitCount(Product product);

  /** Enqueues a product that has at most {@link Product#MAX_BATCH_RANK} batch axes. */
  void multiply(Product product);
}
