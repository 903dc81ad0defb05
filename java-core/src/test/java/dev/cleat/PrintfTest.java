package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("OrphanedFormatString") // They are OpenCL C.
class PrintfTest extends DeviceTestBase {
  private static final String HELLO =
      "kernel void hello(int n) { printf(\"%d from %lu\\n\", n, (ulong) get_global_id(0)); }";

  private final StringBuilder output = new StringBuilder();
  private final List<Diagnostic> warnings = new ArrayList<>();

  @BeforeEach
  void captureOutputAndWarnings() {
    cl.sendOutputTo(output::append);
    cl.sendWarningsTo(warnings::add);
  }

  @Test
  void correctCallsPrintAsTheSpecificationSaysAndGetNoWarning() {
    cl.kernel(
            """
            typedef struct { float mass; short id[2]; } Body;
            enum colour { RED, GREEN };
            constant char NAME[] = "name";
            kernel void k(global const float* x, local int* scratch) {
              Body b = {1.5f, {-3, 4}};
              enum colour c = GREEN;
              uchar byte = 200;
              bool yes = true;
              int i = 0;
              printf("plain 100%%\\n");
              printf("%d %i %u %#x %o %c\\n", -1, b.id[0], byte, 255u, 8, 'A');
              printf("%hhd %hu %ld %lu %d %d\\n", (char) -5, (ushort) 65535, LONG_MIN, get_global_id(0) - 1, c, yes);
              printf("%f %lf %.2e %g|%6.2f|%-6d|\\n", x[1], b.mass, 12345.f, 1e-5f, M_PI_F, i++);
              printf("%2.2v4hlf %#v2hhx %v3hd\\n", (float4) (1, 2, 3, 4), (uchar2) (0xFA, 1), (short3) (-1));
              printf("%v2lu %v8hli\\n", (ulong2) (1, ULONG_MAX), (int8) (i));
              printf("%s %s %.2s \\x41\\101 größe ≥\\n", "literal", NAME, i ? "yes" : "no");
              printf(i ? "one %d\\n" : "none %d\\n", i);
              printf(("in" " parts\\n"));
              printf("%d\\n", printf("inner\\n"));
              if (i > 1) printf("%p %p %p %p", x, scratch, &i, NAME);
            }\
            """)
        .run(Range.of(1), cl.buffer(new float[] {0, 2.5f}), Local.of(Type.INT, 1));
    assertThat(warnings).isEmpty();
    assertThat(output)
        .hasToString(
            """
            plain 100%
            -1 -3 200 0xff 10 A
            -5 65535 -9223372036854775808 18446744073709551615 1 1
            2.500000 1.500000 1.23e+04 1e-05|  3.14|0     |
            1.00,2.00,3.00,4.00 0xfa,0x1 -1,-1,-1
            1,18446744073709551615 1,1,1,1,1,1,1,1
            literal name ye AA größe ≥
            one 1
            in parts
            inner
            0
            """);
  }

  @Test
  void formatErrorsAreReportedWithLineAndFix() {
    String[][] cases = {
      {
        "\"%d\", get_global_id(0)",
        "%d is for an int, but `get_global_id(0)` is a size_t or ulong. Write %lu, and cast it to ulong.",
        "7"
      },
      {
        "\"%ul\", get_global_id(0)",
        "%ul is for a uint, but `get_global_id(0)` is a size_t or ulong. Write %lu, and cast it to ulong.",
        "7l"
      },
      {
        "\"%zu\", get_global_id(0)",
        "%zu is not OpenCL C. Write %lu, and cast the argument to ulong.",
        "7"
      },
      {"\"%lld\", 5L", "%lld is not OpenCL C. Write %ld, and cast the argument to long.", "5"},
      {
        "\"%5d\", (real) 1.5f",
        "%5d is for an int, but `(real)1.5f` is a float. Write %5g.",
        "  1.5"
      },
      {"\"%.2f\", COUNT", "%.2f is for a float, but `3` is an int. Write %d.", "3"},
      {"\"%lx\", (word) 255", "%lx is for a ulong, but `(word)255` is a uint. Write %x.", "ff"},
      {
        "\"%f\", v",
        "%f is for a float, but `v` is a float4. Write %v4hlf.",
        "1.000000,1.000000,1.000000,1.000000"
      },
      {
        "\"%v2hlg\", v.xyz",
        "%v2hlg is for a float2, but `v.xyz` is a float3. Write %v3hlg.",
        "1,1,1"
      },
      {
        "\"%v2hld\", (char2) 1",
        "%v2hld is for an int2, but `(char2)(1)` is a char2. Write %v2hhd.",
        "1,1"
      },
      {
        "\"%v4g\", v",
        "%v4g needs the size of its lanes: h for half, hl for float or l for double, as in %v4hlg.",
        "1,1,1,1"
      },
      {"\"%v5hlg\", v", "%v5hlg is for no vector. They have 2, 3, 4, 8 or 16 lanes.", "1,1,1,1"},
      {"\"%hlg\", v.x", "%hlg has a modifier that a scalar cannot take. Write %g.", "1"},
      {"\"%s\", 'a'", "%s is for a string literal, but `'a'` is an int. Write %d.", "97"},
      {"\"%d\", \"a\"", "%d is for an int, but `\"a\"` is a string. Write %s.", "a"},
      {
        "\"%*d\", 3, 1", "%*d has a *, which OpenCL C lacks. Write the number in the format.", "  1"
      },
      {"\"50%!\"", "%! is not a conversion. Write %% for a per cent sign.", "50%!"},
      {
        "\"%d %d\", 1",
        "the format takes 2 arguments, but the call has 1. Add those that are missing.",
        "1 %d"
      },
      {
        "FORMAT, 1, 2",
        "the format takes 1 argument, but the call has 2. Give each a conversion.",
        "1"
      },
    };
    StringBuilder text =
        new StringBuilder(
            """
            #define COUNT 3
            #define FORMAT "%d"
            #define SHOW(...) printf(__VA_ARGS__)
            typedef float real; typedef uint word;
            kernel void k() { float4 v = 1;
            """);
    StringBuilder expected = new StringBuilder();
    List<String> messages = new ArrayList<>();
    for (int i = 0; i < cases.length; i++) {
      text.append(i % 2 == 0 ? "printf(" : "SHOW(")
          .append(cases[i][0])
          .append("); printf(\"\\n\");\n");
      messages.add("k.cl:" + (105 + i) + " printf: " + cases[i][1]);
      expected.append(cases[i][2]).append('\n');
    }
    Source source = Source.of(text + "}", "k.cl", 100);
    Program program = cl.program(source);
    assertThat(warnings)
        .map(warning -> warning.file() + ":" + warning.line() + " " + warning.message())
        .containsExactlyElementsOf(messages);
    assertThat(program.warnings()).isEqualTo(warnings);
    assertThat(warnings.get(0).toString())
        .endsWith("get_global_id(0)); printf(\"\\n\");\n                 ^");
    program.kernel().run(Range.between(7, 8));
    assertThat(output).hasToString(expected.toString());
    assertThat(cl.program(source).warnings()).as("from the cache").isEqualTo(program.warnings());
  }

  @Test
  void printfWorksInHelperFunctionsMacrosAndHeaders(@TempDir Path directory) throws IOException {
    Files.writeString(
        directory.resolve("log.h"),
        """
        #pragma once
        #define TEXT(x) #x
        #define LINE(x) TEXT(x)
        #define CHECK(c) if (!(c)) printf(LINE(__LINE__) ": not " #c "\\n")
        #define SHOW(T, F) void show_##T(T x) { printf(#T " " F "\\n", x); }
        SHOW(int, "%d") SHOW(REAL, "%g")
        #define APPLY(T) APPLY_(T)
        #define APPLY_(T) SHOW(T, "%.1f")
        APPLY(REAL)
        void wrong(void) { printf("%f\\n", 1); }
        """);
    Path file =
        Files.writeString(
            directory.resolve("k.cl"),
            """
            #include "log.h"
            int twice(int);
            int quiet(int twice) { return twice + 1; }
            kernel void other(global int* x) { x[0] = quiet(x[0]); }
            kernel void k(global int* x) {
            #if __OPENCL_VERSION__ < 100 || !defined(CL_VERSION_1_2)
              printf("%f", 1);
            #elif LEVEL > 1
              #pragma unroll LEVEL
              for (int i = 0; i < LEVEL; i++) show_int(twice(x[0] - -i));
            #else
              printf("%f", 2);
            #endif
              show_float(0.5f);
              CHECK(x[0] == 'a');
            }
            int twice(int n) { printf("twice "); return 2 * n; }
            """);
    Program program = cl.program(Source.file(file).define("REAL", Type.FLOAT).options("-DLEVEL=2"));
    assertThat(warnings)
        .singleElement()
        .matches(warning -> warning.file().endsWith("log.h") && warning.line() == 10);
    Buffer<int[]> x = cl.buffer(new int[] {4});
    assertThat(cl.trace(() -> program.kernel("other").run(Range.of(1), x)))
        .as("steps of a kernel without printf")
        .hasSize(1);
    Kernel kernel = program.kernel("k");
    assertThat(cl.trace(() -> kernel.run(Range.of(1), x)))
        .map(Step::name)
        .containsOnly("k", "printf");
    assertThat(output).hasToString("twice int 10\ntwice int 12\nfloat 0.5\n15: not x[0] == 'a'\n");
    assertThat(kernel.signature()).isEqualTo("k(global int* x)");
    assertThat(kernel.text()).doesNotContain("cleat_output");
  }

  @Test
  void warningIsRepeatedWhenOnlyTheDriverCacheHasTheProgram(@TempDir Path directory)
      throws Exception {
    for (String cache : List.of("first", "second")) {
      assertThat(
              new ChildJvm(PrintWithDefaultSinks.class)
                  .withEnvironmentVariable("CLEAT_CACHE", directory.resolve(cache))
                  .awaitOutput())
          .contains("Write %lu");
    }
  }

  @Test
  void rewriteAddsAndRemovesNoCompilerWarning() {
    String text =
        """
        #define IS_ZERO (n == 0)
        #define NOTHING(x)
        kernel void k(int n) {
          if (IS_ZERO) printf("zero");
          if (n) NOTHING(n);
        """;
    cl.kernel(Source.of(text + "}").options("-Werror")).run(Range.of(1), 0);
    assertThat(output).hasToString("zero");
    assertThat(warnings).isEmpty();
    cl.kernel(text + "  printf(\"%f\", n); n == 1;\n}");
    assertThat(warnings)
        .map(warning -> warning.line() + ":" + warning.column())
        .containsExactly("6:16", "6:22");
  }

  @Test
  void pushMacroAndMacrosFromOptionsAreSupported() {
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    cl.kernel(
            Source.of(
                    """
                    #define N 1
                    #pragma push_macro("N")
                    #undef N
                    #define N 2
                    #pragma pop_macro("N")
                    kernel void k(global int* x) {
                    #if N == 1
                      x[0] = TIMES(7);
                    #endif
                      LOG("%d", N);
                    }\
                    """)
                .options("-DLOG=printf", "-DTIMES(a)=a*N"))
        .run(Range.of(1), x);
    assertThat(warnings).isEmpty();
    assertThat(output).hasToString("1");
    assertThat(x.read()).containsExactly(7);
  }

  @Test
  void callInAnInactiveBranchAddsNoCommand() {
    Kernel kernel =
        cl.kernel("kernel void k(int n) {\n#ifdef DEBUG\nprintf(\"%f\", n);\n#endif\n}");
    assertThat(cl.trace(() -> kernel.run(Range.of(1), 1))).hasSize(1);
    assertThat(warnings).isEmpty();
  }

  @Test
  void doublesAndHalvesPrintWhereTheDeviceHasThem() {
    assumeTrue(cl.device().extensions().contains("cl_khr_fp64"), "no doubles");
    cl.kernel(
            """
            kernel void k() {
              printf("%.17g %v2lg", 0.1, (double2) (1e300, -2));
            #ifdef cl_khr_fp16
            #pragma OPENCL EXTENSION cl_khr_fp16 : enable
              printf(" %g %v2hg", (half) 0.5f, (half2) 2);
            #endif
            }\
            """)
        .run(Range.of(1));
    assertThat(warnings).isEmpty();
    assertThat(output.toString()).matches("0.10000000000000001 1e\\+300,-2( 0.5 2,2)?");
  }

  @Test
  void everyWorkItemOfAPrimeRangePrintsOnce() {
    int prime = 100_003;
    cl.kernel(HELLO).run(Range.of(prime), 9);
    assertThat(output.toString().lines().sorted())
        .isEqualTo(IntStream.range(0, prime).mapToObj(i -> "9 from " + i).sorted().toList());
  }

  @Test
  void eachThreadGetsTheOutputOfItsOwnLaunches() {
    Map<Thread, StringBuilder> outputs = new ConcurrentHashMap<>();
    cl.sendOutputTo(text ->
        outputs.computeIfAbsent(Thread.currentThread(), t -> new StringBuilder()).append(text));
    Kernel hello = cl.kernel(HELLO);
    IntStream.range(0, 4)
        .mapToObj(n ->
            CompletableFuture.runAsync(
                () -> {
                  for (int i = 0; i < 20; i++) {
                    hello.run(Range.of(8), n);
                  }
                  assertThat(outputs.get(Thread.currentThread()).toString().lines())
                      .hasSize(160)
                      .allMatch(line -> line.matches(n + " from \\d"));
                },
                task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(outputs).hasSize(4);
  }

  @Test
  void callsDroppedByAFullBufferAreCounted() {
    Kernel hello = cl.kernel(HELLO);
    cl.memory().limit(64 << 10);
    hello.run(Range.of(1024), 1);
    long printed = output.toString().lines().filter(line -> line.matches("1 from \\d+")).count();
    assertThat(printed).isEqualTo(output.toString().lines().count());
    assertThat(warnings)
        .singleElement()
        .extracting(Diagnostic::message)
        .asString()
        .startsWith("printf: " + (1024 - printed) + " calls in hello printed nothing");
  }

  @Test
  void theOutputOfAnUncheckedKernelThatOverrunsArrivesBeforeTheReport() {
    try (Context cpu = Context.open(assumeCpuDevice())) {
      cpu.sendOutputTo(output::append);
      Source source = Source.of("kernel void k(global int* x) { printf(\"here\"); x[4] = 1; }");
      cpu.kernel(source.withBoundsChecks(false)).run(Range.of(1), cpu.buffer(Type.INT, 4));
      assertThat(output).hasToString("here");
      assertThatExceptionOfType(CleatException.class).isThrownBy(cpu::finish);
    }
  }

  @Test
  void buildErrorRefersToTheOriginalSource() {
    assertThatExceptionOfType(BuildException.class)
        .isThrownBy(() -> cl.kernel("kernel void k() {\n  printf(\"%d\", missing);\n}"))
        .satisfies(e ->
            assertThat(e.diagnostics().get(0)).extracting("line", "column").containsExactly(2, 16))
        .withMessageNotContaining("cleat_");
    assertThatExceptionOfType(BuildException.class)
        .isThrownBy(
            () -> cl.kernel(Source.of("kernel void k() { printf(\"%f\", 1); }").options("-Werror")))
        .withMessageContaining("Write %d");
  }

  @Test
  void programThatCannotBeRewrittenWarnsAndStillRuns() {
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    cl.kernel(
            "kernel void k(global int* x) {\n struct { int a; } s = {3}; if (x[0]) printf(\"%d\", s); x[0] = s.a; }")
        .run(Range.of(1), x);
    assertThat(x.read()).containsExactly(3);
    assertThat(warnings).last().extracting(Diagnostic::line).isEqualTo(2);
    assertThat(warnings.getLast().message()).contains("the driver's printf", "the argument `s`");
  }

  @Test
  void byDefaultOutputGoesToSystemOutAndWarningsToTheLogger() throws Exception {
    assertThat(new ChildJvm(PrintWithDefaultSinks.class).awaitOutput())
        .contains("[captured 0]", "WARNING: ", "Write %lu, and cast it to ulong.")
        .doesNotContain("noinline");
  }

  static final class PrintWithDefaultSinks {
    public static void main(String[] args) {
      PrintStream out = System.out;
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      System.setOut(new PrintStream(bytes, false, StandardCharsets.UTF_8));
      Locale.setDefault(Locale.ROOT);
      try (Context cl = Context.open()) {
        cl.kernel("kernel void k() { printf(\"captured %d\", get_global_id(0)); }")
            .run(Range.of(1));
      }
      out.println("[" + bytes.toString(StandardCharsets.UTF_8) + "]");
    }

    private PrintWithDefaultSinks() {}
  }
}
