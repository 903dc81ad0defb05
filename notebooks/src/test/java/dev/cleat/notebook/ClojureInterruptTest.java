package dev.cleat.notebook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.notebook.JupyterClient.Response;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClojureInterruptTest {
  private static JupyterClient kernel;

  @BeforeAll
  static void startKernel(@TempDir Path directory) throws Exception {
    kernel = JupyterClient.startClojureKernel(directory);
    Response setup =
        kernel.execute(
            """
            (cl/defkernel put "kernel void put(global int* x, int n) { x[0] = n; }")
            (def x (cl/buffer :int 1))
            (defn spin [] (recur))
            (defn fib [n] (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))\
            """);
    assertThat(setup.getResultText()).isNull();
  }

  @AfterAll
  static void shutDownKernel() throws InterruptedException {
    kernel.shutDown();
  }

  @Test
  void interruptEndsSleepAndAbortsQueuedCells() {
    String sleeping =
        kernel.submit("(def reached 1)\n(do (prn) (Thread/sleep 600000))\n(def reached 2)");
    String waiting = kernel.submit("(def reached 3)");
    kernel.awaitOutput(sleeping);
    kernel.interrupt();
    assertThat(kernel.awaitResponse(sleeping).getTraceback())
        .isEqualTo("InterruptedException\n  cell N, line 2: (do (prn) (Thread/sleep 600000))");
    assertThat(kernel.awaitResponse(waiting).getStatus()).isEqualTo("aborted");
    assertThat(kernel.execute("(Thread/sleep 1) reached").getResultText()).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(loop [] (recur))",
        "(dotimes [_ Long/MAX_VALUE])",
        "(while true)",
        "(while true (put 1 x 1))",
        "(spin)",
        "(fib 99)",
        "(while true (try (spin) (catch Exception _)))",
        "(count (range))",
        "(reduce + (range))",
        "(reduce max (range Long/MAX_VALUE))",
        "(dorun (iterate inc 0))",
        "(dorun (repeatedly rand))",
        "(last (cycle [1]))",
        "(def never (apply + (repeat 1)))",
        "(filter neg? (range))"
      })
  void interruptStopsBusyCodeAndKeepsThreadAndContext(String code) {
    String thread = kernel.execute("(.threadId (Thread/currentThread))").getResultText();
    kernel.assertStops("(do (prn) " + code + ")");
    assertThat(kernel.execute("(.threadId (Thread/currentThread))").getResultText())
        .isEqualTo(thread);
    assertThat(kernel.execute("(put 1 x (fib 7)) (cl/read x)").getResultText()).isEqualTo("(13)");
  }

  @Test
  void finallyBlockCompletesAfterStop() {
    kernel.assertStops("(try (prn) (spin) (finally (def sum (reduce + (map fib (range 5))))))");
    assertThat(kernel.execute("sum").getResultText()).isEqualTo("7");
  }

  @Test
  void interruptDoesNotAffectOtherThreads() {
    kernel.execute("(def go (atom true)) (def other (future (while @go) :unharmed))");
    kernel.assertStops("(do (prn) (spin))");
    assertThat(kernel.execute("(reset! go false) @other").getResultText()).isEqualTo(":unharmed");
  }

  @Test
  void cleatNamespacesAreNotStopped() {
    kernel.execute(
        """
        (ns cleat.busy)
        (defn work [open done] (while (not @open) (dorun (range 9))) (deliver done :whole))
        (in-ns 'user)
        (def open (atom false)) (def done (promise))\
        """);
    assertThat(
            kernel
                .executeAndInterrupt("(do (prn) (cleat.busy/work open done) (spin))")
                .getTraceback())
        .contains("inside Cleat");
    assertThat(kernel.execute("(reset! open true) @done").getResultText()).isEqualTo(":whole");
  }

  @Test
  void unstoppableCodeIsAbandonedAndItsOutputDiscarded() {
    kernel.execute("(def gate (java.util.concurrent.Semaphore. 0)) (def ended (promise))");
    String cell =
        """
        (try (prn) (.acquireUninterruptibly gate) (print "late") (spin)
          (finally (deliver ended true)))
        (def ended nil)\
        """;
    assertThat(kernel.executeAndInterrupt(cell).getTraceback())
        .contains("continues in the background");
    Response after = kernel.execute("(.release gate) @ended @ended");
    assertThat(after.getResultText()).isEqualTo("true");
    assertThat(after.getStreamText("stdout")).isEmpty();
  }
}
