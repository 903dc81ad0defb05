package dev.cleat.kernels.internal.gemm;

import dev.cleat.kernels.internal.device.KernelLaunches;

/** Launches direct_cpu.h, which computes thin and tiny products without packing. */
final class DirectCpuMultiplier implements Multiplier {
  static final DirectCpuMultiplier INSTANCE = new DirectCpuMultiplier();

  static final int MAX_STRIP_ROWS = 4096;
  static final int STRIP_COLUMNS = 4;

  /** A product with fewer rows for each thread is divided along its depth instead. */
  private static final int MIN_STRIP_ROWS = 256;

  private DirectCpuMultiplier() {}

  @Override
  public long suggestSplitCount(Product product) {
    return CpuKernels.countThreads(product)
        / product.orientAsTall().countTiles(MIN_STRIP_ROWS, STRIP_COLUMNS);
  }

  @Override
  public void multiply(Product original) {
    Product product = original.orientAsTall();
    long threadCount = CpuKernels.countThreads(product);
    long partCount = Math.ceilDiv(threadCount, product.countTasks());
    partCount *= Math.ceilDiv(product.m(), partCount * MAX_STRIP_ROWS);
    int stripRows = (int) Math.ceilDiv(product.m(), partCount);
    long stripCount = product.countTiles(stripRows, STRIP_COLUMNS);
    CpuKernels.getKernel(product, "multiply_direct")
        .run(
            KernelLaunches.createRange(Math.min(threadCount, stripCount), 1),
            product.createArguments(stripCount, stripRows));
  }
}
