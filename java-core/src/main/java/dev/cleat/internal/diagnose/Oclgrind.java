package dev.cleat.internal.diagnose;

import dev.cleat.CleatException;
import dev.cleat.Kernel;
import dev.cleat.internal.driver.OpenClLoader;
import dev.cleat.internal.replay.LaunchReplay;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs a saved launch in a child JVM whose only OpenCL driver is the Oclgrind simulator. */
final class Oclgrind {
  /** The work-groups that a run executes. */
  enum Coverage {
    FIRST_AND_LAST_GROUP,
    ALL_GROUPS
  }

  /**
   * The output of one child process.
   *
   * @param log Oclgrind's reports
   * @param exitCode empty if the process was killed at the deadline
   */
  record Output(String log, String standardError, OptionalInt exitCode) {
    boolean hasCrashed() {
      int code = exitCode.orElse(0);
      return code != 0 && code != LaunchReplay.EXIT_LAUNCH_REJECTED;
    }
  }

  private static final String DRIVER_LIBRARY = "liboclgrind-rt-icd.so";
  private static final int MAX_REPORT_COUNT = 20_000;
  private static final int SIMULATED_MEMORY_BYTES = 1 << 30;

  /** Matches the environment variables that would reconfigure the child if it inherited them. */
  private static final String EXCLUDED_VARIABLES_REGEX =
      "(OCL_ICD|OCLGRIND|CLEAT)_.*|(JAVA_TOOL|_JAVA|JDK_JAVA)_OPTIONS";

  private final Path driverPath;

  private Oclgrind(Path driverPath) {
    this.driverPath = driverPath;
  }

  /** Finds the installation that the {@code oclgrind} command on the PATH belongs to. */
  static Optional<Oclgrind> findInstallation() {
    String searchPath = Objects.requireNonNullElse(System.getenv("PATH"), "");
    return Stream.of(searchPath.split(File.pathSeparator))
        .map(directory -> Path.of(directory, "oclgrind"))
        .filter(Files::isExecutable)
        .flatMap(Oclgrind::listDriverCandidates)
        .filter(Files::exists)
        .findFirst()
        .map(Oclgrind::new);
  }

  static CleatException createNotInstalledError() {
    return new CleatException(
        "A check needs Oclgrind, and there is no oclgrind on the PATH with its "
            + DRIVER_LIBRARY
            + ".\nOn Debian and Ubuntu: sudo apt-get install oclgrind"
            + "\nElsewhere, see https://github.com/jrprice/Oclgrind");
  }

  /**
   * Runs the launch that is saved in {@code directory}, with the work-group size limit of the
   * kernel's real device.
   *
   * @param checkUninitialized whether to track uninitialized values too
   * @param deadlineNanos the {@link System#nanoTime} at which the child is killed
   */
  Output runLaunch(
      Path directory,
      Kernel kernel,
      Coverage coverage,
      boolean checkUninitialized,
      long deadlineNanos)
      throws IOException, InterruptedException {
    Path logFile = Files.writeString(directory.resolve("log"), "");
    Path errorFile = directory.resolve("errors");
    Files.writeString(directory.resolve("oclgrind.icd"), driverPath + "\n");
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:-CreateCoredumpOnCrash",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                OpenClLoader.getCoreClassPath(),
                LaunchReplay.MAIN_CLASS)
            .directory(directory.toFile())
            .redirectOutput(Redirect.DISCARD)
            .redirectError(errorFile.toFile());
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.matches(EXCLUDED_VARIABLES_REGEX));
    environment.put("OCL_ICD_VENDORS", directory.toString());
    environment.put("CLEAT_DEVICE", "Oclgrind");
    environment.put("OCLGRIND_LOG", logFile.toString());
    environment.put("OCLGRIND_DATA_RACES", "1");
    environment.put("OCLGRIND_UNINITIALIZED", checkUninitialized ? "1" : "0");
    environment.put("OCLGRIND_QUICK", coverage == Coverage.FIRST_AND_LAST_GROUP ? "1" : "0");
    environment.put("OCLGRIND_MAX_ERRORS", Integer.toString(MAX_REPORT_COUNT));
    // The optimizer would remove the faulty accesses, whose behaviour is undefined.
    environment.put("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable -w");
    environment.put("OCLGRIND_MAX_WGSIZE", Long.toString(kernel.context().device().maxGroupSize()));
    for (String addressSpace : List.of("LOCAL", "CONSTANT", "GLOBAL")) {
      environment.put(
          "OCLGRIND_" + addressSpace + "_MEM_SIZE", Integer.toString(SIMULATED_MEMORY_BYTES));
    }
    Process child = builder.start();
    boolean exited;
    try {
      exited = child.waitFor(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    } finally {
      child.destroyForcibly().onExit().join();
    }
    OptionalInt exitCode = exited ? OptionalInt.of(child.exitValue()) : OptionalInt.empty();
    return new Output(readText(logFile), readText(errorFile), exitCode);
  }

  /**
   * Unlike {@link Files#readString}, accepts the malformed UTF-8 that a killed process can leave.
   */
  private static String readText(Path file) throws IOException {
    return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
  }

  private static Stream<Path> listDriverCandidates(Path executable) {
    try {
      Path binDirectory = executable.toRealPath().resolveSibling("");
      return Stream.of("lib", "lib64", "lib/oclgrind")
          .map(libDirectory -> binDirectory.resolveSibling(libDirectory).resolve(DRIVER_LIBRARY));
    } catch (IOException unresolvable) {
      return Stream.empty();
    }
  }
}
