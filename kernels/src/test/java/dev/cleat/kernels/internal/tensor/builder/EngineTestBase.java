package dev.cleat.kernels.internal.tensor.builder;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each test with the device's own kernel variants, and with the portable GPU variants without
 * fp64. Unlike the array tests, it allows live buffers, since the garbage collector frees results.
 */
@ParameterizedClass
@MethodSource("dev.cleat.array.KernelVariantTestBase#listCapabilities")
abstract class EngineTestBase {
  static final boolean IS_SIMULATOR = Device.preferred().kind() == Device.Kind.SIMULATOR;
  private static final Map<DeviceCapabilities, Context> CONTEXTS = new HashMap<>();

  final SplittableRandom random = new SplittableRandom(2027);
  @Parameter DeviceCapabilities capabilities;
  Context cl;
  private Scope scope;

  @BeforeEach
  void openScope() {
    cl = CONTEXTS.computeIfAbsent(capabilities, _ -> Context.open());
    capabilities.install(cl);
    scope = cl.scope();
  }

  @AfterEach
  void closeScope() {
    scope.close();
    cl.finish();
  }

  /** Returns integers from -9 to 9, whose sums and products are exact. */
  CheckedTensor createIntegers(Type<?> type, long... shape) {
    return CheckedTensor.create(cl, type, _ -> random.nextInt(-9, 10), shape);
  }

  CheckedTensor createNormal(double mean, long... shape) {
    return CheckedTensor.create(cl, Type.FLOAT, _ -> random.nextGaussian(mean, 1), shape);
  }
}
