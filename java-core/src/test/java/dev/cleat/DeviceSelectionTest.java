package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Locale;
import org.junit.jupiter.api.Test;

/** The selectors of {@link Device#select}. */
class DeviceSelectionTest extends DeviceTestBase {
  @Test
  void devicesAreSelectedByKindIndexOrName() {
    Device device = cl.device();
    assertThat(Device.select("" + Device.all().indexOf(device))).isSameAs(device);
    assertThat(Device.select(" " + device.name().toUpperCase(Locale.ROOT)).name())
        .isEqualTo(device.name());
    assertThat(Device.select(device.kind().name()).kind()).isEqualTo(device.kind());
    assertThat(Device.all())
        .allMatch(other -> other.kind().compareTo(Device.select("").kind()) <= 0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Device.select("no such device"))
        .withMessageContaining("0: " + Device.all().get(0).name());
  }
}
