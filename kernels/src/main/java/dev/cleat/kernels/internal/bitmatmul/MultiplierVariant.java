package dev.cleat.kernels.internal.bitmatmul;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.BitCounts;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import dev.cleat.kernels.internal.device.AssemblyVariants;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.X86Feature;
import java.util.List;

/** All multipliers with their hardware requirements, and the selection of one for a product. */
enum MultiplierVariant {
  ADD_ROWS(UntiledMultiplier.ADD_ROWS),
  ADD_ROWS_IN_PASSES(UntiledMultiplier.ADD_ROWS_IN_PASSES),
  ADD_ROWS_IN_LANES(UntiledMultiplier.ADD_ROWS_IN_LANES),
  DOT_PRODUCTS(UntiledMultiplier.DOT_PRODUCTS),
  FOUR_RUSSIANS_CPU(TiledMultiplier.FOUR_RUSSIANS_CPU),
  GFNI(TiledMultiplier.GFNI),
  FOUR_RUSSIANS_GPU(TiledMultiplier.FOUR_RUSSIANS_GPU),
  MMA(TiledMultiplier.MMA),
  WGMMA(TiledMultiplier.WGMMA);

  private static final List<MultiplierVariant> UNTILED =
      List.of(ADD_ROWS, ADD_ROWS_IN_PASSES, ADD_ROWS_IN_LANES, DOT_PRODUCTS);

  /** In order of preference. A device uses the first that it can run, and so builds only one. */
  private static final List<MultiplierVariant> TILED =
      List.of(WGMMA, MMA, FOUR_RUSSIANS_GPU, GFNI, FOUR_RUSSIANS_CPU);

  /** The density of a left operand that has not been sampled. */
  private static final double ASSUMED_DENSITY = 0.5;

  /** On a CPU, the left operand's density is sampled if the estimate exceeds this. */
  private static final double SAMPLING_THRESHOLD_NANOS = 500_000;

  /** The system property that names the inline-assembly variants that new contexts must not use. */
  private static final String SKIP_PROPERTY = "cleat.bits.skip";

  @SuppressWarnings("ImmutableEnumChecker") // Multipliers are stateless.
  private final Multiplier multiplier;

  MultiplierVariant(Multiplier multiplier) {
    this.multiplier = multiplier;
  }

  /** Returns the variant with the lowest estimate for the product on its device. */
  static MultiplierVariant selectFastest(Product product) {
    if (product.getDepth() == 0) {
      return ADD_ROWS;
    }
    MultiplierVariant fastest = selectForDensity(product, ASSUMED_DENSITY);
    if (BitKernels.usesCpuVariants(product.getContext())
        && fastest.multiplier.estimateNanos(product, ASSUMED_DENSITY) > SAMPLING_THRESHOLD_NANOS) {
      return selectForDensity(product, BitCounts.estimateDensity(product.left()));
    }
    return fastest;
  }

  Multiplier getMultiplier() {
    return multiplier;
  }

  /** Whether the device meets this variant's hardware requirements. */
  boolean isSupported(Context context, Semiring semiring) {
    DeviceCapabilities capabilities = DeviceCapabilities.of(context);
    boolean cpuVariant = capabilities.prefersCpuKernels();
    return switch (this) {
      case ADD_ROWS, DOT_PRODUCTS -> true;
      case ADD_ROWS_IN_PASSES, ADD_ROWS_IN_LANES, FOUR_RUSSIANS_CPU -> cpuVariant;
      case GFNI ->
          cpuVariant
              && semiring == Semiring.GF2
              && X86Feature.AVX512.isSupported(context)
              && X86Feature.GFNI.isSupported(context);
      case FOUR_RUSSIANS_GPU -> !cpuVariant;
      case MMA -> !cpuVariant && capabilities.hasBinaryMma();
      case WGMMA -> !cpuVariant && capabilities.hasWgmma();
    };
  }

  /** The estimate is compared first, because {@link #isUsable} may have to build a kernel. */
  private static MultiplierVariant selectForDensity(Product product, double density) {
    MultiplierVariant fastestUntiled = ADD_ROWS;
    double minNanos = Double.POSITIVE_INFINITY;
    for (MultiplierVariant variant : UNTILED) {
      double nanos = variant.multiplier.estimateNanos(product, density);
      if (nanos < minNanos && variant.isUsable(product.getContext(), product.semiring())) {
        fastestUntiled = variant;
        minNanos = nanos;
      }
    }
    for (MultiplierVariant variant : TILED) {
      if (variant.multiplier.estimateNanos(product, density) < minNanos
          && variant.isUsable(product.getContext(), product.semiring())) {
        return variant;
      }
    }
    return fastestUntiled;
  }

  /**
   * Whether it is supported and, if it has inline assembly, is enabled and passes its self-test.
   */
  private boolean isUsable(Context context, Semiring semiring) {
    if (this != GFNI && this != MMA && this != WGMMA) {
      return isSupported(context, semiring);
    }
    return context.cached(
        List.of(this, semiring),
        () ->
            !AssemblyVariants.isSkipped(SKIP_PROPERTY, name())
                && isSupported(context, semiring)
                && KernelSelfTest.verifyMultiplier(context, semiring, multiplier, name()));
  }
}
