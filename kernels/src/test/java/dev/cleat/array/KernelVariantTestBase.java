package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Scope;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each test twice: with the kernel variants that the device selects, and with the portable GPU
 * variants without fp64. It also checks that the test leaks no buffer outside its scope.
 */
@ParameterizedClass
@MethodSource("listCapabilities")
public abstract class KernelVariantTestBase {
  private static final Map<DeviceCapabilities, Context> CONTEXTS = new HashMap<>();
  private static final boolean IS_SIMULATOR = Device.preferred().kind() == Device.Kind.SIMULATOR;

  /** Lengths near the tile and span sizes of all variants. A simulator is too slow for most. */
  static final int[] LENGTHS =
      IS_SIMULATOR
          ? new int[] {0, 1, 37, 8209}
          : new int[] {0, 1, 2, 31, 257, 2048, 2049, 3072, 3841, 8192, 65_537, 300_007};

  protected final SplittableRandom random = new SplittableRandom(2027);
  @Parameter protected DeviceCapabilities capabilities;
  protected Context cl;
  private Scope scope;

  static List<DeviceCapabilities> listCapabilities() {
    DeviceCapabilities detected = DeviceCapabilities.detect(Device.preferred());
    DeviceCapabilities portableGpu =
        detected
            .withCpuKernels(false)
            .withFp64(false)
            .withComputeCapability(0)
            .withForwardProgress(false);
    // A simulator would select the GPU variants again, so it checks those for CPUs instead.
    return List.of(
        IS_SIMULATOR ? portableGpu.withCpuKernels(true).withFp64(true) : detected, portableGpu);
  }

  @BeforeEach
  protected void openScope() {
    cl = CONTEXTS.computeIfAbsent(capabilities, _ -> Context.open());
    capabilities.install(cl);
    scope = cl.scope();
  }

  @AfterEach
  protected void closeScope() {
    scope.close();
    cl.finish();
    assertThat(cl.memory().liveBytes()).isZero();
  }

  /** Whether the device has doubles, even if the installed capabilities do not use them. */
  boolean hasFp64() {
    return Fp64.isSupported(cl.device());
  }

  void assumeFp64() {
    assumeTrue(hasFp64(), "The device has no fp64.");
  }

  int[] generateInts(int length) {
    return random.ints(length).toArray();
  }

  float[] generateFloats(int length) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) random.nextGaussian();
    }
    return values;
  }
}
