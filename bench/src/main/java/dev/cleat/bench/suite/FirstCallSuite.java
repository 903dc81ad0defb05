package dev.cleat.bench.suite;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.array.Pipeline;
import dev.cleat.array.Reducer;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ChildProcess;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.MarkdownTable;
import dev.cleat.bench.harness.MarkdownTable.Column;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.TemporaryDirectory;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.Gf2;
import dev.cleat.diagnose.Check;
import dev.cleat.hash.Messages;
import dev.cleat.hash.Sha256;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** The first calls in a new JVM: once with empty Cleat and driver caches, and then once again. */
public final class FirstCallSuite {
  private static final List<String> CACHE_VARIABLES =
      List.of("CLEAT_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH");
  private static final String SOURCE =
      "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }";

  /** The first byte of the SHA-256 digest of the empty message. */
  private static final int EMPTY_DIGEST_FIRST_BYTE = 0xe3;

  private FirstCallSuite() {}

  static void run() {
    try (TemporaryDirectory caches = new TemporaryDirectory()) {
      Map<String, String> environment = createCacheEnvironment(caches);
      List<String> cold = ChildProcess.runJvm(FirstCallSuite.class, environment).lines().toList();
      List<String> warm = ChildProcess.runJvm(FirstCallSuite.class, environment).lines().toList();
      MarkdownTable table =
          new MarkdownTable(
              "First calls",
              List.of(
                  Column.ofText("Step, in order"),
                  Column.ofNumbers("Cold caches"),
                  Column.ofNumbers("Warm caches")));
      for (int i = 0; i < cold.size(); i += 2) {
        table.printRow(
            List.of(
                cold.get(i),
                Formats.formatTime(Double.parseDouble(cold.get(i + 1))),
                Formats.formatTime(Double.parseDouble(warm.get(i + 1)))));
      }
    }
  }

  /** Returns the variables that move the caches of Cleat and the drivers into a directory. */
  static Map<String, String> createCacheEnvironment(TemporaryDirectory caches) {
    Map<String, String> environment = new HashMap<>();
    CACHE_VARIABLES.forEach(name -> environment.put(name, caches.resolveFile(name).toString()));
    return environment;
  }

  /** The child JVM. For each step, it prints a line with the name and one with the seconds. */
  public static void main(String[] args) {
    long startNanos = System.nanoTime();
    try (Context context = Context.open()) {
      printStep("Open a context", (System.nanoTime() - startNanos) / 1e9);
      Buffer<int[]> x = context.buffer(new int[] {3, 1, 2});
      measureStep(
          "Build and launch a kernel",
          6,
          () -> {
            context.kernel(SOURCE).run(Range.of(3), x);
            return x.get(0);
          });
      long nowMillis = System.currentTimeMillis();
      long jvmStartMillis = ManagementFactory.getRuntimeMXBean().getStartTime();
      printStep("Total from the JVM's start", (nowMillis - jvmStartMillis) / 1e3);
      measureLibrarySteps(context, x);
      measureClojureSteps(x);
    }
    System.exit(0);
  }

  /** {@code x} holds 6, 2 and 4. */
  private static void measureLibrarySteps(Context context, Buffer<int[]> x) {
    measureStep("Map", 7, () -> Pipeline.of(x).map(Type.INT, "v -> v + 1").toBuffer().get(0));
    measureStep("Sum", 12, () -> Pipeline.of(x).sum());
    measureStep("Scan", 12, () -> Pipeline.of(x).scan(Reducer.SUM).get(2));
    measureStep("Sort", 2, () -> Buffers.sort(x).get(0));
    measureStep(
        "SHA-256",
        EMPTY_DIGEST_FIRST_BYTE,
        () -> Sha256.digests(Messages.of(context, new byte[0])).get(0));
    BitMatrix matrix = BitMatrix.fromPositions(context, 300, 300, 0, 1, 1, 2);
    measureStep("Bit product", true, () -> matrix.product(matrix).get(0, 2));
    measureStep("Rank", 2, () -> Gf2.rank(matrix));
    if (Check.isAvailable()) {
      measureStep(
          "Check a launch", true, () -> Check.of(context.kernel(SOURCE), Range.of(3), x).isClean());
    }
  }

  private static void measureClojureSteps(Buffer<int[]> x) {
    measureStep("Start Clojure", 1, () -> ClojureApi.call("clojure.core/inc", 0));
    measureStep("Load cleat.array", 12, () -> ClojureApi.call("cleat.array/sum", x));
    measureStep(
        "Map from Clojure",
        7,
        () -> {
          Object increment = ClojureApi.getFunction("clojure.core/inc");
          return Checks.getElement(ClojureApi.call("cleat.array/map", increment, x), 0);
        });
  }

  private static void measureStep(String name, Object expected, Callable<?> call) {
    Predicate<Object> isExpected = Checks.isEqualTo(() -> expected);
    printStep(
        name,
        Timer.measureOnce(() -> Checks.verify(isExpected.test(Tasks.callUnchecked(call)), name)));
  }

  private static void printStep(String name, double seconds) {
    IO.println(name);
    IO.println(seconds);
  }
}
