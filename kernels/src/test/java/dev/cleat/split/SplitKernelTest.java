package dev.cleat.split;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Local;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Splits kernels over three contexts on the default device. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SplitKernelTest {
  record Point(int x, float out) {}

  private List<Context> contexts;
  private Context cl;

  @BeforeAll
  void openContexts() {
    contexts = List.of(Context.open(), Context.open(), Context.open());
    cl = contexts.get(0);
  }

  @AfterAll
  void closeContexts() {
    contexts.forEach(Context::close);
  }

  private SplitKernel createSplitKernel(String source) {
    return SplitKernel.of(cl.kernel(source, "k"), contexts);
  }

  private static String createSource(String body) {
    return "kernel void k(global const int* in, global int* out) { size_t i = get_global_id(0); "
        + body
        + " }";
  }

  @Test
  void booleanArraysBindToBoolAndUcharPointers() {
    boolean[] out = new boolean[3];
    createSplitKernel(
            "kernel void k(global const bool* in, global uchar* out) {"
                + " size_t i = get_global_id(0); out[i] = in[i] ? 0 : 7; }")
        .run(Range.of(3), new boolean[] {true, false, true}, out);
    assertThat(out).containsExactly(false, true, false);
  }

  @Test
  void aKernelWithPrintfCanBeSplit() {
    List<String> printed = new CopyOnWriteArrayList<>();
    contexts.forEach(context -> context.sendOutputTo(printed::add));
    int[] out = new int[3];
    createSplitKernel(createSource("out[i] = in[i]; printf(\"%d\\n\", out[i]);"))
        .run(Range.of(3), createInput(3), out);
    assertThat(out).isEqualTo(createInput(3));
    assertThat(String.join("", printed).lines()).containsExactlyInAnyOrder("5", "36", "67");
  }

  @Test
  void printfOutputIsDeliveredOnceOnTheCallingThreadEvenIfTheLaunchFails() {
    Thread caller = Thread.currentThread();
    List<String> printed = new CopyOnWriteArrayList<>();
    contexts.forEach(context ->
        context.sendOutputTo(text -> printed.add(Thread.currentThread() == caller ? text : "?")));
    createSplitKernel(createSource("printf(\"%d\", (int) i); out[i] = in[2 - i];"))
        .run(Range.of(3), createInput(3), new int[3]);
    assertThat(String.join("", printed).split("", 3)).containsExactlyInAnyOrder("0", "1", "2");
    printed.clear();
    assertRejected(
        createSource("if (i == 1) printf(\"here\"); out[0] = 1;"), "outside its own element");
    assertThat(printed).containsExactly("here");
  }

  private static int[] createInput(int count) {
    return IntStream.range(0, count).map(i -> i * 31 + 5).toArray();
  }

  /** Asserts that a split launch has the same result as an ordinary launch of the same kernel. */
  private void assertMatchesSingleDevice(String source, int length, Range... ranges) {
    Kernel kernel = cl.kernel(source, "k");
    try (SplitKernel split = SplitKernel.of(kernel, contexts)) {
      for (Range range : ranges) {
        try (Buffer<int[]> in = cl.buffer(createInput(length));
            Buffer<int[]> expected = cl.buffer(createInput(length))) {
          kernel.run(range, in, expected);
          int[] actual = createInput(length);
          split.run(range, createInput(length), actual);
          assertThat(actual).as("%s", range).isEqualTo(expected.read());
        }
      }
    }
  }

  private void assertRejected(String source, String expectedMessage) {
    int[] out = createInput(64);
    assertThatIllegalArgumentException()
        .as(source)
        .isThrownBy(() -> createSplitKernel(source).run(Range.of(64), createInput(64), out))
        .withMessageStartingWith("k cannot be split: ")
        .withMessageContaining(expectedMessage);
    assertThat(out).isEqualTo(createInput(64));
  }

  @Test
  void rangesOfAnySizeRunEachWorkItemOnce() {
    try (SplitKernel split = createSplitKernel(createSource("out[i] += 2 * in[i];"))) {
      for (int length : new int[] {0, 1, 2, 3, 100_003}) {
        int[] out = createInput(length);
        split.run(Range.of(length), createInput(length), out);
        assertThat(out).isEqualTo(Arrays.stream(createInput(length)).map(x -> 3 * x).toArray());
      }
      assertThat(split.shares()).hasSize(3).anyMatch(share -> Math.abs(share - 1 / 3.0) > 1e-9);
    }
    contexts.forEach(context -> assertThat(context.memory().live()).isEmpty());
  }

  @Test
  void idsAndSizesAreThoseOfTheFullRangeInAllDimensions() {
    assertMatchesSingleDevice(
        """
        #define END(d) (get_global_offset(d) + get_global_size(d))
        #define CURRENT out[(get_global_id(2) * END(1) + get_global_id(1)) * END(0) + get_global_id(0)]
        #define MIX(d) sum = (sum * 31 + get_group_id(d)) * 31 + get_num_groups(d); \\
                       sum = (sum * 31 + get_local_id(d)) * 31 + get_global_offset(d)
        kernel void other(global int* out) { CURRENT = 0; }
        kernel void k(global const int* in, global int* out) {
          uint sum = CURRENT;  // atomic_inc(out), *out
          MIX(0); MIX(1); MIX(2);
          CURRENT = sum;
        }\
        """,
        360,
        Range.between(8, 360).local(8),
        Range.of(10, 36).local(5, 2),
        Range.of(8, 30).offset(2, 6).local(4, 3),
        Range.of(4, 4, 9).offset(1, 2, 3).local(2, 2, 1),
        Range.of(30, 1, 1).offset(0, 3, 2).local(2, 1, 1));
  }

  @Test
  void aPaddedPartitionSeesTheGlobalSizeOfTheFullRange() {
    assertMatchesSingleDevice(
        createSource("out[i] = get_global_size(0) + i;"), 10_007, Range.of(10_007));
  }

  @Test
  void aWorkItemMayOwnSeveralElementsAndLeaveSomeUnwritten() {
    assertMatchesSingleDevice(
        "#define AND(a, b) ((a) & (b))\n"
            + createSource(
                "int t = 7, *p = &t; for (int j = 0; j < 3; j++) if ((in[3 * i + j] & 1) && out[3 * i])"
                    + " out[3 * i + j] &= (*p + 1000) & AND(out[3 * i], in[3 * i + 2]) & out[3 * i];"),
        300,
        Range.of(100));
  }

  @Test
  void inputsMayBeReadAnywhere() {
    for (String body :
        List.of(
            "out[i] = in[63 - i] + in[i];",
            "out[i] = *(in + 63 - i);",
            "out[i] = (i && &in[i]) + in[i];",
            "int at = i, n = 0; while (at != 63) at = (in[at] - 5) / 31 + 1, n++; out[i] = n;")) {
      assertMatchesSingleDevice(createSource(body), 64, Range.of(64), Range.of(64));
    }
  }

  @Test
  void aDeviceHoldsOnlyItsSliceOfAPartitionedInput() {
    int length = 1 << 20;
    int[] out = new int[length];
    try (Context firstContext = Context.open();
        Context secondContext = Context.open()) {
      SplitKernel split =
          SplitKernel.of(
              cl.kernel(createSource("out[i] = in[i];")), List.of(firstContext, secondContext));
      split.run(Range.of(length), createInput(length), new SplitKernel.Result(out));
      assertThat(out).isEqualTo(createInput(length));
      assertThat(firstContext.memory().peakBytes()).isBetween(4L * length, 5L * length);
      assertThat(secondContext.memory().peakBytes()).isBetween(4L * length, 5L * length);
    }
  }

  @Test
  void groupsKeepTheirBarriersAndLocalAtomics() {
    SplitKernel split =
        createSplitKernel(
            """
            kernel __attribute__((reqd_work_group_size(4, 1, 1)))
            void k(global int* out, local int* sum, int shift) {
              if (get_local_id(0) == 0) *sum = 0;
              barrier(CLK_LOCAL_MEM_FENCE);
              atomic_add(sum, out[get_global_id(0) + shift]);
              barrier(CLK_LOCAL_MEM_FENCE);
              out[get_global_id(0)] = *sum;
            }\
            """);
    int[] out = IntStream.range(0, 12).toArray();
    split.run(Range.of(12), out, Local.of(Type.INT, 1), 0);
    assertThat(out).containsExactly(6, 6, 6, 6, 22, 22, 22, 22, 38, 38, 38, 38);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> split.run(Range.of(12), out, Local.of(Type.INT, 1), 1_000_000))
        .withMessageContaining("outside its own element");
  }

  @Test
  void vectorsTypedefsHalvesAndRecordsAreDividedByTheirElements() {
    Point[] points = {new Point(1, 0), new Point(2, 0), new Point(3, 0)};
    float[] triples = new float[9];
    byte[] bytes = new byte[9];
    int[] pairs = new int[6];
    createSplitKernel(
            Type.struct(Point.class).declaration()
                + """
                typedef int2 pair;
                kernel void k(global Point* p, global float3* out, global uchar3* b, global pair* q,
                              global const half* h, constant float* c) {
                  size_t i = get_global_id(0);
                  p[i].out = vload_half(i, h) + c[0];
                  out[i] = (float3)(p[i].x, p[i].out, 9);
                  b[i] = (uchar3)(i, 7, 8);
                  q[i].y = i + 1;
                }\
                """)
        .run(Range.of(3), points, triples, bytes, pairs, new float[] {4, 5, 6}, new float[] {0.5f});
    assertThat(points).containsExactly(new Point(1, 4.5f), new Point(2, 5.5f), new Point(3, 6.5f));
    assertThat(triples).containsExactly(1, 4.5f, 9, 2, 5.5f, 9, 3, 6.5f, 9);
    assertThat(bytes).containsExactly(0, 7, 8, 1, 7, 8, 2, 7, 8);
    assertThat(pairs).containsExactly(0, 1, 0, 2, 0, 3);
  }

  @Test
  void accessToAnotherWorkItemsSliceIsRejectedAndChangesNothing() {
    for (String body :
        List.of(
            "out[in[i] % 64] = 1;",
            "out[i % 8 * 8 + i / 8] = in[i];",
            "out[i] = i > 0 ? out[i - 1] : 0;",
            "out[i] = 1; if (i == 63) out[-1] = 1;",
            "int n = 3; out[i] = n-->out[0];",
            "int at = i; while (out[at] != 5) at = 0;")) {
      assertRejected(createSource(body), "uses out outside its own element");
    }
    assertRejected(
        createSource("out[i == 9 ? 0 : i] = 1;"),
        "[9] uses out outside its own element at index 9");
  }

  @Test
  void uncheckableKernelsAreRejectedWithTheReason() {
    assertRejected(createSource("atomic_inc(&out[i]);"), "atomics on out");
    assertRejected(createSource("atomic_add(out + i, 1);"), "atomics on out");
    assertRejected(createSource("out[i] = get_local_id(0);"), "needs a local size");
  }

  @Test
  void outputsMayBeAccessedThroughPointersAndHelpers() {
    assertMatchesSingleDevice(
        """
        int count_items(void) { return get_global_size(0) + get_num_groups(0) * get_group_id(0); }
        global int* find_share(global int* p) { return p + 8 * get_global_id(0); }
        void add(global int* p, int n) { *p += n; }
        kernel void k(global const int* in, global int* const restrict out) {
          size_t i = get_global_id(0);
          vstore4(vload4(2 * i + 1, in), 2 * i, out);
          *(out + 8 * i + 4) = count_items();
          (&out[8 * i])[5] = 1;
          add(find_share(out) + 6, in[8 * i]);
        }
        """,
        8 * 36,
        Range.of(36).local(4));
  }

  @Test
  void pointersThatLeaveTheSliceAreRejected() {
    for (String source :
        List.of(
            "void put(global int* p) { *p = 1; }" + createSource("put(out);"),
            createSource("if (i < 63) (&out[i])[1] = 1;"),
            createSource("if (i < 63) vstore2((int2) 1, 0, out + i);"))) {
      assertRejected(source, "uses out outside its own element");
    }
  }

  @Test
  void accessOutsideAWholeInputThrows() {
    SplitKernel split = createSplitKernel(createSource("out[i] = in[i + 1];"));
    assertThatExceptionOfType(IndexOutOfBoundsException.class)
        .isThrownBy(() -> split.run(Range.of(9), createInput(9), new int[9]))
        .withMessageContaining("work-item 8 accesses in[9], but in has length 9");
  }

  @Test
  void accessesThroughMacrosAreChecked() {
    for (String source :
        List.of(
            "#define ALL out\n" + createSource("ALL[0] = 1;"),
            "#define FIRST \\ \n out[0]\n" + createSource("FIRST = 1;"),
            "#define JOIN(a, b) a##b\n" + createSource("JOIN(o, ut)[0] = 1;"))) {
      assertRejected(source, "uses out outside its own element");
    }
    Kernel first = cl.kernel(Source.of(createSource("FIRST = 1;")).options("-DFIRST=out[0]"));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> SplitKernel.of(first, contexts).run(Range.of(9), createInput(9), new int[9]))
        .withMessageContaining("uses out outside its own element");
  }

  @Test
  void helperFunctionsAreRecognizedInAnyDeclarationSyntax() {
    for (String declaration :
        List.of(
            "#define NAMED(name) name\nint NAMED(twice)(int v)",
            "int (twice)(int v)",
            "int twice(int v) __attribute((overloadable))",
            "#ifndef WIDE\nint twice(int v)\n#else\nlong wide_twice(long v)\n#endif\n")) {
      assertMatchesSingleDevice(
          declaration + "{ return 2 * v; }\n" + createSource("out[i] = twice(in[i]);"),
          64,
          Range.of(64));
    }
  }

  @Test
  void aMacroMayDefineTheKernelAndAnotherKernelMayCallIt() {
    assertMatchesSingleDevice(
        """
        #define AT(name) name##ut[get_global_id(0)]
        #define MAKE(name) kernel void name(global const int* in, global int* out){int _t, *p = &_t; *p = 3; AT(o) *= _t;}
        #if 0
        kernel void k(global const int* in, global int* out) {}
        #else
        MAKE(k)
        #endif
        kernel void caller(global int* x) { k(x, x + get_group_id(0)); }\
        """,
        64,
        Range.of(64));
  }

  @Test
  void parametersMayHaveBuiltInOrNonAsciiNames() {
    for (String declaration : List.of("length, global int* distance", "α, global int* größe")) {
      String body =
          declaration.replaceFirst(
              "(.*), global int\\* (.*)", "$2[get_global_id(0)] += $1[get_global_id(0)];");
      assertMatchesSingleDevice(
          "kernel void k(global const int* " + declaration + ") {" + body + "}", 64, Range.of(64));
    }
  }

  @Test
  void invalidArgumentsAreRejected() {
    SplitKernel split = createSplitKernel(createSource("out[i] = in[i];"));
    int[] values = createInput(10);
    try (Buffer<int[]> buffer = cl.buffer(values)) {
      List.of(
              List.of(values, new int[15], "the length of out must be a positive multiple of 10"),
              List.of(values, values, "in and out are the same array"),
              List.of(values, new float[10], "but was of type float[]"),
              List.of(buffer, values, "a buffer, which belongs to one device"),
              List.of(new SplitKernel.Result(values), new int[10], "the parameter is read-only"))
          .forEach(testCase ->
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> split.run(Range.of(10), testCase.get(0), testCase.get(1)))
                  .withMessageContaining((String) testCase.get(2)));
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> split.run(Range.of(10), values))
        .withMessageContaining("takes 2 arguments");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SplitKernel.of(cl.kernel(createSource("")), List.of(cl, cl)));
    split.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> split.run(Range.of(10), values, new int[10]));
  }
}
