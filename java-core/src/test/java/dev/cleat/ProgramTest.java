package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.internal.build.DiskCache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest extends DeviceTestBase {
  private static final String PUT = "kernel void put(global int* x) { x[0] = VALUE; }";

  @TempDir Path directory;

  @Test
  void aPreludeComesBetweenTheDefinesAndTheSource() {
    Source generic = Source.of("kernel void k(global int* x) { *x = f(); }").define("N", 7);
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    cl.kernel(generic.prelude("f", "// Twice.\nint f(void) { return 2 * N; }")).run(Range.of(1), x);
    assertThat(x.read()).containsExactly(14);
    assertThatThrownBy(() -> cl.kernel(generic.prelude("mine", "\nint f(void) { return M; }")))
        .hasMessageContaining("mine:2");
  }

  @Test
  void anErrorShowsTheFileLineAndText() throws IOException {
    Files.writeString(directory.resolve("fine.h"), "int one() {\n  return 1;\n}\n");
    Path main =
        Files.writeString(
            directory.resolve("my \"main\".cl"),
            """
            #include "fine.h"
            #if 0
            #include "fine.h"
            #include "absent.h"
            #endif
            kernel void k(global int* x) {
              x[0] = one() + nonsense;
            }\
            """);
    BuildException failure = catchBuildException(Source.file(main).define("UNUSED", 1));
    assertThat(failure.diagnostics().get(0))
        .extracting(Diagnostic::file, Diagnostic::line, Diagnostic::column)
        .containsExactly(main.toString(), 7, 18);
    assertThat(failure)
        .hasMessageContainingAll(
            main + ":7:18: error:",
            "nonsense",
            "  x[0] = one() + nonsense;\n" + " ".repeat(21) + "^");
  }

  @Test
  void includeGuardsPragmaOnceAndHasIncludeFollowC() throws IOException {
    StringBuilder includes = new StringBuilder();
    for (int i = 0; i < 40; i++) {
      String guard = i % 2 == 0 ? "#ifndef H%d\n#define H%<d\n".formatted(i) : "#pragma once\n";
      Files.writeString(
          directory.resolve(i + ".h"),
          guard + includes + "enum { N" + i + " = " + i + " };\n" + (i % 2 == 0 ? "#endif" : ""));
      includes.append("#include \"" + i + ".h\"\n");
    }
    String diamond =
        "#if 0\n#include \"39.h\"\n#endif\n#include \"39.h\"\n#define VALUE (N39 + N0 + N7)\n";
    String byMacro = "#define HEADER \"2.h\"\n#include HEADER\n#define VALUE N2\n";
    String hasInclude =
        "#if __has_include(<1.h>) && !__has_include(\"no.h\")\n#define VALUE 5\n#endif\n";
    String template =
        "#ifdef N\nenum { VALUE = N };\n#else\n#define N 8\n#include \"main.cl\"\n"
            + PUT
            + "\n#endif";
    assertThat(Stream.of(diamond + PUT, byMacro + PUT, hasInclude + PUT, template))
        .map(text -> runAndReadValue(Source.file(writeFile("main.cl", text))))
        .containsExactly(46, 2, 5, 8);
  }

  @Test
  void includeSearchOrderFollowsC() throws IOException {
    Path base = Files.createDirectory(directory.resolve("base"));
    Path header = writeFile("base/size.h", "#pragma once\nenum { SIZE = 3 };");
    writeFile("size.h", "#include <size.h>\n#define VALUE (SIZE + 1)");
    assertThat(
            runAndReadValue(
                Source.file(writeFile("a.cl", "#include \"size.h\"\n" + PUT)).includeFrom(base)))
        .isEqualTo(4);
    assertThat(
            runAndReadValue(
                Source.of("#include \"" + header + "\"\n" + PUT).define("VALUE", "SIZE")))
        .isEqualTo(3);
    Path dashed = Files.move(base, directory.resolve("my - headers"));
    assertThat(
            runAndReadValue(
                Source.of("#include <size.h>\n" + PUT)
                    .options("-I \"" + dashed + "\" -DVALUE=SIZE")))
        .isEqualTo(3);
  }

  @Test
  void aMacroMayNameAnInclude() throws IOException {
    Files.createDirectory(directory.resolve("lib"));
    writeFile("lib/once.h", "#pragma once\nenum { VALUE = 6 };");
    writeFile("lib/chosen.h", "#include \"once.h\"\n#include CHOICE");
    Source named =
        Source.file(writeFile("a.cl", "#include \"lib/chosen.h\"\n" + PUT))
            .define("CHOICE", "\"once.h\"");
    assertThat(runAndReadValue(named)).isEqualTo(6);
    assertThat(named.info()).containsEntry("self-contained", true);

    writeFile("one.h", "#define VALUE 1");
    writeFile("two.h", "#define VALUE 2");
    String conditionalInclude =
        "#if 1\n#define H \"one.h\"\n#else\n#define H \"two.h\"\n#endif\n#include H\n";
    Source ambiguous = Source.file(writeFile("b.cl", conditionalInclude + PUT));
    assertThat(runAndReadValue(ambiguous)).isEqualTo(1);
    assertThat(ambiguous.info()).containsEntry("self-contained", false);
  }

  @Test
  void headerIncludedByNonstandardDirectiveBypassesTheCache() throws IOException {
    int value = 0;
    for (String directive : List.of("#import", "#include_next", "#inc\\\nlude")) {
      for (int edit = 0; edit < 2; edit++) {
        Path header = writeFile("odd.h", "#define VALUE " + ++value);
        assertThat(runAndReadValue(Source.of(directive + " \"" + header + "\"\n" + PUT)))
            .isEqualTo(value);
      }
    }
  }

  @Test
  void aDefinedNumberKeepsItsType() {
    List<Number> wideNumbers = new ArrayList<>(List.of(1L, -1L, Long.MIN_VALUE));
    if (cl.device().extensions().contains("cl_khr_fp64")) {
      wideNumbers.addAll(List.of(0.5, Double.NaN, Double.NEGATIVE_INFINITY));
    }
    for (Number wide : wideNumbers) {
      assertThat(runAndReadValue(Source.of(PUT).define("N", wide).define("VALUE", "sizeof(N)")))
          .as("%s", wide)
          .isEqualTo(8);
    }
    for (Number narrow : List.of(1, Integer.MIN_VALUE, 0.5f, Float.POSITIVE_INFINITY)) {
      assertThat(runAndReadValue(Source.of(PUT).define("N", narrow).define("VALUE", "sizeof(N)")))
          .as("%s", narrow)
          .isEqualTo(4);
    }
  }

  @Test
  void parameterNamesMatchTheSource() {
    String source =
        "typedef int image_size_t;\n#define GROUPS(n)\n"
            + "kernel GROUPS(4) void k(global int* distance, image_size_t step) { *distance = step; }";
    Kernel kernel = cl.kernel(source);
    assertThat(kernel.signature()).isEqualTo("k(global int* distance, image_size_t step)");
    assertThat(Source.of(source).signatures())
        .isEqualTo(Map.of("k", List.of("global int* distance", "image_size_t step")));
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    kernel.run(Range.of(1), x, 5);
    assertThat(x.read()).containsExactly(5);
  }

  @Test
  void signaturesFollowMacrosAndConditionals() {
    String source =
        """
        #define DEFINE(T) kernel void fill_##T(global T* x, T value) {}
        #if defined(cl_khr_fp64) && __OPENCL_VERSION__ >= CL_VERSION_1_2
        DEFINE(double)
        #else
        DEFINE(float)
        #endif
        int helper(int n) { return n; }
        kernel __attribute__((reqd_work_group_size(1, 1, 1))) void empty(void) { invalid code }
        """;
    assertThat(Source.of(source).signatures())
        .isEqualTo(
            Map.of(
                "fill_double", List.of("global double * x", "double value"), "empty", List.of()));
  }

  @Test
  void nonAsciiIdentifiersArePreserved() {
    String source =
        "typedef int Maß; kernel void größe(global Maß* α, int 数) { *α = 数 + sizeof \"ö\"; }";
    for (int cached = 0; cached < 2; cached++) {
      Kernel kernel = cl.kernel(source, "größe");
      Buffer<int[]> x = cl.buffer(Type.INT, 1);
      kernel.run(Range.of(1), x, 5);
      assertThat(x.read()).containsExactly(8);
      assertThat(kernel.signature()).contains("größe(", "* α, int 数)");
    }
    assertThatThrownBy(() -> cl.kernel("kernel void k(global int* α) { *α = größe; }"))
        .hasMessageContainingAll(":1:37:", "undeclared identifier 'größe'");
  }

  @Test
  void kernelWithNonAsciiNamePrintsAndIsPadded() {
    List<String> printed = new ArrayList<>();
    try (Context context = Context.open()) {
      context.sendOutputTo(printed::add);
      Kernel kernel =
          context.kernel(
              "kernel void größe(int n) { if (get_global_id(0) == n) printf(\"%d\", n); }");
      kernel.run(Range.of(10_007), 10_006);
      assertThat(printed).containsExactly("10006");
      assertThat(kernel.compiled.getPlan(Range.of(10_007)).padding()).isNotNull();
    }
  }

  @Test
  void aKernelMayBeNamedLikeABuiltIn() {
    Kernel step = cl.kernel(ADD_SOURCE.replace("add", "step"), "step");
    Buffer<int[]> x = cl.buffer(Type.INT, 10_007);
    step.run(Range.of(10_007), x, 2);
    assertThat(x.read()).containsOnly(2);
    assertThat(step.compiled.getPlan(Range.of(10_007)).padding()).isNotNull();
  }

  @Test
  void includeErrorsReportTheirSourceLocation() throws IOException {
    Path header = Files.writeString(directory.resolve("bad.h"), "\nint f() { return oops; }");
    assertThat(catchBuildException(Source.of("#include <bad.h>").includeFrom(directory)))
        .hasMessageContaining(header + ":2:18: error:");
    assertThat(catchBuildException(Source.of("\n#include \"absent.h\"", "Host.java", 40)))
        .hasMessageContainingAll("Host.java:41:", "cannot find absent.h");
  }

  @Test
  void anErrorInAStringNamesTheCaller() {
    assertThatThrownBy(() -> cl.kernel("kernel void k() {\n  oops;"))
        .hasMessageMatching("(?s).*<source at ProgramTest.java:\\d+>:2:3: error.*");
  }

  @Test
  void resourceIncludesResolveRelativelyAndFromTheClassPath() {
    Buffer<int[]> x = cl.buffer(new int[] {1});
    cl.kernel(Source.resource(ProgramTest.class, "scale.cl")).run(Range.of(1), x);
    cl.kernel(Source.resource("dev/cleat/scale.cl")).run(Range.of(1), x);
    assertThat(x.read()).containsExactly(49);
    String twice = "#include <dev/cleat/base.h>\n#include \"dev/cleat/base.h\" // again\n";
    assertThat(runAndReadValue(Source.of(twice + PUT).define("VALUE", "BASE"))).isEqualTo(6);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.program(Source.resource("none.cl")))
        .withMessage("There is no none.cl on the class path.");
  }

  @Test
  void cyclicAndCommentedIncludesAreHandled() throws IOException {
    Files.writeString(directory.resolve("a.h"), "#ifndef A\n#define A 1\n#include \"b.h\"\n#endif");
    Files.writeString(directory.resolve("b.h"), "#include \"a.h\"\n#define VALUE (A + 1)");
    Source source = Source.of("/*\n#include \"absent.h\"\n*/ #include \"a.h\"\n" + PUT);
    assertThat(runAndReadValue(source.options("-I " + directory))).isEqualTo(2);
  }

  @Test
  void anEditedIncludeIsRebuiltAndAnUnchangedOneIsCached() throws IOException {
    Source source =
        Source.file(
            Files.writeString(
                directory.resolve("put.cl"), "#include \"v.h\"\n" + PUT + createUniqueComment()));
    for (int value = 1; value <= 2; value++) {
      Files.writeString(directory.resolve("v.h"), "#define VALUE " + value);
      assertThat(cl.program(source).isFromCache()).isFalse();
      assertThat(cl.program(source).isFromCache()).isEqualTo(DiskCache.USER.isUsable());
      assertThat(runAndReadValue(source)).isEqualTo(value);
    }
    assertThat(cl.program(source.options("-cl-mad-enable")).isFromCache()).isFalse();
  }

  @Test
  void inlineAssemblyIsABuildErrorOnPocl4And5() {
    assumeTrue(cl.device().nativeDevice.quirks.isPocl(4, 5), "not PoCL 4 or 5");
    for (String keyword : List.of("__asm", "__asm__")) {
      assertThatThrownBy(() -> cl.kernel("kernel void k() { " + keyword + " volatile(\"nop\"); }"))
          .hasMessageContaining("cannot compile inline assembly");
    }
  }

  @Test
  void workItemFunctionsAcceptANonConstantDimension() {
    Buffer<int[]> out = cl.buffer(Type.INT, 21);
    cl.kernel(
            """
            kernel void k(global int* out, uint dimensions) {
              if (get_global_id(0) != 7) return;
              for (uint d = 0; d < 3; d++) out[d] = get_group_id(d);
              for (uint d = 0; d < dimensions; d++) {
                out[3 + d] = get_num_groups(d), out[6 + d] = get_local_id(d);
                out[9 + d] = get_local_size(d), out[12 + d] = get_global_id(d);
                out[15 + d] = get_global_size(d), out[18 + d] = get_global_offset(d);
              }
            }\
            """)
        .run(Range.between(2, 8).local(2), out, 3);
    assertThat(out.read())
        .containsExactly(2, 0, 0, 3, 1, 1, 1, 0, 0, 2, 1, 1, 7, 0, 0, 6, 1, 1, 2, 0, 0);
  }

  @Test
  void warningOptionsApplyToOneBuildOnly() {
    cl.sendWarningsTo(warning -> {});
    String text = "#warning careful\nkernel void k(int n) {}";
    assertThatThrownBy(() -> cl.program(Source.of(text + createUniqueComment()).options("-Werror")))
        .isInstanceOf(BuildException.class)
        .hasMessageContaining("careful");
    assertThat(cl.program(Source.of(text + createUniqueComment()).options("-w")).warnings())
        .isEmpty();
    assertThat(cl.program(text + createUniqueComment()).warnings()).hasSize(1);
  }

  @Test
  void warningsAndSignaturesSurviveACacheHit() {
    assumeTrue(DiskCache.USER.isUsable(), "no cache directory");
    Source source =
        Source.of(
            "#warning careful\ntypedef uint word;\nkernel void k(global const word* w) {}"
                + createUniqueComment());
    Program cold = cl.program(source);
    Program cached = cl.program(source);
    assertThat(cached.isFromCache()).isTrue();
    assertThat(cached.warnings()).isEqualTo(cold.warnings());
    assertThat(cached.warnings())
        .anyMatch(warning -> warning.message().contains("careful") && warning.line() == 1);
    assertThat(cached.kernel().signature()).isEqualTo("k(global const word* w)");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cached.kernel().run(Range.of(1), cl.buffer(Type.FLOAT, 1)));
  }

  @Test
  void byteOrderMarkCrLfAndLatin1AreAcceptedAndUtf16IsRejected() throws IOException {
    String text =
        "// Größe ≥ 0 🙂\r\n#define VALUE\u00A0sizeof(\"é\") \\\r\n + 1\r\n"
            + PUT
            + " // the end: ü";
    assertThat(
            runAndReadValue(
                Source.file(Files.writeString(directory.resolve("a.cl"), "\uFEFF" + text))))
        .isEqualTo(4);
    Path latin =
        Files.writeString(
            directory.resolve("b.cl"), "// Größe\n" + PUT, StandardCharsets.ISO_8859_1);
    assertThat(runAndReadValue(Source.file(latin).define("VALUE", 5))).isEqualTo(5);
    Path wide = Files.writeString(directory.resolve("c.cl"), PUT, StandardCharsets.UTF_16);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> runAndReadValue(Source.file(wide)))
        .withMessageContaining("UTF-8");
  }

  @Test
  void definesAreLiteralsInAnyLocale() {
    Locale originalLocale = Locale.getDefault();
    try {
      for (Locale locale : new Locale[] {Locale.GERMANY, Locale.forLanguageTag("ar-EG")}) {
        Locale.setDefault(locale);
        Source source = Source.of(PUT).define("F", 1.50f).define("N", -2).define("T", Type.SHORT);
        assertThat(runAndReadValue(source.define("VALUE", "(F * 100 -N + sizeof(T) + sizeof(F))")))
            .isEqualTo(158);
      }
    } finally {
      Locale.setDefault(originalLocale);
    }
    assertThat(
            runAndReadValue(Source.of(PUT).define("M", Long.MIN_VALUE).define("VALUE", "(M < 0)")))
        .isEqualTo(1);
    assertThatIllegalArgumentException().isThrownBy(() -> Source.of(PUT).define("A B", 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Source.of(PUT).define("A", "1\n#define B 2"));
  }

  @Test
  void optionsReachTheCompiler() {
    assertThat(runAndReadValue(Source.of(PUT).options("-D VALUE=3", "-cl-mad-enable")))
        .isEqualTo(3);
    assertThatThrownBy(() -> cl.program(Source.of(ADD_SOURCE).options("-cl-no-such-option")))
        .isInstanceOf(BuildException.class)
        .hasMessageContaining("-cl-no-such-option");
  }

  @Test
  void kernelIsSelectedByNameAndOutlivesItsProgram() {
    Program program = cl.program(SAXPY_SOURCE + ADD_SOURCE);
    assertThat(program.kernelNames()).containsExactly("add", "saxpy");
    assertThatIllegalArgumentException()
        .isThrownBy(program::kernel)
        .withMessageContaining("add, saxpy");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> program.kernel("ad"))
        .withMessageContaining("add, saxpy");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.kernel("void f() {}"))
        .withMessageContaining("no kernels");
    Kernel add = program.kernel("add");
    program.close();
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    add.run(Range.of(1), x, 4);
    assertThat(x.read()).containsExactly(4);
  }

  @Test
  void exponentialIncludesAreRejectedAtTheSizeLimit() throws IOException {
    Files.writeString(directory.resolve("0.h"), "// " + "x".repeat(10_000));
    for (int i = 1; i <= 40; i++) {
      Files.writeString(
          directory.resolve(i + ".h"), ("#include \"" + (i - 1) + ".h\"\n").repeat(2));
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.program(Source.file(directory.resolve("40.h"))))
        .withMessageContaining("limit of 32 MiB");
  }

  @Test
  void ptxCanBeEditedOnNvidia() {
    assumeTrue(cl.device().computeCapability() > 0, "no NVIDIA GPU");
    assertThat(
            runAndReadValue(
                Source.of(PUT)
                    .define("VALUE", 123456)
                    .editPtx(ptx -> ptx.replace("123456", "654321"))))
        .isEqualTo(654321);
  }

  private Path writeFile(String name, String text) {
    try {
      return Files.writeString(directory.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int runAndReadValue(Source source) {
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    cl.kernel(source).run(Range.of(1), x);
    return x.read()[0];
  }

  private BuildException catchBuildException(Source source) {
    return catchThrowableOfType(BuildException.class, () -> cl.program(source));
  }

  private static String createUniqueComment() {
    return "\n// " + UUID.randomUUID();
  }
}
