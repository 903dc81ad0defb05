package dev.cleat.kernels.internal.device;

import dev.cleat.Buffer;
import dev.cleat.CleatException;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Source;
import dev.cleat.Type;

/**
 * An x86 instruction set extension that kernels can use through inline assembly. Detection builds a
 * kernel, so it happens at the first query, and not as part of {@link DeviceCapabilities}.
 */
public enum X86Feature {
  /** AVX-512 with the byte and word instructions (AVX512BW). */
  AVX512(0),
  /** The Galois field instructions. */
  GFNI(1),
  /** The SHA extensions (SHA-NI). */
  SHA(2);

  /** The index of this feature's flag in the output of x86_features.cl. */
  private final int flagIndex;

  X86Feature(int flagIndex) {
    this.flagIndex = flagIndex;
  }

  /** Whether the device is a CPU with this extension, and its driver accepts inline assembly. */
  public boolean isSupported(Context context) {
    return DeviceCapabilities.of(context).isCpu()
        && context.cached(X86Feature.class, () -> detectFeatures(context))[flagIndex] != 0;
  }

  private static int[] detectFeatures(Context context) {
    try (Kernel kernel =
            context.kernel(
                Source.resource(X86Feature.class, "x86_features.cl").withBoundsChecks(false));
        Buffer<int[]> flags = context.buffer(Type.INT, values().length)) {
      kernel.run(KernelLaunches.createRange(1, 1), flags);
      return flags.read();
    } catch (CleatException assemblyRejected) {
      return new int[values().length];
    }
  }
}
