package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Conditions of an installed library: the user's directories and environment, and named modules.
 */
class UserEnvironmentTest {
  @TempDir Path directory;

  static final class LaunchKernel {
    private LaunchKernel() {}

    public static void main(String[] args) {
      try (Context cl = Context.open()) {
        Buffer<int[]> x = cl.buffer(Type.INT, 1);
        cl.kernel("kernel void k(global int* x) { *x = 6 * 7; }").run(Range.of(1), x);
        System.out.println(x);
      }
    }
  }

  static final class PrintInheritedVariable {
    private PrintInheritedVariable() {}

    public static void main(String[] args) throws Exception {
      Device.all();
      new ProcessBuilder("printenv", "OCL_ICD_FILENAMES").inheritIO().start().waitFor();
    }
  }

  /** Only Khronos's loader reads the variable. CI has a step with it. */
  @Test
  void childProcessesInheritTheWholeListOfDrivers() throws Exception {
    String drivers = "libFirstCL.so:libSecondCL.so";
    assertThat(
            new ChildJvm(PrintInheritedVariable.class)
                .withEnvironmentVariable("OCL_ICD_FILENAMES", drivers)
                .awaitOutput()
                .lines())
        .contains(drivers);
  }

  @Test
  void poclUsesAPrivateTempDirectoryWhenTheHomeIsNotWritable() throws Exception {
    assumeTrue(
        DeviceTestBase.assumeCpuDevice().nativeDevice.quirks.isPocl(),
        "the CPU's driver is not PoCL");
    assumeTrue(System.getenv("POCL_CACHE_DIR") == null, "POCL_CACHE_DIR is set");
    Path tempDirectory = Files.createDirectory(directory.resolve("temporary files"));

    List<Path> firstDirectories = launchAndListPoclDirectories(tempDirectory);
    assertThat(firstDirectories).hasSize(1);
    assertThat(firstDirectories.get(0)).isNotEmptyDirectory();
    assertThat(launchAndListPoclDirectories(tempDirectory)).isEqualTo(firstDirectories);

    Files.setPosixFilePermissions(
        firstDirectories.get(0), PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(launchAndListPoclDirectories(tempDirectory)).hasSize(2);
  }

  @Test
  void aMissingResourceInANamedModuleSuggestsOpeningItsPackage() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Source.resource(java.sql.Driver.class, "k.cl").signatures())
        .withMessageContainingAll("java/sql/k.cl", "module java.sql", "\"opens\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Source.resource(UserEnvironmentTest.class, "k.cl").signatures())
        .withMessage("There is no dev/cleat/k.cl on the class path.");
  }

  private List<Path> launchAndListPoclDirectories(Path tempDirectory)
      throws IOException, InterruptedException {
    // Not even root can create a directory under a regular file.
    Path home = Files.writeString(directory.resolve("home"), "");
    ChildJvm child =
        new ChildJvm(LaunchKernel.class, "-Djava.io.tmpdir=" + tempDirectory, "-Duser.home=" + home)
            .withEnvironmentVariable("HOME", home)
            .withEnvironmentVariable("XDG_CACHE_HOME", "")
            .withEnvironmentVariable("CLEAT_CACHE", "")
            .withCpuDevice();
    assertThat(child.awaitOutput()).contains("int[1] [42]");
    try (Stream<Path> files = Files.list(tempDirectory)) {
      return files.filter(file -> file.getFileName().toString().startsWith("cleat-pocl")).toList();
    }
  }
}
