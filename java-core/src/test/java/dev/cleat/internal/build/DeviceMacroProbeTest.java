package dev.cleat.internal.build;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Buffer;
import dev.cleat.DeviceTestBase;
import dev.cleat.Diagnostic;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeviceMacroProbeTest extends DeviceTestBase {
  /** A kernel that calls printf always runs as Cleat has preprocessed it. */
  private static final String KERNEL =
      """
      kernel void k(global int* result) {
      #if __OPENCL_C_VERSION__ == 120 && INT_MIN < -INT_MAX && defined(M_PI_F) && FLT_RADIX == 2
        result[0] = 1;
      #endif
      #if defined(__has_builtin) && !defined(cl_no_such_extension) && !defined(OWN_NAME)
      #if __has_builtin(__builtin_expect) && !__has_builtin(__builtin_missing)
        result[1] = 1;
      #endif
      #endif
      #if SUM == 3
        result[2] = SUM * 10;
      #endif
        printf("done");
      }
      """;

  @Test
  void conditionsSeeTheMacrosOfTheDriverAndOfQuotedOptions() {
    StringBuilder output = new StringBuilder();
    List<Diagnostic> warnings = new ArrayList<>();
    cl.sendOutputTo(output::append);
    cl.sendWarningsTo(warnings::add);
    Buffer<int[]> result = cl.buffer(Type.INT, 3);

    cl.kernel(Source.of(KERNEL).options("-cl-std=CL1.2", "-D SUM=\"1 + 2\""))
        .run(Range.of(1), result);

    assertThat(result.read()).containsExactly(1, 1, 21);
    assertThat(output).hasToString("done");
    assertThat(warnings).isEmpty();
  }
}
