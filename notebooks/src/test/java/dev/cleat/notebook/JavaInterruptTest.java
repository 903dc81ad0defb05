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

class JavaInterruptTest {
  private static JupyterClient kernel;

  @BeforeAll
  static void startKernel(@TempDir Path directory) throws Exception {
    kernel = JupyterClient.startJavaKernel(directory);
    Response setup =
        kernel.execute(
            """
            import module java.base;
            Context cl = Context.open();
            Kernel set = cl.kernel("kernel void set(global int* x, int n) { x[0] = n; }");
            Buffer<int[]> x = cl.buffer(new int[1]);
            void spin() { while (true) {} }
            long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
            class Endless { static { spin(); } }\
            """);
    assertThat(setup.getResultText()).isNull();
  }

  @AfterAll
  static void shutDownKernel() throws InterruptedException {
    kernel.shutDown();
  }

  @Test
  void interruptEndsSleepAndReportsItsLine() {
    assertThat(
            kernel.executeAndInterrupt("{ IO.println();\nThread.sleep(600_000); }").getTraceback())
        .isEqualTo("InterruptedException\n  cell N, line 2: Thread.sleep(600_000); }");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "while (true) {}",
        "long n = 0; do { for (int i = 0; i < 1000; i++) n += i; } while (n != -1);",
        "while (true) set.run(Range.of(1), x, 1);",
        "spin();",
        "fib(99);",
        "new Endless();",
        "LongStream.iterate(0, n -> n + 1).sum();",
        "synchronized (x) { while (true) {} }",
        "while (true) try { spin(); } catch (Exception _) {}",
        "while (true) try { spin(); } catch (Throwable _) {}",
        "while (true) try { Thread.sleep(600_000); } catch (Exception _) {}",
        "try { spin(); } finally { spin(); }",
        "Profile.of(cl, () -> spin());"
      })
  void interruptStopsBusyCodeAndKeepsThreadAndContext(String code) {
    String thread = kernel.execute("Thread.currentThread().threadId()").getResultText();
    kernel.assertStops("{ IO.println(); " + code + " }");
    assertThat(kernel.execute("Thread.currentThread().threadId()").getResultText())
        .isEqualTo(thread);
    assertThat(kernel.execute("set.run(Range.of(1), x, (int) fib(7)); x.read()").getResultText())
        .isEqualTo("[13]");
  }

  @Test
  void finallyBlockCompletesAfterStop() {
    kernel.assertStops(
        "long sum; try { IO.println(); spin(); } finally { while (sum < 9) sum += fib(5); }");
    assertThat(kernel.execute("sum").getResultText()).isEqualTo("10");
  }

  @Test
  void interruptDoesNotAffectOtherThreads() {
    kernel.execute(
        """
        var go = new AtomicBoolean(true);
        var other = new FutureTask<>(() -> { while (go.get()) {} return "unharmed"; });
        new Thread(other).start();\
        """);
    kernel.assertStops("{ IO.println(); spin(); }");
    assertThat(kernel.execute("go.set(false); other.get()").getResultText()).isEqualTo("unharmed");
  }

  @Test
  void abandonedCellIsStoppedAfterReturningFromCleat() {
    kernel.execute(
        """
        var locked = new StringBuffer();
        Semaphore held = new Semaphore(0), open = new Semaphore(0), ended = new Semaphore(0);
        new Thread(() -> {
          synchronized (locked) { held.release(); open.acquireUninterruptibly(); }
        }).start();
        held.acquire();\
        """);
    String cell = "try { IO.println(); display(locked); spin(); } finally { ended.release(); }";
    assertThat(kernel.executeAndInterrupt(cell).getTraceback())
        .contains("inside Cleat", "may continue");
    kernel.assertStops("{ IO.println(); spin(); }");
    assertThat(kernel.execute("open.release(); ended.acquire(); 1").getResultText()).isEqualTo("1");
  }

  @Test
  void methodTooLargeForCheckpointsStillRuns() {
    // Each loop has 11 bytes of code, and a method may have 65,535.
    String loops = "while (n < 1) n++;".repeat(5500);
    assertThat(
            kernel
                .execute("int large() { int n = 0; " + loops + " return n; } large()")
                .getResultText())
        .isEqualTo("1");
  }
}
