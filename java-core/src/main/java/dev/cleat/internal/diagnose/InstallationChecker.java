package dev.cleat.internal.diagnose;

import dev.cleat.Buffer;
import dev.cleat.CleatException;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.internal.driver.InstallationDiagnostics;
import dev.cleat.internal.driver.OpenClLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Lists the OpenCL loader, drivers and devices, and runs a smoke test on each device. */
public final class InstallationChecker {
  private static final String SMOKE_TEST_SOURCE =
      "kernel void square(global int* x) { int i = get_global_id(0); x[i] = i * i; }";

  private InstallationChecker() {}

  /** Appends the findings to {@code report}, and returns whether the default device works. */
  public static boolean checkInstallation(StringBuilder report) {
    report.append("Java     " + Runtime.version() + "\n");
    try {
      List<Device> devices = Device.all();
      if (devices.isEmpty()) {
        report.append(InstallationDiagnostics.explainMissingDevices());
        return false;
      }
      report.append("Loader   " + OpenClLoader.ICD_LOADER_LIBRARY + "\nDrivers\n");
      for (var registration : InstallationDiagnostics.listRegistrations()) {
        report.append(InstallationDiagnostics.describeRegistration(registration, "loads"));
      }
      Device defaultDevice = Device.preferred();
      boolean healthy = false;
      report.append("Devices\n");
      for (int i = 0; i < devices.size(); i++) {
        Device device = devices.get(i);
        Optional<String> failure = runSmokeTest(device);
        healthy |= device == defaultDevice && failure.isEmpty();
        report.append("  " + i + ": " + device + (device == defaultDevice ? ", the default" : ""));
        report.append("\n     " + failure.orElse("builds and runs a kernel") + "\n");
      }
      report.append(InstallationDiagnostics.describeSkippedDevices());
      return healthy;
    } catch (CleatException | IllegalArgumentException e) {
      report.append(e.getMessage());
      return false;
    }
  }

  /** Returns a description of the failure, if there is one. */
  private static Optional<String> runSmokeTest(Device device) {
    try (Context context = Context.open(device)) {
      Buffer<int[]> squares = context.buffer(Type.INT, 4);
      context.kernel(SMOKE_TEST_SOURCE).run(Range.of(4), squares);
      int[] actual = squares.read();
      return Arrays.equals(actual, new int[] {0, 1, 4, 9})
          ? Optional.empty()
          : Optional.of(
              "computes wrong results: expected [0, 1, 4, 9], but got " + Arrays.toString(actual));
    } catch (CleatException e) {
      return Optional.of("fails: " + e.getMessage());
    }
  }
}
