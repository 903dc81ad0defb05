package dev.cleat.internal.clc.pass;

import static dev.cleat.internal.clc.analysis.TestPrograms.parse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.internal.clc.ast.Printer;
import org.junit.jupiter.api.Test;

class DummyParameterPassTest {
  @Test
  void onlyKernelsWithoutParametersGetOne() {
    String source =
        """
        #define DEFINE(name) kernel void name(void)
        int f() { return 1; }
        DEFINE(a);
        kernel void b(int n) { a(); }
        DEFINE(a) { f(); }
        kernel void c() { asm("trap;"); }
        """;
    assertThat(Printer.print(DummyParameterPass.apply(parse(source).unit())))
        .containsSubsequence(
            "f(void)",
            "a(int cleat_dummy);",
            "b(int n) { a(0); }",
            "a(int cleat_dummy) { f(); }",
            "c(int cleat_dummy)",
            "trap;");
  }
}
