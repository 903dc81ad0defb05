package dev.cleat.internal.clc.analysis;

import static dev.cleat.internal.clc.analysis.TestPrograms.parse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.internal.clc.RecursionFilter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecursionFinderTest {
  private static final String OVERLOAD = "#define OVERLOAD __attribute__((overloadable))\n";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int f(int n) { return f(n - 1); }",
        "int f(int n); int g(int n) { return f(n); } int f(int n) { return g(n); }",
        "#define AGAIN f(n - 1)\nint f(int n) { return AGAIN; }",
        "#define DEFINE(T) T f##T(T n) { return f##T(n - 1); }\nDEFINE(int)",
        "#define OWN(name) my_##name\nint OWN(f)(int n) { return OWN(f)(n - 1); }",
        "OVERLOAD int f(float x) { return 1; } OVERLOAD int f(int n) { return f(n - 1); }",
        "OVERLOAD int f(int n); OVERLOAD int f(float x) { return f(1); } OVERLOAD int f(int n) { return f(1.f); }",
        "int f(int n) __attribute__((const)) { return f(n - 1); }",
        "int f(int n) { unknown_type x; return f(n - 1); }",
      })
  void cycleIsFound(String source) {
    assertThat(findRecursiveCalls(source)).hasSize(1);
    assertThat(RecursionFilter.mayRecurse(source)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int f(int n); int g(int n) { return f(n) + f(n); } int f(int n) { return n; }",
        "OVERLOAD int f(float x) { return 1; } OVERLOAD int f(int n) { return f((float) n); }",
        "typedef struct { int n; } S; OVERLOAD S abs(S s) { return (S) {abs(s.n)}; }",
        "OVERLOAD int abs(int a, int b) { unknown_type x; return abs(a); }",
        "int f(int n) { unknown_type f; return n; }",
      })
  void otherCallsAreAccepted(String source) {
    assertThat(findRecursiveCalls(source)).isEmpty();
  }

  @Test
  void filterRulesOutFunctionsThatAreDefinedBeforeTheirUse() {
    assertThat(
            RecursionFilter.mayRecurse(
                """
                #define EACH(i) for (int i = 0; i < 4; i++)
                int f(int n) { if (n) n++; if (n) { n++; } EACH(i) { n++; } return n; }
                kernel void k() { f(f(1)); }
                """))
        .isFalse();
  }

  private static List<RecursionFinder.Call> findRecursiveCalls(String source) {
    return RecursionFinder.findRecursiveCalls(parse(OVERLOAD + source), "abs"::equals);
  }
}
