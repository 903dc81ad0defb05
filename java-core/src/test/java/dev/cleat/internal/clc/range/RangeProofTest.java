package dev.cleat.internal.clc.range;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.parse.Parser;
import dev.cleat.internal.range.launch.LaunchProof;
import dev.cleat.internal.range.launch.ProofResult;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Each kernel has the buffer {@code x} of floats and the integer {@code n}, and runs as 64
 * work-items in groups of 16 with {@code n} = 50, unless a test says otherwise.
 */
class RangeProofTest {
  private static final int N = 50;
  private static final long LARGE_LENGTH = 1L << 40;
  private static final String PRELUDE =
      """
      typedef struct { int count; int sizes[2]; } Shape;
      constant int STEPS[4] = {-1, 0, 2, 1};
      float load(global const float* p, int i) { return p[i]; }
      bool isInside(int i, int n) { return i >= 0 && i < n; }
      """;

  @Test
  void provesPolynomialIndices() {
    assertNeedsLength(64, "x[i] = 0;");
    assertNeedsLength(64, "x[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 0;");
    assertNeedsLength(63 * (N - 1) + 16, "x[i * (n - 1) + lid] = 0;");
    assertNeedsLength(49, "x[i - lid] = 0;");
    assertNeedsLength(64, "int row = i / 8; int column = i - row * 8; x[column * 8 + row] = 0;");
  }

  @Test
  void provesGuardedIndices() {
    assertNeedsLength(N, "if (i < n) x[i] = 0;");
    assertNeedsLength(N, "if (i >= n || i == 0) return; x[i - 1] = x[i];");
    assertNeedsLength(N, "float v = i < n ? x[n - 1 - i] : 0;");
    assertNeedsLength(N, "bool inside = i + lid < n; if (inside && x[i + lid] > 0) return;");
    assertNeedsLength(N, "if (isInside(i - 3, n)) x[i - 3] = 0;");
    assertNeedsLength(N, "if ((uint) (i - 3) < (uint) n) x[i - 3] = 0;");
    assertNeedsLength(N, "int j = x[0]; if (j >= 0 && j < n) x[j] = 0;");
    assertNeedsLength(N, "int j = i + STEPS[lid & 3]; if (j >= 0 && j < n) x[j] = 0;");
    assertNeedsLength(3, "switch (i) { case 1: case 2: x[i] = 0; break; default: x[0] = 0; }");
    assertNeedsLength(
        N * N,
        """
        for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++)
          if (isInside(i + dy, n) && isInside(4 * lid + dx, n)) x[(i + dy) * n + 4 * lid + dx] = 0;
        """);
  }

  @Test
  void provesCountedLoops() {
    assertNeedsLength(N, "for (int k = 0; k < n; k++) x[k] = 0;");
    assertNeedsLength(N + 1, "for (uint k = n; k > 0; k--) x[k] = 0;");
    assertNeedsLength(N, "for (int k = n - 1; k >= 0; k = k - 1) x[k] = 0;");
    assertNeedsLength(N, "for (size_t k = i; k < n; k += get_global_size(0)) x[k] = 0;");
    assertNeedsLength(N, "for (int k = 0; k != n; ++k) x[k] = 0;");
    assertNeedsLength(N, "while (n--) x[n] = 0;");
    assertNeedsLength(N, "int k = 0; do { x[k] = 0; } while (++k < n);");
    assertNeedsLength(
        N, "int k = 0; for (; k + 4 <= n; k += 4) x[k + 3] = 0; for (; k < n; k++) x[k] = 0;");
    assertNeedsLength(
        N, "int end = min(4 * i + 4, n); for (int k = 4 * i; k < end; k++) x[k] = 0;");
    assertNeedsLength(N, "for (int k = 0; k < n - i; k++) x[i + k] = 0;");
    assertNeedsLength(
        N,
        "int2 p; for (p.x = 0; p.x < 5; p.x++) for (p.y = 0; p.y < 10; p.y++) x[p.x * 10 + p.y] = 0;");
    assertNeedsLength(
        N,
        "int hit = 0; for (int k = 0; k < n; k++) if (x[k] > 0) { hit = k; break; } x[hit] = 0;");
  }

  @Test
  void provesGeometricLoops() {
    assertNeedsLength(
        16,
        "for (int s = get_local_size(0) / 2; s > 0; s >>= 1) if (lid < s) x[lid] += x[lid + s];");
    assertNeedsLength(16, "for (uint s = 1; s < 16; s *= 2) if (lid >= s) x[lid] += x[lid - s];");
  }

  @Test
  void provesSecondaryInductionVariables() {
    assertNeedsLength(N, "global float* p = x; for (int k = 0; k < n; k++) *p++ = 0;");
    assertNeedsLength(N, "for (global float* p = x; p < x + n; p++) *p = 0;");
    assertNeedsLength(
        3 * 16 * N + 64,
        "for (int a = i * n, b = i; a <= i * n + n - 1; a += 16, b += 16 * n) x[b] = 0;");
    assertNeedsLength(
        N, "int count = 0; for (int k = 0; k < n; k++) if (x[k] > 0) x[count++] = 0;");
    assertNeedsLength(
        5 * N,
        "int tap = 0; for (int a = -2; a <= 2; a++) for (int b = 0; b < n; b++) x[tap++] = 0;");
    assertNeedsLength(
        N + 1, "int count = 0; for (int k = 0; k < n; k++) if (x[k] > 0) count++; x[count] = 0;");
  }

  @Test
  void provesResultsOfBoundedOperations() {
    assertNeedsLength(N, "x[clamp(i - 9, 0, n - 1)] = x[min(i, n - 1)] + x[i > 40 ? 40 : i];");
    assertNeedsLength(N, "x[(i * 2654435761u) % n] = x[(uint) x[0] % n];");
    assertNeedsLength(256, "x[(uchar) x[0]] = x[((int) x[0] * 31) & 255] + x[(uint) x[0] >> 24];");
    assertNeedsLength(64, "x[i ^ 5] = x[(i & ~3) + 3] + x[abs(i - 20)] + x[select(i, 0, i > 9)];");
    assertNeedsLength(63 * N + 16, "x[mad24(i, n, lid)] = x[mul24(i, n)];");
  }

  @Test
  void provesAccessesThroughCastsAndBuiltInFunctions() {
    assertNeedsLength(256, "((global float4*) x)[i].y = 0;");
    assertNeedsLength(192, "vstore3(vload3(i, x), i, x);");
    assertNeedsLength(65, "atomic_inc((global int*) &x[i] + 1);");
    assertNeedsLength(N, "local float t[50]; async_work_group_copy(t, x, n, 0);");
    assertNeedsLength(3 * 64, "((global Shape*) x)[i].sizes[i & 1] = 0;");
  }

  @Test
  void provesHelperForEveryCall() {
    assertNeedsLength(66, "float v = load(x, i) + load(x + 2, i);");
  }

  @Test
  void provesEachSubscriptOfFixedSizeArray() {
    assertEquals(0, countUnprovenSites("local float t[4][16]; t[i / 16][lid] = 0;"));
    assertEquals(1, countUnprovenSites("local float t[4][15]; t[i / 16][lid] = 0;"));
  }

  @Test
  void rejectsIndicesThatOverflowOrWrap() {
    assertEquals(1, countUnprovenSites("x[i * 40000000] = 0;"));
    assertEquals(1, countUnprovenSites("x[get_global_id(0) - 1] = 0;"));
    assertEquals(1, countUnprovenSites("if (i + 2147483640 < n) x[i - 100] = 0;"));
    assertEquals(1, countUnprovenSites("x[(char) (i + 100)] = 0;"));
    assertEquals(1, countUnprovenSites("x[mul24(i + 9000000, 1)] = 0;"));
  }

  @Test
  void wrapsSizeTypeAtTheAddressWidth() {
    String source =
        createSource("size_t j = get_global_id(0) + 4294967295u; if (j < 64) x[j] = 0;");
    TestLaunch launch = createLaunch(0);

    assertTrue(analyze(source, 64).evaluate(launch).unprovenSites().isEmpty());
    assertFalse(analyze(source, 32).evaluate(launch).unprovenSites().isEmpty());
  }

  @Test
  void leavesGotoAndAddressedVariablesUnproven() {
    assertEquals(1, countUnprovenSites("if (i > 0) goto end; x[0] = 0; end:;"));
    assertEquals(1, countUnprovenSites("int* p = &i; *p = -1; x[i] = 0;"));
  }

  @Test
  void doesNotAssumeThatLoopRanToItsEnd() {
    assertEquals(1, countUnprovenSites("int k = -5; while (k < 0) k++; x[k] = 0;"));
  }

  @Test
  void provesDivisorsNonZero() {
    assertEquals(0, countUnprovenSites("int q = i / n + (i > 0 ? n % i : 0);"));
    assertEquals(1, countUnprovenSites("int q = n / i;"));
    assertEquals(0, countUnprovenSites("int q = i / (49 - n);"));
    assertEquals(1, countUnprovenSites("int q = (int) x[0] / (49 - n);"));
  }

  @Test
  void provesOnlyLoopsThatMustEnd() {
    assertEquals(
        0,
        countUnprovenSites(
            "global int* p = (global int*) x; for (int k = p[i]; k < p[i + 1]; k++) {}"));
    assertEquals(
        0,
        countUnprovenSites(
            "global uint* p = (global uint*) x; for (uint k = p[i]; k < p[i + 1]; k++) {}"));
    assertEquals(0, countUnprovenSites("for (int k = x[0]; k < (int) x[1] + n; k++) {}"));
    assertEquals(1, countUnprovenSites("for (uchar k = 0; k < 6 * n; k++) {}"));
    assertEquals(1, countUnprovenSites("for (int k = 0; k < n; k += n - 50) {}"));
    assertEquals(1, countUnprovenSites("for (int k = 1; k != n; k += 2) {}"));
    assertEquals(1, countUnprovenSites("for (uint k = n; k >= 0; k--) {}"));
    assertEquals(1, countUnprovenSites("for (int k = 0; k < n; k *= 2) {}"));
    assertEquals(
        1, countUnprovenSites("int k = 0; while (k < n) { if (x[0] > 0) continue; k++; }"));
  }

  @Test
  void boundsANestByTheProductOfItsTripCounts() {
    String nest = "for (int a = 0; a < %s; a++) { for (int b = 0; b < 9; b++) {} %s }";
    String inner = "for (int c = 0; c < 1000000; c++) {}";
    assertEquals(0, countUnprovenSites(nest.formatted("4000", inner + inner)));
    assertEquals(1, countUnprovenSites(nest.formatted("5000", inner)));
    assertEquals(0, countUnprovenSites(nest.formatted("5000", "if (n < 0) " + inner)));
    assertEquals(1, countUnprovenSites(nest.formatted("n", nest.formatted("100", inner))));
    assertEquals(0, countUnprovenSites("for (int s = n; s > 0; s /= 2) " + inner));
    assertEquals(0, countUnprovenSites(nest.formatted("n", "for (int s = n; s > 0; s /= 2) {}")));
  }

  @Test
  void provesAccessUnderNullTest() {
    LaunchProof proof = analyze(createSource("if (x != NULL) x[i] = 0;"), 64);
    TestLaunch launch = TestLaunch.of(64);

    assertTrue(proof.evaluate(launch.withArguments(TestLaunch.NULL)).unprovenSites().isEmpty());
    assertFalse(proof.evaluate(launch.withArguments(0)).unprovenSites().isEmpty());
  }

  @Test
  void readsImageSizesAndFieldsOfArguments() {
    LaunchProof proof =
        analyze(
            """
            typedef struct { int count; int sizes[2]; } Shape;
            kernel void run(write_only image2d_t image, Shape shape, int2 origin) {
              int2 pixel = {get_global_id(0), get_global_id(1)};
              if (pixel.x < shape.sizes[1]) write_imagef(image, origin + pixel, (float4) 0);
            }
            """,
            64);
    int[] shape = {0, 0, 5};
    int[] origin = {1, 2};

    for (int[] size : List.of(new int[] {6, 10}, new int[] {5, 10}, new int[] {6, 9})) {
      ProofResult result = proof.evaluate(TestLaunch.of(8, 8).withArguments(size, shape, origin));
      assertEquals(size[0] == 6 && size[1] == 10, result.unprovenSites().isEmpty());
    }
  }

  @Test
  void expectsFaultOnlyUnderConditionsThatAreUnderstood() {
    assertTrue(evaluate("if (i < n) x[i] = 0;", N - 1).isFaultExpected());
    assertTrue(evaluate("for (int k = 0; k <= n; k++) x[k] = 0;", N).isFaultExpected());
    assertFalse(evaluate("if (x[0] > 0) x[i] = 0;", N).isFaultExpected());
    assertFalse(evaluate("x[(int) x[0]] = 0;", N).isFaultExpected());
    assertFalse(evaluate("if (i < 16) x[get_group_id(0)] = 0;", 1).isFaultExpected());
  }

  @Test
  void returnsTheSameResultWhileTheUnprovenSitesAreUnchanged() {
    LaunchProof proof = analyze(createSource("x[i] = 0;"), 64);

    assertSame(proof.evaluate(createLaunch(64)), proof.evaluate(createLaunch(65)));
  }

  @Test
  void evaluatesOnSeveralThreads() {
    LaunchProof proof = analyze(createSource("x[i] = 0;"), 64);

    assertTrue(
        IntStream.range(0, 20_000)
            .parallel()
            .allMatch(
                i -> proof.evaluate(createLaunch(63 + i % 2)).isFaultExpected() == (i % 2 == 0)));
  }

  @Test
  void stopsFollowingExponentiallyManyCalls() {
    var source = new StringBuilder("void f0(global float* x, int i) { x[i] = 0; }");
    for (int i = 1; i <= 40; i++) {
      source.append(
          "void f%d(global float* x, int i) { f%d(x, i); f%2$d(x, i + 1); }".formatted(i, i - 1));
    }
    source.append("kernel void run(global float* x) { f40(x, 0); x[0] = 0; }");
    CheckSites sites = CheckSites.find(Parser.parse(source.toString(), 64), "run");

    List<String> unproven =
        RangeProof.analyze(sites).evaluate(createLaunch(1)).unprovenSites().stream()
            .mapToObj(sites.getSites()::get)
            .map(CheckSite::function)
            .map(Object::toString)
            .toList();

    assertEquals(List.of("f0"), unproven);
  }

  @Test
  void analysesDeepNesting() {
    assertNeedsLength(1, "if (i < n) ".repeat(1000) + "x[0] = 0;");
    assertNeedsLength(64 + 2000, "x[i" + " + 1".repeat(2000) + "] = 0;");
  }

  /** Asserts that all sites are proven if and only if {@code x} has at least that length. */
  private static void assertNeedsLength(long length, String body) {
    LaunchProof proof = analyze(createSource(body), 64);
    assertTrue(proof.evaluate(createLaunch(length)).unprovenSites().isEmpty(), "Unproven: " + body);
    assertFalse(
        proof.evaluate(createLaunch(length - 1)).unprovenSites().isEmpty(), "Proven: " + body);
  }

  private static int countUnprovenSites(String body) {
    return evaluate(body, LARGE_LENGTH).unprovenSites().cardinality();
  }

  private static ProofResult evaluate(String body, long length) {
    return analyze(createSource(body), 64).evaluate(createLaunch(length));
  }

  private static String createSource(String body) {
    return PRELUDE
        + "kernel void run(global float* x, int n) {"
        + " int i = get_global_id(0), lid = get_local_id(0); "
        + body
        + " }";
  }

  private static LaunchProof analyze(String source, int addressBits) {
    return RangeProof.analyze(CheckSites.find(Parser.parse(source, addressBits), "run"));
  }

  private static TestLaunch createLaunch(long length) {
    return TestLaunch.of(64).withLocalSize(16).withArguments(Float.BYTES * length, N);
  }
}
