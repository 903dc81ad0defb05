package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Situations that crash or hang a JVM under plain JOCL. Each test runs in a child JVM. */
class CrashSafetyTest {
  @Test
  void divisionByZeroThrowsInJavaAndIsSkippedInAKernel() throws Exception {
    assertThat(new ChildJvm(CrashScenarios.class, "division").withCpuDevice().awaitOutput().lines())
        .containsSubsequence(
            "after listing: true",
            "kernel: 42, Java: true",
            "kernel: 42, Java: true",
            "kernel: 42, Java: true");
  }

  @Test
  void driversStartAndBuildWhileOtherThreadsTrap() throws Exception {
    // The interpreter takes a signal for every null check and division that fails.
    String interpretOption =
        "-XX:CompileCommand=exclude,dev.cleat.CrashScenarios::checkJavaTrapsThrow";
    assertThat(
            new ChildJvm(CrashScenarios.class, interpretOption, "busy")
                .withCpuDevice()
                .awaitOutput())
        .contains("built 0", "built 1", "built 2", "missed traps: 0");
  }

  @ParameterizedTest
  @CsvSource({"INT,130", "TERM,143"})
  void aSignalRunsShutdownHooksAndExitsDuringAnEndlessKernel(String signal, int expectedExitCode)
      throws Exception {
    long ignoredSignalMask = Long.parseUnsignedLong(ProcessStatus.readField("SigIgn"), 16);
    assumeTrue(
        (ignoredSignalMask >> (expectedExitCode - 129) & 1) == 0,
        "a background job ignores this signal");
    ChildJvm.Result result =
        new ChildJvm(CrashScenarios.class, "signal", signal).withCpuDevice().awaitResult();
    assertThat(result.output()).contains("the hook ran");
    assertThat(result.exitCode()).isEqualTo(expectedExitCode);
  }

  @Test
  void twoContextsRunOneKernelOverDifferentRanges() throws Exception {
    assertThat(new ChildJvm(CrashScenarios.class, "variants").withCpuDevice().awaitOutput())
        .contains("[int[1] [4], int[1] [4]]");
  }

  @Test
  void largePrivateArraysFitOnACpusStack() throws Exception {
    assertThat(new ChildJvm(CrashScenarios.class, "private").withCpuDevice().awaitOutput())
        .contains("automatic local size: 5")
        .containsAnyOf("explicit local size: 15", "explicit local size: rejected");
  }

  @Test
  void aWaitingTransferDoesNotBlockTheGarbageCollector() throws Exception {
    assertThat(
            new ChildJvm(CrashScenarios.class, "-Xmx64m", "collector")
                .withCpuDevice()
                .awaitOutput()
                .lines())
        .containsSubsequence("read 1", "read 1");
  }

  @Test
  void recursionIsABuildError() throws Exception {
    assertThat(new ChildJvm(CrashScenarios.class, "recursion").withCpuDevice().awaitOutput())
        .matches("(?si)(.*?rejected: .*?recurs){6}((?!rejected).)*?(ran\\s*){3}");
  }

  @Test
  void exitingWithPendingCommandsPrintsNoError() throws Exception {
    // Debian's rusticl prints a warning on its libclc whenever it starts.
    assertThat(new ChildJvm(CrashScenarios.class, "exit").awaitOutput().lines())
        .filteredOn(line -> !line.startsWith("=== Rusticl warning"))
        .containsExactly("exiting");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void joclsExceptionFlagIsPreservedAndALeftoverLibraryIsIgnored(
      boolean isEnabled, @TempDir Path tempDirectory) throws Exception {
    List<String> leftovers =
        List.of("libJOCL_2_0_6-linux-x86_64.so", "libJOCL_2_0_6-linux-arm64.so");
    for (String name : leftovers) {
      Files.createFile(tempDirectory.resolve(name));
    }
    assertThat(
            new ChildJvm(
                    CrashScenarios.class,
                    "-Djava.io.tmpdir=" + tempDirectory,
                    "flag",
                    "" + isEnabled)
                .awaitOutput())
        .contains(
            "rejected CL_BUILD_PROGRAM_FAILURE",
            "int[1] [3]",
            "flag " + isEnabled,
            "property null");
    assertThat(tempDirectory.toFile().list()).containsExactlyInAnyOrderElementsOf(leftovers);
  }

  @Test
  void aTransferNeedsLittleHostMemory() throws Exception {
    String output = new ChildJvm(CrashScenarios.class, "-Xmx1g", "footprint").awaitOutput().strip();
    assertThat(Long.parseLong(output.substring(output.lastIndexOf(' ') + 1))).isLessThan(256);
  }

  @Test
  void aShortSoakTestPasses() throws Exception {
    assertThat(
            new ChildJvm(Soak.class, "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "40000")
                .awaitOutput())
        .contains("No crash, no wrong value, no growth.");
  }
}
