package dev.cleat.bits;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.kernels.internal.device.DeviceCapabilities;

/** Opens contexts that are forced to use the CPU variants or the GPU variants of the kernels. */
public final class TestContexts {
  private TestContexts() {}

  /** Opens a new context, or skips the test if the device cannot run the requested variants. */
  public static Context open(boolean cpuVariants) {
    assumeVariantsSupported(cpuVariants);
    Context context = Context.open();
    DeviceCapabilities.detect(context.device()).withCpuKernels(cpuVariants).install(context);
    return context;
  }

  private static void assumeVariantsSupported(boolean cpuVariants) {
    assumeFalse(
        cpuVariants && Device.preferred().kind() == Device.Kind.GPU,
        "The CPU variants need more private memory than a GPU has.");
    assumeFalse(
        !cpuVariants && Device.preferred().platform().version().contains("PoCL 5."),
        "PoCL 5 miscompiles the barriers of the GPU variants, which only tests run on it.");
  }
}
