package dev.cleat.internal.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.cleat.Buffer;
import dev.cleat.BuildException;
import dev.cleat.DeviceTestBase;
import dev.cleat.Diagnostic;
import dev.cleat.Kernel;
import dev.cleat.Program;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.internal.launch.ApiUnwrapper;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The text that Cleat adds to a checked program: the branch guard and the embedded variants. */
class GuardedBuildTest extends DeviceTestBase {
  private static final String GATHER_SOURCE =
      """
      #define index indices[get_global_id(0)]
      typedef struct { int scale; } factor_t;
      constant factor_t factor = {SCALE};
      int load(global const int* x, int i) { return factor.scale * x[i]; }
      kernel void gather(global const int* x, global const int* indices, global int* y) {
      #ifdef MISSING
        y[0] = 0;
      #endif
        y[get_global_id(0)] = load(x, index);
        STATEMENT
      }
      kernel void clear(global int* y) { y[get_global_id(0)] = 0; }
      """;

  @Test
  void theAnalysisFollowsAMacroThatTheDriverUnexpectedlyDefines() {
    // The empty definition makes the name look like an include guard.
    Kernel kernel =
        cl.kernel(
            """
            kernel void store(global int* x) {
            #ifndef CLK_LOCAL_MEM_FENCE
            #define CLK_LOCAL_MEM_FENCE
              x[0] = 1;
            #else
              x[4] = 2;
            #endif
            }
            """);
    Buffer<int[]> parent = cl.buffer(Type.INT, 8);
    assertThatThrownBy(
            () -> {
              kernel.run(Range.of(1), parent.slice(0, 4));
              cl.finish();
            })
        .hasMessageContaining(":6): work-item 0 accesses x[4]");
    assertThat(parent.read()).containsOnly(0);
    kernel.run(Range.of(1), parent);
    assertThat(parent.get(4)).isEqualTo(2);
  }

  @Test
  void aConditionThatTheCompilerEvaluatesDifferentlyDisablesTheChecks() {
    List<Diagnostic> warnings = new ArrayList<>();
    cl.sendWarningsTo(warnings::add);
    // The compiler counts lines from 1.
    String text = "kernel void store(global int* x) {\n#if __LINE__ < 100\n*x = 1;\n#endif\n}";
    Kernel kernel = cl.kernel(Source.of(text, "store.cl", 100));
    assertThat(kernel.isBoundsChecked()).isFalse();
    assertThat(warnings).singleElement().asString().contains("#if conditions differently");
  }

  @Test
  void aDataDependentKernelIsBuiltTogetherWithItsVariant() {
    SourceSpec spec = SourceSpec.ofText(formatText(""), "gather.cl", 1).withDefine("SCALE", "10");
    try (CompiledProgram program =
        ProgramBuilder.build(ApiUnwrapper.get().unwrapContext(cl), spec)) {
      assertThat(program.getEmbeddedVariants().findVariant("gather")).isPresent();
      assertThat(program.getEmbeddedVariants().findVariant("clear")).isEmpty();
    }
    Program program = cl.program(createSource(""));
    assertThat(program.kernelNames()).containsExactly("clear", "gather");
    Kernel gather = program.kernel("gather");
    program.close();
    Buffer<int[]> x = cl.buffer(new int[] {5, 6, 7, 8}).slice(0, 3);
    Buffer<int[]> y = cl.buffer(Type.INT, 2);
    gather.run(Range.of(2), x, cl.buffer(new int[] {2, 0}), y);
    assertThat(y.read()).containsExactly(70, 50);
    gather.run(Range.of(2), x, cl.buffer(new int[] {2, 3}), y);
    assertThatThrownBy(y::read).hasMessageContaining("(gather.cl:4): work-item 1 accesses x[3]");
  }

  @Test
  void errorsAndWarningsQuoteTheUsersLineOnce() {
    cl.sendWarningsTo(_ -> {});
    assertThat(cl.kernel(createSource("y[0] == 1;"), "gather").warnings())
        .filteredOn(diagnostic -> diagnostic.severity().equals("warning"))
        .extracting(Diagnostic::line)
        .containsExactly(10);
    BuildException error =
        catchThrowableOfType(BuildException.class, () -> cl.program(createSource("x[0] = 1;")));
    assertThat(error.diagnostics())
        .filteredOn(diagnostic -> diagnostic.severity().equals("error"))
        .extracting(Diagnostic::file, Diagnostic::line)
        .containsExactly(tuple("gather.cl", 10));
  }

  private static String formatText(String statement) {
    return GATHER_SOURCE.replace("STATEMENT", statement);
  }

  private static Source createSource(String statement) {
    return Source.of(formatText(statement), "gather.cl", 1).define("SCALE", 10);
  }
}
