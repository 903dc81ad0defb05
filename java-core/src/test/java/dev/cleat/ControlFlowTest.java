package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Work-items that a guard excludes must not run, whatever control flow follows it. Each kernel
 * computes {@code value} from its {@code id}, and adds it to its own element.
 */
class ControlFlowTest extends DeviceTestBase {
  private record Case(String body, IntUnaryOperator expected) {}

  /** The kernels' argument {@code n}, and the sum of their argument {@code w}. */
  private static final int N = 5;

  private static final int SUM = 15;
  private static final String LOOP = "for (int j = 0; j < n; j++) value += w[j];";

  private static final List<Case> CASES =
      List.of(
          new Case("value = id;", id -> id),
          new Case(LOOP, _ -> SUM),
          new Case(
              "for (int j = 0; j < 100; j++) value += w[j % 5] + id;", id -> 20 * SUM + 100 * id),
          new Case("int j = 0; do value += w[j]; while (++j < n);", _ -> SUM),
          new Case("for (int i = 0; i < n; i++) " + LOOP + LOOP, _ -> (N + 1) * SUM),
          new Case("for (int j = 0; j < id % 7; j++) value += n;", id -> id % 7 * N),
          new Case(
              "for (int j = 0; ; j++) { if (j == n) break; if (w[j] == id % 9) continue; value++; }",
              id -> id % 9 >= 1 && id % 9 <= N ? N - 1 : N),
          new Case("if (n > 1) { " + LOOP + " } else value = -1;", _ -> SUM),
          new Case("if (id & 1) { " + LOOP + " }", id -> (id & 1) * SUM),
          new Case("if (n > 1 && id % 3 == 0) return; " + LOOP, id -> id % 3 == 0 ? -1 : SUM),
          new Case("if (n < 1 || id % 3 == 0) { " + LOOP + " }", id -> id % 3 == 0 ? SUM : 0),
          new Case(
              "switch (id % 3) { case 0: " + LOOP + " case 1: value++; break; default: return; }",
              id -> new int[] {SUM + 1, 1, -1}[id % 3]),
          new Case("int j = 0; again: value += w[j]; if (++j < n) goto again;", _ -> SUM),
          new Case("value = sum_weights(w, n);", _ -> SUM),
          new Case(
              "int products[8]; for (int j = 0; j < n; j++) products[j] = w[j] * id; value = products[id % n];",
              id -> (id % N + 1) * id));

  private static final String TEMPLATE =
      """
      kernel void accumulate(global const int* w, int n, global int* out, global int* finished_count) {
        int id = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0)
            + get_global_id(0), value = 0;
        %s
        out[id] += value + 1;
        atomic_inc(finished_count);
      }
      """;

  @Test
  void exactlyTheRequestedWorkItemsRunInAPaddedRange() {
    String helper =
        "int sum_weights(global const int* w, int n) { int value = 0; "
            + LOOP
            + " return value; }\n";
    for (int i = 0; i < CASES.size(); i++) {
      Case testCase = CASES.get(i);
      Kernel kernel = cl.kernel(helper + TEMPLATE.formatted(testCase.body));
      // The guard has one term for each dimension, so the cases alternate between two and three.
      for (Range range :
          List.of(Range.of(2003), i % 2 == 0 ? Range.of(331, 7) : Range.of(263, 3, 5))) {
        assertThat(kernel.compiled.getPlan(range).padding()).as("padding of %s", range).isNotNull();
        assertRunsExactly(kernel, range, testCase);
      }
    }
  }

  @Test
  void userWrittenGuardExcludesWorkItemsAfterABarrier() {
    for (Case testCase :
        List.of(
            new Case("if (n > 1 && id >= 2003) return; " + LOOP, id -> id < 2003 ? SUM : -1),
            new Case("if (n < 1 || id < 2003) { " + LOOP + " }", id -> id < 2003 ? SUM : 0))) {
      Kernel kernel =
          cl.kernel(TEMPLATE.formatted("barrier(CLK_GLOBAL_MEM_FENCE); " + testCase.body));
      assertRunsExactly(kernel, Range.of(2048).local(64), testCase);
    }
  }

  private void assertRunsExactly(Kernel kernel, Range range, Case testCase) {
    int count = (int) range.count();
    Buffer<int[]> out = cl.buffer(Type.INT, 4L * count);
    Buffer<int[]> counter = cl.buffer(Type.INT, 1);
    kernel.run(range, cl.buffer(new int[] {1, 2, 3, 4, 5}), N, out, counter);
    int[] expected =
        IntStream.range(0, 4 * count)
            .map(id -> id < count ? testCase.expected.applyAsInt(id) + 1 : 0)
            .toArray();
    assertThat(counter.read()[0])
        .as("work-items that finished %s over %s", testCase.body, range)
        .isEqualTo((int) IntStream.of(expected).filter(value -> value != 0).count());
    assertThat(out.read()).as("%s over %s", testCase.body, range).isEqualTo(expected);
  }
}
