package dev.cleat.internal.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.ChildJvm;
import dev.cleat.Context;
import dev.cleat.DeviceTestBase;
import dev.cleat.Diagnostic;
import dev.cleat.Program;
import dev.cleat.Source;
import dev.cleat.internal.driver.DeviceSelector;
import dev.cleat.internal.driver.NativeDevice;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the workarounds for defects in the drivers' compilers. */
class SourceWorkaroundsTest extends DeviceTestBase {
  private final NativeDevice device = DeviceSelector.selectPreferred();

  /** Only builds, so that the host needs no AVX-512. */
  static final class BuildChar3Kernels {
    private BuildChar3Kernels() {}

    public static void main(String[] args) {
      String text = " void k(global T* v, T step) { v[get_global_id(0)] += step; }";
      text += "\n// Not in the disk cache: " + System.nanoTime();
      try (Context cl = Context.open()) {
        cl.program("typedef uchar3 T; kernel" + text);
        cl.program(Source.of("__kernel" + text).options("-DT=char3"));
        cl.program("#define VECTOR(type) type##3\n#define T VECTOR(uchar)\nkernel" + text);
      }
      System.out.println("built");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"skx", "sapphirerapids"})
  void intelsRuntimeBuildsChar3ArithmeticForAvx512(String architecture) throws Exception {
    assumeTrue(device.quirks.isIntelCpu(), "The device is not Intel's CPU runtime.");
    ChildJvm child =
        new ChildJvm(BuildChar3Kernels.class)
            .withEnvironmentVariable("CL_CONFIG_CPU_TARGET_ARCH", architecture);
    assertThat(child.awaitOutput()).contains("built");
  }

  @Test
  void poclBuildIsRetriedOnlyIfItsLogHasNoError() {
    assumeTrue(device.quirks.isPocl());
    String failed = "Device cpu failed to build the program";
    assertThat(SourceWorkarounds.findRetrySource("text", failed, device, Optional::empty))
        .contains("text");
    for (String cause : List.of("error: a.cl:1:1: unknown type", "Error(s) while linking:")) {
      assertThat(
              SourceWorkarounds.findRetrySource(
                  "text", cause + "\n" + failed, device, Optional::empty))
          .isEmpty();
    }
  }

  @Test
  void aWarningOnTheLastFunctionIsTheOnlyDiagnostic() {
    cl.sendWarningsTo(_ -> {});
    Program program =
        cl.program("kernel void k(int n) {}\nint get_sign(int n) { if (n < 0) return -1;\n}");
    assertThat(program.warnings())
        .singleElement()
        .extracting(Diagnostic::severity, Diagnostic::line)
        .containsExactly("warning", 3);
  }
}
