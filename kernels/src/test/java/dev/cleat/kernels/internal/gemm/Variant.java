package dev.cleat.kernels.internal.gemm;

import dev.cleat.Device;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import java.util.ArrayList;
import java.util.List;

/** A multiplier and an element type to test it with. */
record Variant(Multiplier multiplier, Type<?> type, boolean usesCpuKernels) {
  private static final List<Type<?>> TYPES =
      List.of(Type.FLOAT, Type.HALF, Type.DOUBLE, Type.CHAR, Type.SHORT, Type.INT, Type.LONG);

  /** Small enough that most test products are packed in several parts. */
  private static final long SMALL_SCRATCH_BYTES = 400_000;

  /**
   * Lists the variants that the default device supports. Each kernel takes a CPU's driver about a
   * second to compile, so only a GPU runs every type with every multiplier.
   */
  static List<Variant> listSupported() {
    DeviceCapabilities capabilities = DeviceCapabilities.detect(Device.preferred());
    List<Variant> variants = new ArrayList<>();
    for (Type<?> type : TYPES) {
      if (!capabilities.isGpu() && !type.equals(Type.SHORT) && !type.equals(Type.INT)) {
        variants.add(new Variant(DirectCpuMultiplier.INSTANCE, type, true));
        variants.add(new Variant(PackedCpuMultiplier.INSTANCE, type, true));
      }
      if (capabilities.isGpu() || type.equals(Type.FLOAT)) {
        variants.add(new Variant(DirectGpuMultiplier.INSTANCE, type, false));
        TiledGpuMultiplier.listShapes(Device.preferred())
            .forEach(shape -> variants.add(new Variant(shape, type, false)));
      } else if (type.equals(Type.HALF)) {
        variants.add(new Variant(TiledGpuMultiplier.SMALL, type, false));
      }
    }
    if (capabilities.hasWgmma()) {
      variants.add(new Variant(HopperDirectMultiplier.INSTANCE, Type.HALF, false));
      for (HopperMultiplier hopper :
          List.of(HopperMultiplier.FLOAT, HopperMultiplier.HALF, HopperMultiplier.DOUBLE)) {
        Type<?> type = hopper.type().getStorageType();
        variants.add(new Variant(hopper, type, false));
        variants.add(new Variant(limitScratch(hopper), type, false));
      }
    }
    return variants;
  }

  /** Returns this variant's multiplier, unless that cannot read the product's operands. */
  Multiplier selectMultiplier(Product product) {
    return multiplier instanceof HopperDirectMultiplier
            && !HopperDirectMultiplier.isApplicable(product)
        ? HopperMultiplier.HALF
        : multiplier;
  }

  private static Multiplier limitScratch(HopperMultiplier hopper) {
    return new HopperMultiplier(
        hopper.type(),
        hopper.fileName(),
        hopper.panelsPerTile(),
        hopper.stepDepth(),
        hopper.multiplyAddsPerNano(),
        SMALL_SCRATCH_BYTES);
  }
}
