package dev.cleat.kernels.internal.gemm;

/** A multiplier whose work-groups compute tiles of c. A cost model selects among these. */
interface GpuTileMultiplier extends Multiplier {
  /** The time that a further launch adds. */
  double LAUNCH_NANOS = 6000;

  /** A compute unit's share of the memory bandwidth. */
  double BYTES_PER_NANO = 20;

  /** Estimates the time of a product whose depth is already split, apart from its first launch. */
  double estimateNanos(Product product);
}
