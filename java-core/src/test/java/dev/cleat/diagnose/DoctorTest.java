package dev.cleat.diagnose;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.ChildJvm;
import dev.cleat.Device;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
  @TempDir Path directory;

  @BeforeEach
  void assumeLinux() {
    assumeTrue(System.getProperty("os.name").equals("Linux"));
  }

  @Test
  void workingInstallationIsHealthy() {
    Doctor.Report report = Doctor.examine();
    assertThat(report.text())
        .contains(Device.preferred() + ", the default", "builds and runs a kernel");
    assertThat(report.healthy()).isTrue();
  }

  @Test
  void missingDriverReportsThePackageToInstall() throws Exception {
    assertThat(awaitFailureOutput(createDoctorWithIsolatedDrivers()))
        .contains("no driver is registered in " + directory, "pocl-opencl-icd");
  }

  @Test
  void unloadableDriverReportsTheLinkerError() throws Exception {
    Files.writeString(directory.resolve("gone.icd"), "libGoneCL.so.1\n");
    assertThat(awaitFailureOutput(createDoctorWithIsolatedDrivers()))
        .contains(
            "gone.icd names libGoneCL.so.1, which fails to load", "cannot open shared object file");
  }

  @Test
  void driversInOclIcdFilenamesAreListed() throws Exception {
    ChildJvm child =
        createDoctorWithIsolatedDrivers()
            .withEnvironmentVariable("OCL_ICD_FILENAMES", "libFirstCL.so:libSecondCL.so");
    assertThat(awaitFailureOutput(child))
        .contains(
            "OCL_ICD_FILENAMES names libFirstCL.so, which fails to load",
            "OCL_ICD_FILENAMES names libSecondCL.so, which fails to load");
  }

  @Test
  void skippedDeviceIsListedWithTheReason() throws Exception {
    Device device = Device.preferred();
    assumeTrue(
        device.platform().name().equals("rusticl"),
        "Only rusticl can be set to report OpenCL 1.1.");
    assertThat(
            new ChildJvm(Doctor.class)
                .withEnvironmentVariable("RUSTICL_CL_VERSION", "1.1")
                .awaitResult()
                .output())
        .contains("Skipped\n  " + device.name(), "Cleat needs OpenCL 1.2 or later")
        .doesNotContain(device.toString());
  }

  @Test
  void missingLoaderReportsThePackageToInstall() throws Exception {
    // An empty file ahead on the search path makes the real loader unreachable.
    Files.createFile(directory.resolve("libOpenCL.so.1"));
    ChildJvm child =
        new ChildJvm(Doctor.class).withEnvironmentVariable("LD_LIBRARY_PATH", directory);
    assertThat(awaitFailureOutput(child))
        .contains("There is no OpenCL loader", "ocl-icd-libopencl1");
  }

  private ChildJvm createDoctorWithIsolatedDrivers() {
    return new ChildJvm(Doctor.class)
        .withEnvironmentVariable("OCL_ICD_VENDORS", directory)
        .withEnvironmentVariable("OCL_ICD_FILENAMES", "");
  }

  private static String awaitFailureOutput(ChildJvm child) throws Exception {
    ChildJvm.Result result = child.awaitResult();
    assertThat(result.exitCode()).as(result.output()).isEqualTo(1);
    assertThat(result.output()).doesNotContain("Exception");
    return result.output();
  }
}
