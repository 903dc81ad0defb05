package dev.cleat.kernels.internal.sha256;

import dev.cleat.Context;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.X86Feature;

/**
 * The kernel variant and the thresholds with which a context hashes. Tests install their own.
 *
 * @param minSpecializedCount from this many short records, a GPU builds a kernel for their length
 * @param longMessageBytes a message in a buffer moves to the host only if it is longer than this
 */
record Sha256Config(Variant variant, long minSpecializedCount, long longMessageBytes) {
  enum Variant {
    /** Sixteen messages in the lanes of a CPU's vectors. */
    CPU_SIMD,
    /** The SHA extensions of x86, which are slower than 512-bit vectors. */
    CPU_SHA_NI,
    GPU,
    /** The GPU variant with inline PTX, for NVIDIA. */
    GPU_PTX;

    boolean isForCpu() {
      return this == CPU_SIMD || this == CPU_SHA_NI;
    }
  }

  /** For fewer records, a specialized kernel saves less time than its launch takes. */
  private static final long MIN_SPECIALIZED_COUNT = 1 << 17;

  /** One GPU lane hashes this many bytes in about the time of a few transfers. */
  private static final long LONG_MESSAGE_BYTES = 4 << 10;

  /** The bytes that the host hashes, or downloads, while one GPU lane hashes one. */
  private static final long HOST_TO_GPU_LANE_SPEED_RATIO = 256;

  /** The bytes that one core hashes with the JDK, while one SIMD lane hashes one. */
  private static final long CORE_TO_SIMD_LANE_SPEED_RATIO = 4;

  static Sha256Config of(Context context) {
    return context.cached(Sha256Config.class, () -> of(selectVariant(context)));
  }

  /** Returns the default thresholds with the given variant. */
  static Sha256Config of(Variant variant) {
    return new Sha256Config(variant, MIN_SPECIALIZED_COUNT, LONG_MESSAGE_BYTES);
  }

  static Variant selectVariant(Context context) {
    DeviceCapabilities capabilities = DeviceCapabilities.of(context);
    if (capabilities.prefersCpuKernels()) {
      return X86Feature.SHA.isSupported(context) && !X86Feature.AVX512.isSupported(context)
          ? Variant.CPU_SHA_NI
          : Variant.CPU_SIMD;
    }
    return capabilities.hasInlinePtx() ? Variant.GPU_PTX : Variant.GPU;
  }

  /** Returns the throughput of all host cores, divided by that of one lane of the device. */
  long estimateHostSpeedup() {
    long coreCount = Runtime.getRuntime().availableProcessors();
    return switch (variant) {
      case CPU_SIMD -> CORE_TO_SIMD_LANE_SPEED_RATIO * coreCount;
      case CPU_SHA_NI -> coreCount;
      case GPU, GPU_PTX -> HOST_TO_GPU_LANE_SPEED_RATIO;
    };
  }
}
