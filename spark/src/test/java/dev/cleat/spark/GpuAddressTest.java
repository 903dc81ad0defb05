package dev.cleat.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.cleat.spark.internal.GpuAddress;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuAddressTest {
  private static final List<String> DEVICES = List.of("first", "second");

  @ParameterizedTest
  @CsvSource({
    "0,, first",
    "1,, second",
    "3, '2, 3', second",
    "1, '1,2', first",
    "0, '1,0', second",
    "GPU-b, 'GPU-a,GPU-b', second",
    "0, 'MIG-a,MIG-b', first"
  })
  void resolvesAddressAmongVisibleDevices(String address, String visible, String device) {
    assertThat(GpuAddress.resolveDevice(address, DEVICES, visible)).isEqualTo(device);
  }

  @ParameterizedTest
  @CsvSource({"2,", "-1,", "99999999999,", "GPU-a,", "0, '2,3'", "4, '2,3,4'", "GPU-c, GPU-a"})
  void rejectsAddressWithoutDevice(String address, String visible) {
    assertThatIllegalStateException()
        .isThrownBy(() -> GpuAddress.resolveDevice(address, DEVICES, visible))
        .withMessageContainingAll('"' + address + '"', "[first, second]", "discovery script");
  }
}
