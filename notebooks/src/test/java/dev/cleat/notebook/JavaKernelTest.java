package dev.cleat.notebook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.notebook.JupyterClient.Response;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaKernelTest {
  private static JupyterClient kernel;

  @BeforeAll
  static void startKernel(@TempDir Path directory) throws Exception {
    kernel = JupyterClient.startJavaKernel(directory, JupyterClient.C1_COMPILER_ONLY);
    Response setup =
        kernel.execute(
            """
            Context cl = Context.open();
            Kernel add = cl.kernel(\"""
                kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }\""");
            Buffer<int[]> x = cl.buffer(new int[] {70, 71}); // a comment ends it\
            """);
    assertThat(setup.getResultText()).isNull();
  }

  @AfterAll
  static void shutDownKernel() throws InterruptedException {
    kernel.shutDown();
  }

  @Test
  void theLastExpressionIsTheValue() {
    Response response =
        kernel.execute("int n = 1; n + 1;\nSystem.out.print(n); display(n)\n;n + 2");
    assertThat(response.getResultText()).isEqualTo("3");
    assertThat(response.getStreamText("stdout")).isEqualTo("1");
    assertThat(response.getContents("display_data")).hasSize(1);
    assertThat(kernel.execute("n = 5").getResultText()).isNull();
  }

  @Test
  void lambdaRunsOnTheDeviceAndFollowsARedefinedMethod() {
    String definition =
        "int sumTo(int n) { int sum = 0; for (int k = 0; k <= n; k++) sum += %s; return sum; }";
    assertThat(kernel.execute(definition.formatted("k") + " int[] sums = {3};").getResultText())
        .isNull();
    String launch = "cl.parallelFor(Range.of(1), i -> sums[i] = sumTo(sums[i])); sums[0]";
    assertThat(kernel.execute(launch).getResultText()).isEqualTo("6");
    assertThat(kernel.execute(definition.formatted("k * k") + launch).getResultText())
        .isEqualTo("91");
  }

  @Test
  void arraysShowTheirElementsAndLargeValuesAreTruncated() {
    assertThat(kernel.execute("new int[][] {{1}, {2, 3}}").getResultText())
        .isEqualTo("[[1], [2, 3]]");
    assertThat(kernel.execute("Collections.nCopies(2_000_000_000, 7)").getResultText())
        .endsWith("7, ...]");
    assertThat(
            kernel
                .execute("var self = new Object[100]; Arrays.fill(self, self); self")
                .getResultText())
        .hasSizeLessThan(21_000);
  }

  @Test
  void mapsAreTruncatedLikeCollections() {
    assertThat(kernel.execute("Map.of(\"a\", new int[] {1, 2})").getResultText())
        .isEqualTo("{a=[1, 2]}");
    assertThat(kernel.execute("Map.of(1, cl.buffer(new int[1]))").getResultText())
        .isEqualTo("{1=int[1] [0]}");
    String large = "var map = new TreeMap<>(); for (int i = 0; i < 200; i++) map.put(i, i); map";
    assertThat(kernel.execute(large).getResultText()).endsWith("99=99, ...}");
    assertThat(kernel.execute("map.clear(); map.put(0, List.of(map)); map").getResultText())
        .isEqualTo("{0=[".repeat(6) + "{...}" + "]}".repeat(6));
  }

  @Test
  void variablesThatARedefinitionResetsAreNamed() {
    String declared = "Box box = new Box(); var boxes = List.of(box); int size = side();";
    kernel.execute("int side() { return 1; } class Box { int n = side(); }" + declared);
    assertThat(kernel.execute("int side() { return 2; }").getStreamText("stderr"))
        .contains("lost their values", ": box, boxes. ");
    kernel.execute(declared);
    assertThat(kernel.execute("int side() { return 3; }" + declared).getStreamText("stderr"))
        .isEmpty();
  }

  @Test
  void anErrorHasAllItsCauses() {
    String cell = "throw new Error(\"top\", new Error(\"middle\", new EOFException()));";
    assertThat(kernel.execute(cell).getTraceback())
        .startsWith("Error: top\nCaused by Error: middle\nCaused by EOFException\n");
  }

  @Test
  void cleatObjectsRenderAsViews() {
    assertThat(kernel.execute("add.run(Range.of(2), x, 700); x").getResult("text/html"))
        .contains("770", "771");
    assertThat(kernel.execute("BitMatrix.identity(cl, 8)").getResult("text/html"))
        .contains("<img", "data:image/svg+xml");
    assertThat(kernel.execute("cl.device()").getResult("text/html")).contains("<table");
    assertThat(
            kernel
                .execute("Profile.of(cl, () -> add.run(Range.of(2), x, 0))")
                .getResult("text/html"))
        .contains("add");
  }

  @Test
  void aKernelsOutputAndWarningsShowInTheCell() {
    Response response =
        kernel.execute(
            """
            cl.kernel("kernel void wrong() { printf(\\"%d\\", get_global_id(0)); }");
            cl.kernel("kernel void say(int n) { printf(\\"got %d\\", n); }").run(Range.of(1), 7);
            cl.finish();\
            """);
    assertThat(response.getStreamText("stderr")).contains("warning", "%lu");
    assertThat(response.getStreamText("stdout")).contains("got 7");
  }

  @Test
  void anErrorHasCleatsMessageAndOnlyTheNotebooksLines() {
    assertThat(
            kernel
                .execute(
                    """
                    int unused = 0;
                    void wrong() {
                      add.run(Range.of(1), x, 2.5);
                    }

                    /* Now */ wrong();\
                    """)
                .getTraceback()
                .lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("IllegalArgumentException: add: ").contains("2.5"),
            line -> assertThat(line).isEqualTo("  cell N, line 3: add.run(Range.of(1), x, 2.5);"),
            line -> assertThat(line).isEqualTo("  cell N, line 6: /* Now */ wrong();"));
  }

  @Test
  void compileAndRuntimeErrorsReportTheirLine() {
    assertThat(kernel.execute("int a = 1;\nint b = \"text\";").getTraceback())
        .startsWith("Compile error: incompatible types")
        .contains("cell N, line 2: int b")
        .endsWith("^");
    assertThat(kernel.execute("int c = 1;\nMath.abs(1").getTraceback())
        .contains("Compile error", "line 2");
    assertThat(kernel.execute("1;\n/* 2").getTraceback()).contains("unclosed comment", "line 2");
    assertThat(kernel.execute("1; /*/ 2").getTraceback()).contains("unclosed comment");
    assertThat(kernel.execute("1;\nString k = \"\"\"\n /* \"\";\n2").getTraceback())
        .contains("unclosed text block", "line 2");
    assertThat(
            kernel.execute("(\"/*\" + '\"' + \"\"\"\n/*\\\"\"\"\").length() // /*").getResultText())
        .isEqualTo("6");
    assertThat(kernel.execute("Missing m = null;").getTraceback()).contains("Missing", "line 1");
    assertThat(kernel.execute("void early() { late(); }\nearly()").getTraceback())
        .contains("late()", "line 2");
    assertThat(kernel.execute("cl.kernel(\"kernel void bad() { oops; }\")").getTraceback())
        .contains("BuildException", "undeclared identifier 'oops'")
        .doesNotContain("JShell");
    assertThat(kernel.execute("assert 1 > 2 : \"checked\";").getTraceback())
        .startsWith("AssertionError: checked");
  }

  @Test
  void aSourceIsNotNamedAfterJShellsFiles() {
    String cell = "throw new Error(Source.of(\"\").toString().toUpperCase(Locale.ROOT));";
    assertThat(kernel.execute(cell).getTraceback()).startsWith("Error: <SOURCE>");
  }

  @Test
  void completesAndDocumentsMethods() {
    assertThat(kernel.complete("int z = 0;\ncl.newQ|"))
        .containsExactly("int z = 0;\ncl.newQueue()");
    assertThat(kernel.complete("BitMa|")).contains("BitMatrix");
    assertThat(kernel.inspect("int z = 0;\nRange.betw|een(1, 2)")).contains("Range.between(long");
    assertThat(kernel.inspect("x.slice(1, |")).contains("slice(long");
    assertThat(kernel.inspect("x.read(|")).contains("read()", "read(Rect");
  }

  @Test
  void isCompleteDetectsUnclosedStatement() {
    assertThat(kernel.request("is_complete_request", Map.of("code", "1; if (true) {")).getStatus())
        .isEqualTo("incomplete");
    assertThat(kernel.request("is_complete_request", Map.of("code", "1; 2")).getStatus())
        .isEqualTo("complete");
  }

  @Test
  void cellsAcceptJava25Syntax() {
    Response response =
        kernel.execute(
            """
            import module java.base;
            sealed interface Shape permits Square {}
            record Square(int side, String name) implements Shape {}
            class Positive extends AtomicInteger {
              Positive(int n) { if (n < 0) throw new Error(); super(n); }
            }
            var _ = new Positive(1);
            Shape shape = new Square(3, "a");
            Buffer<int[]> same = x;
            IO.println(Duration.ofSeconds(switch (shape) { case Square(int s, _) -> s; }));
            Stream.of(1, 2).map(_ -> 0).gather(Gatherers.windowFixed(2)).toList().getFirst()\
            """);
    assertThat(response.getResultText()).isEqualTo("[0, 0]");
    assertThat(response.getStreamText("stdout")).isEqualTo("PT3S\n");
  }
}
