package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ChildProcess;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Language;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToDoubleFunction;

/**
 * What the disk cache saves in a new JVM. Each source has a random constant, so its first JVM
 * misses every cache, including the driver's, and its second JVM hits them.
 */
public final class StartSuite {
  /** The time from source text to its first result, and that of the whole process. */
  private record JvmTiming(double firstResultSeconds, double processSeconds) {}

  private static final int ROUND_COUNT = 3;
  private static final int LENGTH = 1024;

  private StartSuite() {}

  static void run() {
    ResultTable table = new ResultTable("Disk cache");
    for (Language language : Language.values()) {
      List<JvmTiming> cold = new ArrayList<>();
      List<JvmTiming> cached = new ArrayList<>();
      for (int round = 0; round < ROUND_COUNT; round++) {
        int nonce = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
        cold.add(measureJvm(language, nonce));
        cached.add(measureJvm(language, nonce));
      }
      table.printResult(
          compareMedians(
              "Cached source to first result",
              language,
              cached,
              cold,
              JvmTiming::firstResultSeconds));
      table.printResult(
          compareMedians(
              "Whole process, cached", language, cached, cold, JvmTiming::processSeconds));
    }
  }

  /** The child JVM. It takes a language and a nonce, and prints the seconds to the first result. */
  public static void main(String[] args) {
    int nonce = Integer.parseInt(args[1]);
    String source = "kernel void store(global int* x) { x[get_global_id(0)] = " + nonce + "; }";
    try (Context context = Context.open()) {
      Buffer<int[]> x = context.buffer(Type.INT, LENGTH);
      Runnable buildAndLaunch =
          Language.valueOf(args[0]) == JAVA
              ? () -> context.kernel(source).run(Range.of(LENGTH), x)
              : ClojureApi.createTask("cleat.bench.core/create-build-task", source, "store", x);
      IO.println(
          Timer.measureOnce(() -> {
            buildAndLaunch.run();
            Checks.verify(x.read()[0] == nonce, "first launch");
          }));
    }
  }

  private static JvmTiming measureJvm(Language language, int nonce) {
    String[] output = new String[1];
    double processSeconds =
        Timer.measureOnce(() ->
            output[0] =
                ChildProcess.runJvm(
                    StartSuite.class, Map.of(), language.name(), Integer.toString(nonce)));
    return new JvmTiming(Double.parseDouble(output[0]), processSeconds);
  }

  private static Result compareMedians(
      String name,
      Language language,
      List<JvmTiming> cached,
      List<JvmTiming> cold,
      ToDoubleFunction<JvmTiming> toSeconds) {
    return Result.of(
        name,
        language,
        Timer.computeMedian(cached.stream().mapToDouble(toSeconds).toArray()),
        "Cleat, cold caches",
        Timer.computeMedian(cold.stream().mapToDouble(toSeconds).toArray()));
  }
}
