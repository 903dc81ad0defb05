package dev.cleat.internal.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jocl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which devices are used, and which workarounds they get, for fake properties. */
class NativePlatformTest {
  private static final int COMPUTE_CAPABILITY_MAJOR_NV = 0x4000;
  private static final int COMPUTE_CAPABILITY_MINOR_NV = 0x4001;

  private final NativeDevice realDevice =
      OpenClLoader.getPlatforms().stream()
          .flatMap(platform -> platform.devices.stream())
          .findFirst()
          .orElseThrow();
  private final FakePlatform fake =
      new FakePlatform(realDevice)
          .set(CL.CL_PLATFORM_NAME, "Vendor SDK")
          .set(CL.CL_DEVICE_NAME, "Model 1")
          .set(CL.CL_DEVICE_TYPE, CL.CL_DEVICE_TYPE_GPU)
          .set(CL.CL_DEVICE_VERSION, "OpenCL 1.2 ")
          .set(CL.CL_DEVICE_EXTENSIONS, "");

  @Test
  void anAvailableOpenCl12DeviceIsUsed() {
    NativePlatform platform = new NativePlatform(fake);
    assertThat(platform.devices).extracting(device -> device.name).containsOnly("Model 1");
    assertThat(platform.skipReasons).isEmpty();
  }

  @Test
  void anOpenCl11DeviceIsSkipped() {
    assertSkipped(
        fake.set(CL.CL_DEVICE_VERSION, "OpenCL 1.1 Mesa 22.3.6"),
        "Model 1 (Vendor SDK): Cleat needs OpenCL 1.2 or later, but its version is OpenCL 1.1");
  }

  @Test
  void anUnavailableDeviceIsSkipped() {
    assertSkipped(fake.set(CL.CL_DEVICE_AVAILABLE, 0), "CL_DEVICE_AVAILABLE is false");
  }

  @Test
  void aDeviceWithoutACompilerIsSkipped() {
    assertSkipped(fake.set(CL.CL_DEVICE_COMPILER_AVAILABLE, 0), "It has no compiler");
  }

  @Test
  void aFailingDeviceQueryIsReportedAndNotThrown() {
    assertSkipped(
        fake.failQuery(CL.CL_DEVICE_MAX_CLOCK_FREQUENCY, CL.CL_INVALID_VALUE),
        "Model 1 (Vendor SDK): clGetDeviceInfo failed with CL_INVALID_VALUE");
  }

  @Test
  void aFailingPlatformQueryIsReportedAndNotThrown() {
    assertSkipped(
        fake.failQuery(CL.CL_PLATFORM_VERSION, CL.CL_OUT_OF_HOST_MEMORY),
        "Vendor SDK: clGetPlatformInfo failed with CL_OUT_OF_HOST_MEMORY");
  }

  @Test
  void aFailingEnumerationIsReported() {
    assertSkipped(
        fake.failEnumeration(CL.CL_INVALID_DEVICE_TYPE),
        "Vendor SDK: clGetDeviceIDs failed with CL_INVALID_DEVICE_TYPE");
  }

  @Test
  void aDriverWithoutHardwareIsNotReportedAsAFailure() {
    NativePlatform platform = new NativePlatform(fake.failEnumeration(CL.CL_DEVICE_NOT_FOUND));
    assertThat(platform.devices).isEmpty();
    assertThat(platform.skipReasons).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "OpenCL 3.0 CUDA, cl_nv_device_attribute_query, false",
    "OpenCL 3.0 PoCL HSTR: cpu, '', false",
    "OpenCL 3.0 NEO, '', true",
    "OpenCL 2.0, '', true"
  })
  void onlyDriversThatMayBeLazyAreFlushed(String version, String extensions, boolean expected) {
    fake.set(CL.CL_DEVICE_VERSION, version)
        .set(CL.CL_DEVICE_EXTENSIONS, extensions)
        .set(COMPUTE_CAPABILITY_MAJOR_NV, 9)
        .set(COMPUTE_CAPABILITY_MINOR_NV, 0);
    assertThat(fake.createDevice().quirks.requiresFlushToStartCommands()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "Apple, Apple, true, 125",
    "Apple, AMD, true, 3",
    "rusticl, Apple, false, 3",
    "NVIDIA CUDA, NVIDIA Corporation, false, 3"
  })
  void appleWorkaroundsFollowThePlatformAndTheVendor(
      String platformName, String vendor, boolean isAppleDriver, long expectedNanos) {
    NativeDevice device =
        fake.set(CL.CL_PLATFORM_NAME, platformName).set(CL.CL_DEVICE_VENDOR, vendor).createDevice();
    assertThat(List.of(device.quirks.requiresFillEvents(), device.quirks.lacksMarkerTimestamps()))
        .containsOnly(isAppleDriver);
    assertThat(device.timebase.toNanos(3)).isEqualTo(expectedNanos);
  }

  @ParameterizedTest
  @CsvSource({
    "OpenCL 3.0 PoCL, 3.1+debian, true, false",
    "OpenCL 3.0 PoCL, 5.0, false, true",
    "OpenCL 3.0 PoCL, 50.1, false, false",
    "OpenCL 3.0 PoCL, unknown, false, false",
    "OpenCL 3.0 NEO, 5.0, false, false"
  })
  void poclWorkaroundsFollowItsMajorVersion(
      String version, String driverVersion, boolean isBeforePocl4, boolean isPocl4Or5) {
    fake.set(CL.CL_DEVICE_VERSION, version).set(CL.CL_DRIVER_VERSION, driverVersion);
    DriverQuirks quirks = fake.createDevice().quirks;
    assertThat(quirks.neverUnloadsKernels()).isEqualTo(isBeforePocl4);
    assertThat(quirks.abortsOnConcurrentVariants()).isEqualTo(isPocl4Or5);
  }

  @Test
  void aLargeTimestampIsScaledWithoutOverflow() {
    assertThat(new Timebase(125, 3).toNanos(150_000_000_000_000_002L))
        .isEqualTo(6_250_000_000_000_000_083L);
  }

  private static void assertSkipped(FakePlatform queries, String expectedReason) {
    NativePlatform platform = new NativePlatform(queries);
    assertThat(platform.devices).isEmpty();
    assertThat(platform.skipReasons).isNotEmpty().allMatch(line -> line.contains(expectedReason));
  }
}
