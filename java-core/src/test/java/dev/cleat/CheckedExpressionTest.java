package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Checks keep the meaning of C's expressions, and bounds follow a pointer wherever it goes. The
 * cases share one kernel, whose index {@code i} comes from memory so that nothing is proven.
 */
class CheckedExpressionTest extends DeviceTestBase {
  private static final int MARGIN = 1024;
  private static final int LENGTH = 8;
  private static final int VALID_INDEX = 3;

  /** Statements that are valid if i is 3, and the fault that they cause if i is 9. */
  private record Case(String code, String fault) {}

  private static final String DECLARATIONS =
      """
      typedef struct { int id; int values[4]; } row_t;
      typedef struct { int count; int data[1]; } list_t;
      typedef struct { global int* data; } view_t;
      constant int PRIMES[5] = {2, 3, 5, 7, 11};
      global int* skip(global int*, int);
      int next(int* counter) { return ++*counter; }
      int combine(int a, global int* p, int b) { return a * 100 + *p * 10 + b; }
      inline int get(const int* p, int i) { return p[i]; }
      int replace(global int* p) { *p = 50; return 2; }
      void advance(global int** p, int count) { *p += count; }
      row_t make_row(int id) { row_t row = {id, {1, 2, 3, 4}}; return row; }
      global int* skip(global int* p, int count) { if (count < 0) return 0; return p + count; }
      kernel void inner(global int* p, int i) { p[i] = 77; }
      """;

  private static final String X_FAULT = "x[9], but x has length 8";

  private static final List<Case> TRACKED_CASES =
      List.of(
          new Case("global int* p = x; while (i--) p++; r = *p++; r += p[-1];", X_FAULT),
          new Case("global int* p = x + 12; p -= 11 - i; r = *--p;", X_FAULT),
          new Case("global int* p = i > 5 ? x + i : y + i; *p = 5;", X_FAULT),
          new Case("global int *p = y, *q = x, *t; t = p, p = q, q = t; p[i] = q[0];", X_FAULT),
          new Case("r = skip(skip(x, 1), i)[-1];", X_FAULT),
          new Case("r = *skip(x, 5 - i);", "but that pointer is null or uninitialized"),
          new Case("inner(x, i);", X_FAULT),
          new Case("r = ((global uchar*)x)[4 * i];", X_FAULT),
          new Case("r = ((global int2*)x)[i].y;", "x[18], but x has length 8"),
          new Case("((global int2*)x)[i].yx = (int2)(1, 2);", "x[18], but x has length 8"),
          new Case("r = ((global list_t*)x)->data[i - 1];", X_FAULT),
          new Case("global int* p = &((global row_t*)x)->values[i - 1]; r = *p;", X_FAULT),
          new Case("((global row_t*)x)->values[i]++;", "values has length 4"),
          new Case("row_t row = ((global row_t*)x)[i / 9]; r = row.id;", "x[8], but x has"),
          new Case("r = make_row(1).values[i];", "make_row(1).values[9]"),
          new Case("int a[4][5] = {{1}}; a[1][i] = 4; r = a[1][3];", "a[1][9], but a[1] has"),
          new Case("int a[4] = {1, 2, 3, 4}; r = get(a, i);", "a[9], but a has length 4"),
          new Case("int v = 6; r = get(&v, i - 3);", "v[6], but v has length 1"),
          new Case("r = (int[]){1, 2, 3, 4}[i];", "{1, 2, 3, 4}[9]"),
          new Case("int4 v = (int4)(1, 2, 3, 4); v[i] += 5; r = v.w;", "v[9], but v has length 4"),
          new Case("constant int* p = PRIMES + 1; r = p[i];", "PRIMES[10], but PRIMES has"),
          new Case("r = \"abcd\"[i];", "\"abcd\"[9], but \"abcd\" has length 5"),
          new Case("r = as_char(((global uchar*)x)[4 * i]);", X_FAULT),
          new Case("int n = i - 1; x[next(&n)] += 2; r = n;", X_FAULT),
          new Case("int n = 0; r = combine(next(&n), x + next(&n) + i - 2, next(&n));", X_FAULT),
          new Case("x[i] *= replace(x + 3);", X_FAULT),
          new Case("r = y[0] = x[i] = 4;", X_FAULT),
          new Case("r = x[i]--; r += 10 * ++x[i];", X_FAULT),
          new Case("x[i] /= y[1]; x[i] %= y[0];", X_FAULT),
          new Case("r = (int)(10 * frexp(0.5f * i, x + i));", X_FAULT),
          new Case("r = atomic_add(x + i, 2);", X_FAULT),
          new Case("vstore_half(0.5 * i, 2 * i, (global half*)x);", X_FAULT),
          new Case("r = ({ global int* p = x + i; *p; });", X_FAULT),
          new Case("r = i; while (x[r] != 18) r++;", X_FAULT),
          new Case("r = i; again: if (x[r++] != 18) goto again;", X_FAULT),
          new Case("x[i] = 1; if (y[0] > 0) return;", X_FAULT));

  private static final String OUTSIDE_FAULT = "the address is outside all arguments and variables";

  private static final List<Case> UNTRACKED_CASES =
      List.of(
          new Case("view_t v = {x}; v.data[i] = 5;", OUTSIDE_FAULT),
          new Case("view_t v = {x + 8}; r = v.data[i - 4];", OUTSIDE_FAULT),
          new Case("global int* both[2] = {y, x}; r = both[i & 1][i];", OUTSIDE_FAULT),
          new Case("global int* p = x; advance(&p, i); *p = 5;", OUTSIDE_FAULT),
          new Case("r = *(global int*)((size_t)x + 4 * i);", OUTSIDE_FAULT),
          new Case("int a[2] = {4, 5}; int* p[1] = {a}; r = p[0][i / 9 * 9999];", OUTSIDE_FAULT),
          new Case("constant int* p[1] = {PRIMES}; r = p[0][i + i / 9 * 9999];", OUTSIDE_FAULT),
          new Case("x[i] = 1;", X_FAULT));

  @Test
  void boundsFollowAPointerThroughVariablesAndCalls() {
    assertCases(TRACKED_CASES);
  }

  @Test
  void aPointerFromMemoryOrFromAnIntegerIsLookedUpByItsAddress() {
    assertCases(UNTRACKED_CASES);
  }

  @Test
  void aPointerToLocalMemoryMayComeFromAnotherWorkItem() {
    Source source =
        Source.of(
                """
                kernel void share(global int* result) {
                  local int tile[4];
                  local int* local shared;
                  int id = get_local_id(0);
                  tile[id] = size * id + width;
                  if (id == 0) shared = tile;
                  barrier(CLK_LOCAL_MEM_FENCE);
                  result[id] = shared[3 - id];
                }
                """)
            // The support code has variables with these names, and must not expand them.
            .options("-Dsize=10", "-Dwidth=1");
    Kernel share = cl.kernel(source);
    Buffer<int[]> result = cl.buffer(Type.INT, 4);
    share.run(Range.of(4).local(4), result);
    assertThat(result.read()).containsExactly(31, 21, 11, 1);
    assertThat(share.isBoundsChecked()).as("%s", share.warnings()).isTrue();
  }

  @Test
  void floatingPointResultsKeepTheirBits() {
    Source source =
        Source.of(
            """
            float negate(global const float* p) { return -*p; }
            kernel void mix3(global const int* index, global const float* x, global float* y) {
              int i = index[get_global_id(0)];
              y[4 * i] = x[i] * x[i + 1] + x[i + 2];
              y[4 * i + 1] += x[i + 3] * x[i + 4];
              y[4 * i + 2] -= x[i + 5] * negate(x + i + 6);
              y[4 * i + 3] = x[i + 7] - x[i + 8] * x[i + 9];
            }
            """);
    int count = 256;
    Random random = new Random(1);
    float[] values = new float[4 * count];
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextFloat();
    }
    Buffer<int[]> index = cl.buffer(IntStream.range(0, count).toArray());
    Buffer<float[]> x = cl.buffer(values);
    Buffer<float[]> actual = cl.buffer(values);
    Buffer<float[]> expected = cl.buffer(values);
    cl.kernel(source).run(Range.of(count), index, x, actual);
    cl.kernel(source.withBoundsChecks(false)).run(Range.of(count), index, x, expected);
    assertThat(actual.read()).isEqualTo(expected.read());
  }

  @Test
  void aDivisionThatWouldTrapLeavesTheOtherComponentsExact() {
    Kernel divide =
        cl.kernel(
            """
            kernel void divide(global int4* a, global int4* b, global long* c) {
              a[0] /= b[0];
              a[1] = a[1] % b[0];
              c[0] /= c[1];
              c[2] = c[2] / b[0].w + (ulong)c[2] % (uint)b[0].x * 0;
            }
            """);
    int min = Integer.MIN_VALUE;
    Buffer<int[]> a = cl.buffer(new int[] {1, min, 7, -9, 1, min, 7, -9});
    Buffer<long[]> c = cl.buffer(new long[] {Long.MIN_VALUE, -1, 9});
    divide.run(Range.of(1), a, cl.buffer(new int[] {0, -1, -1, 2}), c);
    assertThat(a.read()).containsSequence(-7, -4).endsWith(0, -1);
    assertThat(c.get(2)).isEqualTo(4L);
  }

  @Test
  void aFaultingWorkItemReadsZeroAndReachesEveryBarrier() {
    Kernel sum =
        cl.kernel(
            """
            kernel void sum(global const int* index, global const int* x, global int* totals) {
              local int partial[16];
              local int copies[2][16];
              event_t events[2];
              int id = get_local_id(0), start = index[get_group_id(0) * 16];
              for (int j = 0; j < 2; j++) {
                events[j + start / 99] = async_work_group_strided_copy(copies[j], x + j, 2, 2, 0);
              }
              wait_group_events(2, events);
              partial[id] = x[index[get_global_id(0)]];
              for (int step = 8; step > 0; step /= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (id < step) partial[id] += partial[id + step];
              }
              if (id != 0) return;
              totals[get_group_id(0)] = partial[0] + 100 * copies[1][1];
            }
            """);
    int[] index = new int[64];
    index[21] = 4;
    index[22] = 5;
    index[60] = -1;
    Buffer<int[]> totals = cl.buffer(Type.INT, 4);
    Buffer<int[]> x = cl.buffer(Type.INT, 2 * MARGIN).fill(1).slice(MARGIN, MARGIN + 4);
    sum.run(Range.of(64).local(16), cl.buffer(index), x, totals);
    assertThatThrownBy(cl::finish)
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageEndingWith("work-item 21 accesses x[4], but x has length 4.");
    assertThat(totals.read()).containsExactly(116, 114, 116, 115);
  }

  private void assertCases(List<Case> cases) {
    Source source = Source.of(createSource(cases));
    Kernel checked = cl.kernel(source, "run_case");
    Kernel unchecked = cl.kernel(source.withBoundsChecks(false), "run_case");
    for (int i = 0; i < cases.size(); i++) {
      int caseIndex = i;
      String code = cases.get(i).code();
      assertThat(runCase(checked, i, VALID_INDEX))
          .as(code)
          .isEqualTo(runCase(unchecked, i, VALID_INDEX));
      assertThat(checked.isBoundsChecked()).as("%s", checked.warnings()).isTrue();
      assertThatThrownBy(() -> runCase(checked, caseIndex, LENGTH + 1), "%s", code)
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining(cases.get(i).fault());
    }
  }

  /** Returns the contents of x and then of y, whose last element is the case's result r. */
  private int[] runCase(Kernel kernel, int caseIndex, int index) {
    Buffer<int[]> x = cl.buffer(Type.INT, 2 * MARGIN).slice(0, LENGTH);
    x.write(IntStream.range(11, 11 + LENGTH).toArray());
    Buffer<int[]> y = cl.buffer(new int[] {4, 2, 1, 1, 0});
    kernel.run(Range.of(1), cl.buffer(new int[] {caseIndex, index}), x, y);
    cl.finish();
    return IntStream.concat(IntStream.of(x.read()), IntStream.of(y.read())).toArray();
  }

  private static String createSource(List<Case> cases) {
    String branches =
        IntStream.range(0, cases.size())
            .mapToObj(i -> "case " + i + ": { " + cases.get(i).code() + " } break;")
            .collect(Collectors.joining("\n"));
    return DECLARATIONS
        + """
        kernel void run_case(global const int* selector, global int* const x, global int* y) {
          int i = selector[1], r = 0;
          switch (selector[0]) {
        """
        + branches
        + "\n}\ny[4] = r;\n}";
  }
}
