package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import dev.cleat.internal.driver.FakePlatform;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeDevice;
import java.lang.management.ManagementFactory;
import org.jocl.CL;
import org.junit.jupiter.api.Test;

/** Runs the code paths for other hardware on the default device, by giving it fake properties. */
class FakeDeviceTest extends DeviceTestBase {
  @Override
  protected Context openContext() {
    return openFakeContext(FakePlatform.createAppleSilicon(Device.preferred().nativeDevice));
  }

  @Test
  void fillsThatRequestTheirOwnEventsClearReusedMemory() {
    cl.buffer(Type.INT, 1000).fill(7).close();
    Buffer<int[]> reused = cl.buffer(Type.INT, 1000);
    reused.slice(10, 20).fill(3);
    assertThat(reused.slice(9, 12).read()).containsExactly(0, 3, 3);
    assertThat(reused.get(999)).isEqualTo(0);
  }

  @Test
  void aKernelTakesASliceWhetherOrNotItStartsOnAMultipleOf4096Bytes() {
    Kernel add = cl.kernel(ADD_SOURCE);
    Buffer<int[]> x = cl.buffer(Type.INT, 2048);
    add.run(Range.of(1), x.slice(1024, 1025), 5);
    assertThat(x.slice(1023, 1026).read()).containsExactly(0, 5, 0);
    add.run(Range.of(1), x.slice(128, 129), 6);
    assertThat(x.slice(127, 130).read()).containsExactly(0, 6, 0);
  }

  @Test
  void anEventEndsWithItsLastCommandAndIsScaledFromMachTicks() {
    Buffer<int[]> x = cl.buffer(Type.INT, 1 << 20).fill(1);
    cl.finish();
    long commandCount =
        cl.engine.queues.getEndPoint(cl.engine.queues.defaultQueue).sequenceNumber();
    Event event = cl.queue().submit(() -> x.fill(2).fill(3));
    assertThat(event.getEndPoint().sequenceNumber())
        .as("two fills and no marker")
        .isEqualTo(commandCount + 2);
    long nanos = event.duration().toNanos();
    assertThat(nanos).isPositive();
    assertThat(nanos % 125).as("a whole number of ticks of 125/3 ns").isIn(0L, 41L, 42L, 83L, 84L);
  }

  @Test
  @SuppressWarnings("deprecation") // The key has no successor.
  void anIntegratedGpuLeavesAQuarterOfTheHostsMemoryFree() {
    long hostBytes =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    FakePlatform gpu =
        new FakePlatform(Device.preferred().nativeDevice)
            .set(CL.CL_DEVICE_TYPE, CL.CL_DEVICE_TYPE_GPU)
            .set(CL.CL_DEVICE_GLOBAL_MEM_SIZE, hostBytes);
    try (Context integrated = openFakeContext(gpu.set(CL.CL_DEVICE_HOST_UNIFIED_MEMORY, 1));
        Context discrete = openFakeContext(gpu.set(CL.CL_DEVICE_HOST_UNIFIED_MEMORY, 0))) {
      assertThat(integrated.memory().limit()).isEqualTo(hostBytes / 4 * 3);
      assertThat(discrete.memory().limit()).isEqualTo(hostBytes);
    }
  }

  private static Context openFakeContext(FakePlatform platform) {
    NativeDevice device = platform.createDevice();
    return new Context(
        new Device(Device.preferred().platform(), device), NativeContext.create(device), false);
  }
}
