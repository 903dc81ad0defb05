package dev.cleat.kernels.internal.device;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Type;

/**
 * What a device supports, and which kernel variants suit it. This is the only class of the library
 * that classifies devices; {@link X86Feature} adds the CPU extensions, which take a kernel build to
 * detect. Tests {@linkplain #install install} modified capabilities to run other variants.
 *
 * @param kind the kind of the device itself, whichever variants it is given
 * @param prefersCpuKernels whether to use the CPU variants, which run a few long sequential
 *     work-items, instead of the GPU variants, whose work-groups cooperate through local memory
 * @param usesFp64 whether kernels may use doubles internally, as in accumulators. {@link Fp64}
 *     checks whether the device can hold a user's doubles.
 * @param computeCapability NVIDIA's compute capability times ten, or 0 for other vendors
 * @param hasForwardProgress whether a work-group may spin-wait for one that has already started, as
 *     decoupled look-back does. OpenCL does not guarantee that.
 */
public record DeviceCapabilities(
    Device.Kind kind,
    boolean prefersCpuKernels,
    boolean usesFp64,
    int computeCapability,
    boolean hasForwardProgress) {
  // Compute capabilities of NVIDIA's architectures.
  private static final int VOLTA = 70;
  private static final int AMPERE = 80;
  private static final int HOPPER = 90;
  private static final int BLACKWELL = 100;

  /** Returns the capabilities that are cached on the context, detecting them at the first call. */
  public static DeviceCapabilities of(Context context) {
    return context.cached(DeviceCapabilities.class, () -> detect(context.device()));
  }

  /** Returns the actual capabilities of a device. */
  public static DeviceCapabilities detect(Device device) {
    return new DeviceCapabilities(
        device.kind(),
        device.kind() == Device.Kind.CPU,
        Fp64.isSupported(device),
        device.computeCapability(),
        device.computeCapability() >= VOLTA);
  }

  /**
   * Makes these the capabilities of a context that has not run a library kernel yet.
   *
   * @throws IllegalStateException if the context already has different capabilities
   */
  public void install(Context context) {
    DeviceCapabilities installed = context.cached(DeviceCapabilities.class, () -> this);
    if (!installed.equals(this)) {
      throw new IllegalStateException(
          "Cannot install " + this + ": the context already has " + installed + ".");
    }
  }

  /** Whether the device itself is a CPU. Kernel variants depend on {@link #prefersCpuKernels}. */
  public boolean isCpu() {
    return kind == Device.Kind.CPU;
  }

  /** Whether the device itself is a GPU. */
  public boolean isGpu() {
    return kind == Device.Kind.GPU;
  }

  /** Returns the widest floating-point type for internal use: double, or else float. */
  public Type<?> getWidestFloatType() {
    return usesFp64 ? Type.DOUBLE : Type.FLOAT;
  }

  /** Whether kernels can contain inline PTX assembly. */
  public boolean hasInlinePtx() {
    return computeCapability > 0;
  }

  /** Whether kernels can use the synchronizing warp votes of PTX, such as the ballot. */
  public boolean hasWarpBallot() {
    return computeCapability >= VOLTA;
  }

  /**
   * Whether the tensor cores execute the 1-bit {@code mma}. From Blackwell on it still assembles,
   * but each one is emulated by about 120 instructions.
   */
  public boolean hasBinaryMma() {
    return computeCapability >= AMPERE && computeCapability < BLACKWELL;
  }

  /** Whether kernels can use {@link HopperPtx}, and so {@code wgmma}, which only Hopper has. */
  public boolean hasWgmma() {
    return computeCapability == HOPPER;
  }

  /** Returns a copy that selects the CPU variants, or the GPU variants. */
  public DeviceCapabilities withCpuKernels(boolean enabled) {
    return new DeviceCapabilities(kind, enabled, usesFp64, computeCapability, hasForwardProgress);
  }

  /** Returns a copy that does, or does not, use doubles internally. */
  public DeviceCapabilities withFp64(boolean enabled) {
    return new DeviceCapabilities(
        kind, prefersCpuKernels, enabled, computeCapability, hasForwardProgress);
  }

  /** Returns a copy with another compute capability. 0 turns off all inline PTX. */
  public DeviceCapabilities withComputeCapability(int capability) {
    return new DeviceCapabilities(
        kind, prefersCpuKernels, usesFp64, capability, hasForwardProgress);
  }

  /** Returns a copy that does, or does not, let work-groups wait for each other. */
  public DeviceCapabilities withForwardProgress(boolean enabled) {
    return new DeviceCapabilities(kind, prefersCpuKernels, usesFp64, computeCapability, enabled);
  }
}
