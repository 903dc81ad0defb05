package dev.cleat.kernels.internal.graph;

import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.bitmatmul.MatrixProducts;
import dev.cleat.kernels.internal.bitmatrix.BitCounts;
import dev.cleat.kernels.internal.bitmatrix.BlockCopies;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import dev.cleat.kernels.internal.progress.ProgressTracker;

/**
 * Computes a transitive closure with the blocked Warshall algorithm, which adds one block of
 * intermediate nodes at a time. It takes about the work of one Boolean product, at any graph depth.
 */
@SuppressWarnings("try") // The scope is not referenced; it only closes temporary buffers.
final class BlockedWarshall {
  /** Blocks must be large enough for efficient products, and small enough to be cheap to square. */
  private static final int BLOCK_COUNT = 16;

  private static final int BLOCK_ALIGNMENT = 512;

  private BlockedWarshall() {}

  /** Replaces an adjacency matrix with its closure, and advances {@code progress} by 1. */
  static void computeInPlace(DeviceMatrix paths, ProgressTracker progress) {
    long blockSize = Sizes.roundUp(Math.ceilDiv(paths.rows(), BLOCK_COUNT), BLOCK_ALIGNMENT);
    computeInPlace(paths, blockSize, progress);
  }

  static void computeInPlace(DeviceMatrix paths, long blockSize, ProgressTracker progress) {
    long nodeCount = paths.rows();
    for (long start = 0; start < nodeCount; start += blockSize) {
      long size = Math.min(blockSize, nodeCount - start);
      try (var _ = paths.getContext().scope()) {
        DeviceMatrix diagonalBlock = BlockCopies.extractBlock(paths, start, start, size, size);
        computeBySquaring(diagonalBlock);
        if (size == nodeCount) {
          BlockCopies.copyInto(diagonalBlock, paths, 0, 0);
        } else {
          DeviceMatrix rowPanel = BlockCopies.extractBlock(paths, start, 0, size, nodeCount);
          addProduct(diagonalBlock, rowPanel, rowPanel);
          DeviceMatrix columnPanel = BlockCopies.extractBlock(paths, 0, start, nodeCount, size);
          addProduct(columnPanel, rowPanel, paths);
        }
      }
      progress.advance((double) size / (double) nodeCount);
    }
  }

  /** Replaces a matrix with its closure, by adding its square until nothing changes. */
  private static void computeBySquaring(DeviceMatrix paths) {
    long previousCount = 0;
    long setBitCount = BitCounts.countSetBits(paths);
    while (previousCount < setBitCount && setBitCount < paths.rows() * paths.rows()) {
      previousCount = setBitCount;
      addProduct(paths, paths, paths);
      setBitCount = BitCounts.countSetBits(paths);
    }
  }

  private static void addProduct(DeviceMatrix left, DeviceMatrix right, DeviceMatrix target) {
    MatrixProducts.multiplyInto(Semiring.BOOLEAN, left, right, target, true);
  }
}
