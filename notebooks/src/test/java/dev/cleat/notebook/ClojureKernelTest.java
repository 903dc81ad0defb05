package dev.cleat.notebook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.notebook.JupyterClient.Response;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClojureKernelTest {
  private static JupyterClient kernel;

  @BeforeAll
  static void startKernel(@TempDir Path directory) throws Exception {
    kernel = JupyterClient.startClojureKernel(directory, JupyterClient.C1_COMPILER_ONLY);
    Response setup =
        kernel.execute(
            """
            (cl/defkernel add "Adds n."
              "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }")\
            """);
    assertThat(setup.getResultText()).isNull();
  }

  @AfterAll
  static void shutDownKernel() throws InterruptedException {
    kernel.shutDown();
  }

  @Test
  void namespaceAndReplVarsPersistAcrossCells() {
    kernel.execute("(ns other) (def a 20) (set! *print-length* 2) ::key");
    kernel.execute("(inc a) ; a comment ends it");
    kernel.execute("(/ a 0)");
    assertThat(kernel.execute("(str *ns* *1 *2 (ex-message *e) (pr-str [1 2 3]))").getResultText())
        .isEqualTo("\"other21:other/keyDivide by zero[1 2 ...]\"");
    kernel.execute("(set! *print-length* nil) (in-ns 'user)");
  }

  @Test
  void aScopeMaySpanCells() {
    kernel.execute("(def scope (.scope (cl/current-context)))");
    kernel.execute("(def inside (cl/buffer :int 1))");
    assertThat(kernel.execute("(.close scope) (.isClosed inside)").getResultText())
        .isEqualTo("true");
  }

  @Test
  void outputKeepsItsOrderItsStreamAndItsCharacters() {
    Response response =
        kernel.execute(
            """
            (print "a") (.print System/out "é") @(future (print "😀"))
            (run! #(.write System/out (int %)) (.getBytes "€" "UTF-8"))
            (binding [*out* *err*] (print "warned"))
            (display 1)
            (read-line)\
            """);
    assertThat(response.getStreamText("stdout")).isEqualTo("aé😀€");
    assertThat(response.getStreamText("stderr")).isEqualTo("warned");
    assertThat(response.published().stream().map(JupyterClient.ReceivedMessage::type).distinct())
        .containsExactly("status", "execute_input", "stream", "display_data");
  }

  @Test
  void manyLinesAllArriveUpToTheLimit() {
    assertThat(kernel.execute("(dotimes [i 20000] (println i))").getStreamText("stdout").lines())
        .hasSize(20000);
    assertThat(
            kernel
                .execute("(dotimes [_ 3000] (println (apply str (repeat 999 1))))")
                .getStreamText("stdout"))
        .hasSizeBetween(1_000_000, 1_010_000)
        .endsWith("is truncated at a million characters)\n");
  }

  @Test
  void infiniteValuesAreTruncated() {
    assertThat(kernel.execute("(range)").getResultText()).endsWith("98 99 ...)");
    assertThat(kernel.execute("(repeat (repeat (repeat (range))))").getResultText())
        .hasSizeLessThan(21_000)
        .endsWith("(truncated)");
    assertThat(kernel.execute("(let [a (atom nil)] (reset! a a))").getResultText())
        .contains(":val #");
    assertThat(kernel.execute("(count (pr-str (range 1000)))").getResultText()).isEqualTo("3891");
  }

  @Test
  void nestedDataIsPrettyPrintedAndArraysShowTheirElements() {
    assertThat(kernel.execute("{:a (range 30) :b (range 30)}").getResultText().lines()).hasSize(2);
    assertThat(kernel.execute("(cl/read (cl/buffer :int [1 2]))").getResultText())
        .isEqualTo("(1 2)");
  }

  @Test
  void cleatObjectsRenderAsViews() {
    assertThat(
            kernel
                .execute("(doto (cl/buffer :int [70 71]) (as-> x (add 2 x 700)))")
                .getResult("text/html"))
        .contains("770", "771");
    assertThat(kernel.execute("(bits/identity 8)").getContents("execute_result").toString())
        .contains("image/svg+xml");
    assertThat(kernel.execute("(cl/device)").getResult("text/html")).contains("<table");
  }

  @Test
  void viewsAndReportsRenderUntilTheyAreChanged() {
    assertThat(kernel.execute("(view (cl/buffer :int [1 2]) :line)").getResult("image/svg+xml"))
        .contains("<svg");
    assertThat(kernel.execute("(repl/profile (add 1 (cl/buffer :int 1) 1))").getResult("text/html"))
        .contains("add");
    assertThat(kernel.execute("(select-keys *1 [:value])").getResultText())
        .isEqualTo("{:value nil}");
    assertThat(kernel.execute("(pop (conj (empty (devices)) 1 2))").getResultText())
        .isEqualTo("[1]");
  }

  @Test
  void aKernelsOutputAndWarningsShowInTheCell() {
    Response response =
        kernel.execute(
            """
            (cl/kernel "kernel void wrong() { printf(\\"%d\\", get_global_id(0)); }")
            (cl/launch! (cl/kernel "kernel void say(int n) { printf(\\"got %d\\", n); }") 1 7)
            (cl/finish!)\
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
                    (defn wrong [x]
                      (add 1 x 2.5))

                    (inc
                      (wrong (cl/buffer :int 1)))\
                    """)
                .getTraceback()
                .lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("IllegalArgumentException: add: ").contains("2.5"),
            line -> assertThat(line).isEqualTo("  cell N, line 2: (add 1 x 2.5))"),
            line -> assertThat(line).isEqualTo("  cell N, line 5: (wrong (cl/buffer :int 1)))"));
  }

  @Test
  void errorsOfEachPhaseNameTheirLine() {
    assertThat(kernel.execute("1\n(inc nothing)").getTraceback())
        .startsWith("Syntax error: Unable to resolve symbol: nothing")
        .contains("cell N, line 2: (inc nothing)");
    assertThat(kernel.execute("1\n\n(inc 1\n").getTraceback())
        .contains("Syntax error: EOF while reading", "cell N, line 3: (inc 1");
    assertThat(kernel.execute("(let [a] a)").getTraceback())
        .contains("even-number-of-forms?", "line 1");
    assertThat(
            kernel
                .execute("1\n(def v (throw (ex-info \"no\" {:a 1} (Error. \"why\"))))")
                .getTraceback())
        .startsWith("ExceptionInfo: no {:a 1}\nCaused by Error: why\n  cell N, line 2:");
    assertThat(kernel.execute("(map / [1 0])").getTraceback())
        .startsWith("ArithmeticException: Divide");
    assertThat(kernel.execute("(defn deep [] (inc (deep)))\n(deep)").getTraceback())
        .startsWith("StackOverflowError")
        .hasLineCount(2);
    assertThat(
            kernel.execute("\n(cl/defkernel bad \"kernel void bad() { oops; }\")").getTraceback())
        .contains("undeclared identifier 'oops'", "cell N, line 2")
        .doesNotContain(":diagnostics");
  }

  @Test
  void exceptionDataMayBeInfiniteOrUnprintable() {
    assertThat(
            kernel
                .execute("(throw (ex-info \"java.lang.Error here\" {:a 1} (Error.)))")
                .getTraceback())
        .contains("java.lang.Error here {:a 1}");
    assertThat(kernel.execute("(throw (ex-info \"no\" {:a (range)}))").getTraceback())
        .startsWith("ExceptionInfo: no {:a (0 1 2 3 4 5 6 7 ...)}");
    assertThat(
            kernel.execute("(throw (Error. \"no\" (ex-info \"why\" {:a (range)})))").getTraceback())
        .startsWith("Error: no\nCaused by ExceptionInfo: why");
    assertThat(kernel.execute("(throw (ex-info \"no\" {:a (map / [0])}))").getTraceback())
        .startsWith("ExceptionInfo: no (its data cannot be printed)");
  }

  @Test
  void aNamespaceThatIsNotLoadedIsNamed() {
    assertThat(kernel.execute("(not.loaded/f)").getTraceback())
        .startsWith("Syntax error: No class or loaded namespace is named not.loaded");
  }

  @Test
  void closingStdoutDoesNotAffectLaterCells() {
    kernel.execute("(spit *out* 1) (.close System/out)");
    assertThat(kernel.execute("(print 2)").getStreamText("stdout")).isEqualTo("2");
  }

  @Test
  void displayCountIsLimited() {
    Response response = kernel.execute("(dotimes [i 1500] (display i))");
    assertThat(response.getContents("display_data")).hasSize(1000);
    assertThat(response.getStreamText("stderr"))
        .isEqualTo("… (a cell displays at most 1,000 values)\n");
  }

  @Test
  void completesAliasesVarsAndStaticMembers() {
    assertThat(kernel.complete("\"😀\" (cl/buf| 1)")).containsExactly("\"😀\" (cl/buffer 1)");
    assertThat(kernel.complete("(ad|")).contains("(add");
    assertThat(kernel.complete("(Math/sq|")).containsExactly("(Math/sqrt");
    assertThat(kernel.complete("(no-such/|")).isEmpty();
  }

  @Test
  void inspectDocumentsSymbolAtCursorOrEnclosingCall() {
    assertThat(kernel.inspect("(cl/buf|fer :int 1)")).startsWith("cleat.core/buffer\n");
    assertThat(kernel.inspect("(add (inc 1) \"(map \" \\( local|")).contains("Adds n.");
    assertThat(kernel.inspect("(if |")).contains("Special Form");
    assertThat(kernel.inspect("no.such.Name|")).isNull();
    assertThat(kernel.inspect("|")).isNull();
  }

  @Test
  void isCompleteDetectsUnclosedForm() {
    assertThat(kernel.request("is_complete_request", Map.of("code", "(inc")).getStatus())
        .isEqualTo("incomplete");
    assertThat(kernel.request("is_complete_request", Map.of("code", "(inc 1)")).getStatus())
        .isEqualTo("complete");
  }

  @Test
  void kernelNamespacesUseNoReflection() {
    Response response =
        kernel.execute(
            "(require 'cleat.cli.errors 'cleat.cli.process 'cleat.cli.script 'cleat.cli.repl 'cleat.notebook.render 'cleat.notebook.kernel :reload)");
    assertThat(response.getResultText()).isNull();
    assertThat(response.getStreamText("stderr")).isEmpty();
  }
}
