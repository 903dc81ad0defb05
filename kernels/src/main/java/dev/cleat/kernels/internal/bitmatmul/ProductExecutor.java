package dev.cleat.kernels.internal.bitmatmul;

import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a product as a sequence of subproducts, each of bounded duration and scratch memory. That
 * keeps a long product interruptible, and lets it report progress.
 */
public final class ProductExecutor {
  /** This much scratch memory is always allowed, so that small products are not divided. */
  public static final long MIN_SCRATCH_LIMIT_WORDS = 1 << 17;

  /** Subproducts start at multiples of this many bits, which is aligned for every kernel. */
  public static final int SUBPRODUCT_ALIGNMENT = 512;

  /** Keeps the indices of the tiled kernels within 32 bits. */
  private static final long MAX_SCRATCH_WORDS = 1 << 27;

  private ProductExecutor() {}

  /**
   * Enqueues the product with the fastest multiplier. A long product waits for all its subproducts
   * but the last, and can be interrupted.
   */
  public static void execute(Product product) {
    if (product.getRows() > 0 && product.getColumns() > 0) {
      execute(product, MultiplierVariant.selectFastest(product).getMultiplier());
    }
  }

  static void execute(Product product, Multiplier multiplier) {
    List<Product> subproducts = partition(product, multiplier);
    long scratchWords =
        subproducts.stream().mapToLong(multiplier::countScratchWords).max().orElseThrow();
    if (isWithinWorkLimit(product, multiplier)) {
      subproducts.forEach(subproduct -> multiplier.multiply(subproduct, scratchWords));
      return;
    }
    try (ProgressTracker progress = ProgressTracker.start("product", product.countMultiplyAdds())) {
      for (int i = 0; i < subproducts.size(); i++) {
        if (i > 0) {
          product.getContext().finish();
          progress.advance(subproducts.get(i - 1).countMultiplyAdds());
        }
        multiplier.multiply(subproducts.get(i), scratchWords);
      }
    }
  }

  /**
   * Returns the subproducts in execution order. None needs more scratch memory than the operands
   * and the result of the whole product occupy, or {@link #MIN_SCRATCH_LIMIT_WORDS} if that is
   * more.
   */
  static List<Product> partition(Product product, Multiplier multiplier) {
    long matrixWords =
        product.getRows() * (product.left().countRowWords() + product.targetWords())
            + product.getDepth() * product.right().countRowWords();
    long deviceLimit =
        Math.min(MAX_SCRATCH_WORDS, product.getContext().device().maxAllocation() / Long.BYTES);
    long scratchLimit = Math.min(Math.max(matrixWords, MIN_SCRATCH_LIMIT_WORDS), deviceLimit);
    List<Product> subproducts = new ArrayList<>();
    bisect(product, multiplier, scratchLimit, subproducts);
    return subproducts;
  }

  private static boolean isWithinWorkLimit(Product product, Multiplier multiplier) {
    return product.countMultiplyAdds()
        <= multiplier.getMaxWorkPerUnit() * (double) product.getContext().device().computeUnits();
  }

  /** Recursively halves the longest dimension until the limits hold, and collects the results. */
  private static void bisect(
      Product product, Multiplier multiplier, long scratchLimit, List<Product> subproducts) {
    long longest = Math.max(product.getDepth(), Math.max(product.getRows(), product.getColumns()));
    if (longest <= SUBPRODUCT_ALIGNMENT
        || (multiplier.countScratchWords(product) <= scratchLimit
            && isWithinWorkLimit(product, multiplier))) {
      subproducts.add(product);
      return;
    }
    long middle = Sizes.roundUp(longest / 2, SUBPRODUCT_ALIGNMENT);
    bisect(sliceDimension(product, longest, 0, middle), multiplier, scratchLimit, subproducts);
    bisect(
        sliceDimension(product, longest, middle, longest), multiplier, scratchLimit, subproducts);
  }

  /** Slices the first of the rows, the columns and the depth whose extent is {@code extent}. */
  private static Product sliceDimension(Product product, long extent, long start, long end) {
    if (extent == product.getRows()) {
      return product.sliceRows(start, end);
    }
    return extent == product.getColumns()
        ? product.sliceColumns(start, end)
        : product.sliceDepth(start, end);
  }
}
