package dev.cleat.bench.suite;

import dev.cleat.Buffer;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Timer;
import dev.cleat.diagnose.Check;

/**
 * Launches that are checked in the Oclgrind simulator. The peer checks a single work-item, which
 * measures the simulator's start-up.
 */
final class CheckSuite {
  private static final int ROUND_COUNT = 3;
  private static final String SOURCE =
      "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }";

  private CheckSuite() {}

  static void run(SuiteConfig config) {
    ResultTable table = new ResultTable("Checks");
    if (!Check.isAvailable()) {
      table.printNote("Oclgrind is absent.");
      return;
    }
    Kernel kernel = config.context().kernel(SOURCE);
    for (int length : new int[] {100, 10_007, 1 << 16, 10 << 16}) {
      String name = Formats.format("Check of %,d work-items", length);
      try (Buffer<int[]> x = config.context().buffer(Type.INT, length)) {
        Runnable clojure =
            () -> {
              Object isClean = ClojureApi.call("cleat.bench.tools/launch-clean?", kernel, x);
              Checks.verify(Boolean.TRUE.equals(isClean), name + " from Clojure");
            };
        double[] seconds =
            Timer.measureMedians(
                ROUND_COUNT,
                createCheckTask(name, kernel, x),
                clojure,
                createCheckTask(name, kernel, x.slice(0, 1)));
        table.printResult(Result.of(name, "1 work-item", seconds));
      }
    }
  }

  private static Runnable createCheckTask(String name, Kernel kernel, Buffer<int[]> x) {
    return () -> Checks.verify(Check.of(kernel, Range.of(x.length()), x).isClean(), name);
  }
}
