package dev.cleat.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.DeviceTestBase;
import dev.cleat.KernelBody;
import dev.cleat.Range;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.spi.ToolProvider;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles random methods with javac, and compares their results and exceptions on the device with
 * the host's. {@code -Dcleat.test.firstSeed} and {@code -Dcleat.test.seedCount} select others.
 */
class GeneratedMethodTest extends DeviceTestBase {
  private static final int METHOD_COUNT = 8;
  private static final int ROW_COUNT = 128;
  private static final int CASE_COUNT = METHOD_COUNT * ROW_COUNT;

  private static final long[] INTEGERS = {
    0, 1, -1, 2, 3, 4, -7, 33, 255, 70_000, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE
  };
  private static final double[] REALS = {
    0.0, -0.0, 1, -1, 0.5, 2.5, 0.1, 3e9, -1e19, 16_777_217, Double.NaN, Double.POSITIVE_INFINITY
  };

  @TempDir private Path directory;

  private static LongStream listSeeds() {
    long firstSeed = Long.getLong("cleat.test.firstSeed", 0);
    return LongStream.range(firstSeed, firstSeed + Long.getLong("cleat.test.seedCount", 1));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void resultsAndExceptionsMatchTheHost(long seed) throws Exception {
    assumeTrue(cl.device().extensions().contains("cl_khr_fp64"), "no fp64");
    try (URLClassLoader loader = compileClass(MethodGenerator.generateClass(seed, METHOD_COUNT))) {
      Class<?> type = loader.loadClass(MethodGenerator.CLASS_NAME);
      compareWithHost((GeneratedMethods) type.getConstructor().newInstance(), seed);
    }
  }

  /** Runs the cases that return in one launch, and one case of each distinct exception alone. */
  private void compareWithHost(GeneratedMethods methods, long seed) {
    long[] results = new long[CASE_COUNT];
    boolean[] isSkipped = new boolean[CASE_COUNT];
    KernelBody.Int1D body = createBody(methods, new Random(seed), isSkipped, results);
    Map<Integer, String> exceptionsByCase = new TreeMap<>();
    Set<String> exceptions = new HashSet<>();
    for (int i = 0; i < CASE_COUNT; i++) {
      int index = i;
      Throwable thrown = catchThrowable(() -> body.run(index));
      isSkipped[i] = thrown != null;
      // The JIT compiler may omit the stack trace of a frequent exception.
      if (thrown != null && thrown.getStackTrace().length > 0 && exceptions.add(describe(thrown))) {
        exceptionsByCase.put(i, describe(thrown));
      }
    }
    long[] expected = results.clone();
    Arrays.fill(results, 0);
    cl.parallelFor(Range.of(CASE_COUNT), body);
    for (int i = 0; i < CASE_COUNT; i++) {
      assertThat(results[i]).as(formatCase(seed, i)).isEqualTo(expected[i]);
    }
    exceptionsByCase.forEach((index, exception) -> {
      isSkipped[index] = false;
      Throwable thrown = catchThrowable(() -> cl.parallelFor(Range.of(CASE_COUNT), body));
      isSkipped[index] = true;
      assertThat(thrown).as(formatCase(seed, index)).isNotNull();
      assertThat(describe(thrown))
          .as("%s: %s", formatCase(seed, index), thrown)
          .isEqualTo(exception);
    });
  }

  private static KernelBody.Int1D createBody(
      GeneratedMethods methods, Random random, boolean[] isSkipped, long[] results) {
    long[] integers = new long[2 * ROW_COUNT];
    double[] reals = new double[2 * ROW_COUNT];
    for (int i = 0; i < integers.length; i++) {
      boolean isEdgeCase = random.nextInt(4) > 0;
      integers[i] = isEdgeCase ? INTEGERS[random.nextInt(INTEGERS.length)] : random.nextLong();
      reals[i] = isEdgeCase ? REALS[random.nextInt(REALS.length)] : random.nextGaussian(0, 100);
    }
    int[] table = {3, 0, -5, 1 << 20};
    return index -> {
      int row = index % ROW_COUNT;
      if (!isSkipped[index]) {
        results[index] =
            methods.evaluate(
                index / ROW_COUNT,
                (int) integers[row],
                integers[ROW_COUNT + row],
                (float) reals[row],
                reals[ROW_COUNT + row],
                row,
                table);
      }
    };
  }

  /** Returns the class of an exception, and its innermost line in the generated source. */
  private static String describe(Throwable thrown) {
    return thrown.getClass().getName()
        + Arrays.stream(thrown.getStackTrace())
            .filter(frame -> (MethodGenerator.CLASS_NAME + ".java").equals(frame.getFileName()))
            .map(frame -> " at line " + frame.getLineNumber())
            .findFirst()
            .orElse("");
  }

  private static String formatCase(long seed, int index) {
    return "seed %s, method%s, row %s".formatted(seed, index / ROW_COUNT, index % ROW_COUNT);
  }

  private URLClassLoader compileClass(String source) throws IOException, URISyntaxException {
    Path file = Files.writeString(directory.resolve(MethodGenerator.CLASS_NAME + ".java"), source);
    Path classPath =
        Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
    String[] arguments = {"-proc:none", "-nowarn", "-cp", classPath.toString(), file.toString()};
    assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
        .as(source)
        .isZero();
    return new URLClassLoader(new URL[] {directory.toUri().toURL()}, getClass().getClassLoader());
  }
}
