package dev.cleat.internal.clc.preprocess;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.IncludeExpander;
import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.Lexer.Token;
import dev.cleat.internal.clc.SourceFile;
import dev.cleat.internal.clc.UnsupportedSourceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PreprocessorTest {
  private static final Map<String, String> DRIVER_MACROS =
      Map.of(
          "cl_khr_fp64",
          "1",
          "__OPENCL_VERSION__",
          "300",
          "INT_MIN",
          "(-2147483647-1)",
          "__vendor__",
          "7",
          "__has_builtin",
          "1",
          "__has_builtin(__builtin_clz)",
          "1",
          "QUOTED",
          "1 + 2",
          "TWICE(x)",
          "x * 2");

  /** The options of each probe. */
  private final List<String> probeOptions = new ArrayList<>();

  @Test
  void aMacroIsNotExpandedInsideItself() {
    assertExpands(
        "#define a a + b\n#define b a * 2\n#define id(x) x\na; id(id(b))", "a + a * 2; a + b * 2");
    assertExpands("#define f(a) a * g\n#define g(a) f(a)\nf(2)(9) f", "2 * 9 * g f");
  }

  @Test
  void tokensArePastedAndStringifiedBeforeExpansion() {
    assertExpands(
        """
        #define N 4
        #define cat(a, b) a##b
        #define join(a, b) cat(a, b)
        #define three(a, b, c) [a##b##c]
        #define text(x) #x
        cat(float, N) join(float, N) cat(<, <=) cat(1.5, f) three(,,) three(1,,3) three(,2,)
        text( a+ N "\\n" ) text()\
        """,
        "floatN float4 <<= 1.5f [] [13] [2] \"a+ N \\\"\\\\n\\\"\" \"\"");
  }

  @Test
  void variadicMacrosTakeAnyNumberOfArguments() {
    assertExpands(
        """
        #define log(f, ...) p(f, ##__VA_ARGS__)
        #define all(items...) {items}
        #define none() 0
        log(1) log(1, (2, 3), 4) all() all(1, 2) none()\
        """,
        "p(1) p(1, (2, 3), 4) {} {1, 2} 0");
  }

  @Test
  void vaOptExpandsOnlyWithVariadicArguments() {
    assertExpands(
        "#define E\n#define log(f, ...) p(f __VA_OPT__(, (f),) __VA_ARGS__)\nlog(1) log(1, E) log(1, 2)",
        "p(1) p(1) p(1, (1), 2)");
  }

  @Test
  void expansionNeitherMergesTokensNorSplitsNumbers() {
    assertExpands(
        "#define minus -\n#define f 9\n#define e5 9\n-minus-1.f+2.e5+1e-5f spl\\\nit",
        "- - - 1.f + 2.e5 + 1e-5f split");
  }

  @Test
  void whitespaceAfterABackslashStillJoinsLines() {
    assertExpands("#define TWO 1 \\ \n + 1\n// \\\t\n hidden\nTWO", "1 + 1");
  }

  @Test
  void exponentialExpansionIsRejected() {
    StringBuilder text = new StringBuilder("#define m0 x\n");
    for (int i = 1; i < 40; i++) {
      text.append("#define m" + i + " m" + (i - 1) + " m" + (i - 1) + "\n");
    }
    assertRejects(text + "m39", "expand to more");
    String doubling = "#define cat(a) a##a\n#define twice(a) cat(a)\n";
    assertRejects(doubling + "twice(".repeat(60) + "x" + ")".repeat(60), "expand to more");
  }

  @Test
  void deeplyNestedMacroArgumentsAreRejected() {
    assertRejects("#define f(x) x\n" + "f(".repeat(300) + ")".repeat(300), "nested more than");
  }

  @Test
  void aLineSpliceMayBeInsideAnyToken() {
    assertExpands(
        "#define F\\\n(x) x\na +\\\n+ F(1.\\\n5) /\\\n* hidden */ __LINE__", "a ++ 1.5 6");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "N * 2 == 8 && !defined M && defined(N) && HAS_N",
        "-1 > 0u",
        "0xFFFFFFFF + 1 > 0 && 1 << 40",
        "1 || 1 / 0",
        "UNDEFINED == 0 && true",
        "'a' == 97 && 010 == 8",
        "(N > 3 ? -7 / 2 : 0) == -3",
        "__OPENCL_VERSION__ >= 200 && INT_MIN < 0",
        "__vendor__ == 7 && !defined(__other__)",
        "__has_builtin(__builtin_clz) && !__has_builtin(missing)"
      })
  void conditionsAreEvaluatedAsInC(String condition) {
    String macros = "#define N 4\n#define HAS_N defined(N)\n";
    assertExpands(macros + "#if " + condition + "\nyes\n#else\nno\n#endif", "yes");
    assertExpands(macros + "#if !(" + condition + ")\nyes\n#else\nno\n#endif", "no");
  }

  @Test
  void onlyTheFirstTrueBranchIsActive() {
    assertExpands(
        "#if 0\n#if (\na\n#else\nb\n#endif\n#elif 1\nc\n#elif 1 / 0\nd\n#else\ne\n#endif", "c");
  }

  @Test
  void malformedConditionalsAreRejected() {
    assertRejects("#if 1 +\n#endif", "not an integer constant");
    assertRejects("#if 1\n", "no #endif");
    assertRejects("#else\n", "no #if");
  }

  @Test
  void theProgramsOwnNamesNeedNoProbeAndAreAssertedToBeUndefined() {
    String text =
        expand(
            "#ifndef _TILE_H_\n#define _TILE_H_\n#ifndef TILE\n#define TILE 16\n#endif\n#if TILE > N\nTILE\n#endif\n#endif",
            "-DN=1");
    assertThat(tokenize(text)).containsExactly("16");
    assertThat(text).startsWith("#if defined(TILE) || defined(_TILE_H_)\n#error");
    assertThat(probeOptions).isEmpty();
  }

  @Test
  void oneProbeCoversTheCommonMacrosWhateverTheDefines() {
    expand(
        "#if defined(cl_khr_fp64) && !defined(M_PI) && __OPENCL_VERSION__\n#endif",
        "-D N=1 -w -cl-std=CL2.0 -UM");
    assertThat(probeOptions).containsExactly("-cl-std=CL2.0");
  }

  @Test
  void optionsDefineAndUndefineMacrosInOrder() {
    String text =
        expand(
            "#ifndef cl_khr_fp64\nA B C F(2) QUOTED TWICE(3)\n#endif",
            "-DA -D B=2 -DC=3 -UC -DF(x)=x+1 -U cl_khr_fp64 -D QUOTED=\"1 + 2\" -D \"TWICE(x)=x * 2\"");
    assertThat(tokenize(text)).isEqualTo(tokenize("1 2 C 2 + 1 1 + 2 3 * 2"));
  }

  @Test
  void macrosAreExpandedInLoopPragmas() {
    assertThat(
            expand(
                    "#define N 4\n#define UNROLL _Pragma(\"unroll N\")\n#pragma unroll N\nx UNROLL y",
                    "")
                .lines())
        .filteredOn(line -> line.startsWith("#pragma"))
        .containsExactly("#pragma unroll 4", "#pragma unroll 4");
  }

  private void assertRejects(String text, String reason) {
    assertThatThrownBy(() -> expand(text, ""))
        .isInstanceOf(UnsupportedSourceException.class)
        .hasMessageContaining(reason);
  }

  private void assertExpands(String text, String expected) {
    assertThat(tokenize(expand(text, ""))).isEqualTo(tokenize(expected));
  }

  private String expand(String text, String options) {
    FlattenedSource program =
        IncludeExpander.flatten(List.of(SourceFile.of("k.cl", 1, text)), name -> Optional.empty());
    return Preprocessor.expand(program, options, this::expandDriverMacros).text();
  }

  private Map<String, String> expandDriverMacros(String options, List<String> invocations) {
    probeOptions.add(options);
    return invocations.stream()
        .filter(DRIVER_MACROS::containsKey)
        .collect(Collectors.toMap(name -> name, DRIVER_MACROS::get));
  }

  private static List<String> tokenize(String text) {
    return Lexer.tokenize(text).stream()
        .filter(token -> token.directive() == 0)
        .map(Token::text)
        .toList();
  }
}
