package dev.cleat.kernels.internal.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.cleat.Context;
import dev.cleat.Device;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeviceCapabilitiesTest {
  @Test
  void binaryMmaIsSelectedFromAmpereThroughHopper() {
    assertThat(filterComputeCapabilities(DeviceCapabilities::hasBinaryMma))
        .containsExactly(80, 86, 89, 90);
  }

  @Test
  void binaryWgmmaIsSelectedOnHopperOnly() {
    assertThat(filterComputeCapabilities(DeviceCapabilities::hasWgmma)).containsExactly(90);
  }

  @Test
  void installedCapabilitiesReplaceDetectedOnesOnce() {
    try (Context context = Context.open()) {
      DeviceCapabilities detected = DeviceCapabilities.detect(context.device());
      DeviceCapabilities modified = detected.withCpuKernels(!detected.prefersCpuKernels());
      modified.install(context);
      assertThat(DeviceCapabilities.of(context)).isEqualTo(modified);
      assertThatIllegalStateException().isThrownBy(() -> detected.install(context));
    }
  }

  private static IntStream filterComputeCapabilities(Predicate<DeviceCapabilities> predicate) {
    DeviceCapabilities gpu = new DeviceCapabilities(Device.Kind.GPU, false, true, 0, false);
    return IntStream.of(0, 70, 75, 80, 86, 89, 90, 100, 103, 120)
        .filter(capability -> predicate.test(gpu.withComputeCapability(capability)));
  }
}
