package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.NativeLibraries;
import dev.cleat.internal.driver.os.OperatingSystem;
import dev.cleat.internal.driver.os.SignalHandlerGuard;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Describes the installed OpenCL drivers, and what to install or fix if no device is usable. */
public final class InstallationDiagnostics {
  /**
   * A driver that is registered with the loader.
   *
   * @param origin the file or the environment variable that names the library
   * @param loadError why the library that it names does not load, if it does not
   */
  public record Registration(String origin, String library, Optional<String> loadError) {}

  /** A list of driver libraries, which Khronos's loader reads in addition to the vendor files. */
  private static final String FILENAMES_VARIABLE = "OCL_ICD_FILENAMES";

  private InstallationDiagnostics() {}

  /** The directory of .icd files that the ICD loader reads, or a single such file. Linux only. */
  private static Path getVendorsPath() {
    String override = System.getenv().getOrDefault("OCL_ICD_VENDORS", "");
    return Path.of(override.isEmpty() ? "/etc/OpenCL/vendors" : override);
  }

  /** The registered drivers. The platforms must have been listed, which starts them safely. */
  public static List<Registration> listRegistrations() {
    List<Registration> registrations = new ArrayList<>();
    for (String library :
        System.getenv().getOrDefault(FILENAMES_VARIABLE, "").split(File.pathSeparator, -1)) {
      if (!library.isEmpty()) {
        // Other ICD loaders ignore this variable, so this may be the first load of the driver.
        // Its initializers may install signal handlers.
        Optional<String> loadError =
            SignalHandlerGuard.runGuarded(() -> NativeLibraries.findLoadError(library));
        registrations.add(new Registration(FILENAMES_VARIABLE, library, loadError));
      }
    }
    try (Stream<Path> files = Files.walk(getVendorsPath().toRealPath(), 1)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".icd")).sorted().toList()) {
        registrations.add(readIcdFile(file));
      }
    } catch (IOException _) {
      // The directory is missing, so no file registers a driver.
    }
    return List.copyOf(registrations);
  }

  /** A report section on the devices that Cleat cannot use, each with the reason, or "" if none. */
  public static String describeSkippedDevices() {
    List<String> lines =
        OpenClLoader.getPlatforms().stream()
            .flatMap(platform -> platform.skipReasons.stream())
            .toList();
    return lines.isEmpty() ? "" : "Skipped\n  " + String.join("\n  ", lines) + "\n";
  }

  /** Explains an empty list of devices, and how to fix it. */
  public static String explainMissingDevices() {
    Optional<String> loaderError = NativeLibraries.findLoadError(OpenClLoader.ICD_LOADER_LIBRARY);
    if (loaderError.isPresent()) {
      return "There is no OpenCL loader: " + loaderError.get() + "\n" + getInstallInstructions();
    }
    String skippedSection = describeSkippedDevices();
    List<Registration> registrations = listRegistrations();
    if (registrations.isEmpty() && skippedSection.isEmpty()) {
      return "The OpenCL loader is installed, but no driver is"
          + (OperatingSystem.IS_LINUX ? " registered in " + getVendorsPath() : "")
          + ".\n"
          + getInstallInstructions();
    }
    StringBuilder text = new StringBuilder("No OpenCL driver has a usable device.\n");
    for (Registration registration : registrations) {
      String outcome = skippedSection.isEmpty() ? "loads, and finds no hardware" : "loads";
      if (registration.origin.equals(FILENAMES_VARIABLE)) {
        outcome = "loads, but only Khronos's loader reads that variable";
      }
      text.append(describeRegistration(registration, outcome));
    }
    return text + skippedSection + getInstallInstructions();
  }

  /** Describes one registration, and how to fix it if its library does not load. */
  public static String describeRegistration(Registration registration, String outcomeIfLoaded) {
    return "  "
        + registration.origin
        + " names "
        + registration.library
        + ", which "
        + registration
            .loadError
            .map(loadError ->
                "fails to load: "
                    + loadError
                    + "\n    Reinstall that driver, or put the directory of the missing library on"
                    + " LD_LIBRARY_PATH.")
            .orElse(outcomeIfLoaded)
        + "\n";
  }

  private static Registration readIcdFile(Path file) {
    try {
      String library = Files.readString(file).strip();
      return new Registration(
          file.toString(),
          library,
          library.isEmpty()
              ? Optional.of("the file is empty")
              : NativeLibraries.findLoadError(library));
    } catch (IOException e) {
      return new Registration(file.toString(), "a library", Optional.of(e.toString()));
    }
  }

  private static String getInstallInstructions() {
    if (OperatingSystem.IS_WINDOWS) {
      return "Install your GPU's driver, or Intel's CPU Runtime for OpenCL Applications.";
    }
    if (OperatingSystem.IS_MAC) {
      return "OpenCL is part of macOS. Virtual machines often have no device.";
    }
    return """
    Install your GPU vendor's driver, or PoCL to run on the CPU:
      Debian, Ubuntu:  sudo apt-get install ocl-icd-libopencl1 pocl-opencl-icd
      Fedora:          sudo dnf install ocl-icd pocl
      Arch:            sudo pacman -S ocl-icd pocl
      conda:           conda install -c conda-forge pocl-cpu\
    """;
  }
}
