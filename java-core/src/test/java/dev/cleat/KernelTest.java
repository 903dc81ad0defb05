package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.cleat.internal.build.ParameterTypes;
import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KernelTest extends DeviceTestBase {
  private static final Range ONE_ITEM = Range.of(1);

  @Test
  void valueLoadedFromLocalMemoryIsUnchangedAfterBarrier() {
    Kernel rotate =
        cl.kernel(
            """
            kernel void rotate_left(global int* x) {
              local int shared[4];
              size_t i = get_local_id(0);
              shared[i] = x[i];
              barrier(CLK_LOCAL_MEM_FENCE);
              int next = shared[(i + 1) & 3];
              barrier(CLK_LOCAL_MEM_FENCE);
              shared[i] = next;
              barrier(CLK_LOCAL_MEM_FENCE);
              x[i] = 10 * next + shared[3 - i];
            }\
            """);
    Buffer<int[]> x = cl.buffer(new int[] {1, 2, 3, 4});
    rotate.run(Range.of(4).local(4), x);
    assertThat(x.read()).containsExactly(21, 34, 43, 12);
  }

  @Test
  void saxpyRunsOverWholeAndOffsetRanges() {
    Kernel saxpy = cl.kernel(SAXPY_SOURCE);
    Buffer<float[]> x = cl.buffer(new float[] {1, 2, 3});
    Buffer<float[]> y = cl.buffer(new float[] {10, 20, 30});
    saxpy.run(Range.of(3), 2f, x, y);
    saxpy.run(Range.between(1, 3), 2f, x, y);
    assertThat(y.read()).containsExactly(12, 28, 42);
  }

  @Test
  void typeCheckResolvesRedefinedTypeNames() {
    Kernel kernel =
        cl.kernel("#define float int\ntypedef float real;\nkernel void k(global real* x) {}");
    kernel.run(ONE_ITEM, cl.buffer(Type.INT, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(ONE_ITEM, cl.buffer(Type.FLOAT, 1)));
  }

  @Test
  void pointersToArraysAndBoolsTakePlainBuffers() {
    Buffer<float[]> rows = cl.buffer(Type.FLOAT, 4);
    cl.kernel("kernel void k(global float (*m)[2], global bool* b) { m[1][0] = b[0]; }")
        .run(ONE_ITEM, rows, cl.buffer(new byte[] {1}));
    assertThat(rows.read()).containsExactly(0, 0, 1, 0);
    assertThat(
            ParameterTypes.getElementTypeName(
                new ParameterInfo("global", "atomic_uint*", "a", false)))
        .isEqualTo("uint");
  }

  @Test
  void numbersThatFitAreConverted() {
    Kernel kernel =
        cl.kernel(
            """
            kernel void k(global long* out, global float* real, char a, uchar b, short c, ushort d,
                          int e, uint f, long g, ulong h, float i, float j) {
              out[0] = a; out[1] = b; out[2] = c; out[3] = d;
              out[4] = e; out[5] = f; out[6] = g; out[7] = h;
              real[0] = i; real[1] = j;
            }\
            """);
    Buffer<long[]> out = cl.buffer(Type.LONG, 8);
    Buffer<float[]> real = cl.buffer(Type.FLOAT, 2);
    BigInteger maxValue = new BigInteger("18446744073709551615");
    kernel.run(
        ONE_ITEM,
        out,
        real,
        -128L,
        255,
        new BigDecimal("-3.00"),
        65535,
        2.0,
        3000000000L,
        (byte) -1,
        maxValue,
        2,
        0.1);
    assertThat(out.read()).containsExactly(-128, 255, -3, 65535, 2, 3000000000L, -1, -1);
    assertThat(real.read()).containsExactly(2f, 0.1f);
  }

  @Test
  void numbersThatDoNotFitAreRejected() {
    Kernel kernel = cl.kernel("kernel void k(int n, uint u, float f) {}");
    for (Object invalidValue :
        new Object[] {
          2.5, 3000000000L, Double.NaN, "2", null, true, new BigDecimal("1e999999999")
        }) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> kernel.run(ONE_ITEM, invalidValue, 1, 1))
          .withMessageStartingWith("k: argument 1 (int n) ");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(ONE_ITEM, 1, -1, 1))
        .withMessageContainingAll("(uint u) cannot hold -1", "0 to 4294967295");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(ONE_ITEM, 1, 1, 1e300))
        .withMessageContaining("too large for float");
    kernel.run(ONE_ITEM, 1, new int[] {-1}, Double.POSITIVE_INFINITY);
  }

  @Test
  void aPointerTakesOnlyABufferOfItsType() {
    Kernel saxpy = cl.kernel(SAXPY_SOURCE);
    Buffer<float[]> y = cl.buffer(Type.FLOAT, 4);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> saxpy.run(ONE_ITEM, 1, cl.buffer(Type.INT, 1024), y))
        .withMessage(
            """
            saxpy: argument 2 (global const float* x) needs a float buffer, but got int[1024].
            Convert it, or reinterpret its bits explicitly.\
            """);
    for (Object invalidValue :
        new Object[] {0L, new float[4], List.of(1f), Local.of(Type.FLOAT, 1)}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> saxpy.run(ONE_ITEM, 1, invalidValue, y))
          .withMessageContaining("argument 2 (global const float* x) needs a float buffer");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> saxpy.run(ONE_ITEM, y, y, y))
        .withMessageContaining("(float a) needs a number, but got float[4]");
  }

  @Test
  void signedBufferBindsToUnsignedPointerAndScalarBufferToVectorPointer() {
    Kernel kernel =
        cl.kernel(
            """
            kernel void k(global uint4* v, global char* c, global const void* any) {
              v[0] = v[0].wzyx + c[0];
            }\
            """);
    Buffer<int[]> v = cl.buffer(new int[] {1, 2, 3, 4});
    kernel.run(ONE_ITEM, v, cl.buffer(Type.UCHAR, new byte[] {10}), v);
    assertThat(v.read()).containsExactly(14, 13, 12, 11);
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            kernel.run(ONE_ITEM, cl.buffer(Type.UINT.vector(2), 2), cl.buffer(Type.CHAR, 1), v));
  }

  @Test
  void threeLaneVectorsKeepTheirPaddedLayout() {
    Kernel kernel =
        cl.kernel(
            "kernel void k(global uchar3* v, uchar3 increment) { v[get_global_id(0)] += increment; }");
    Buffer<byte[]> v = cl.buffer(Type.UCHAR.vector(3), new byte[] {1, 2, 3, 4, 5, 6});
    kernel.run(Range.of(2), v, List.of(10, 20, 30));
    assertThat(v.read()).containsExactly(11, 22, 33, 14, 25, 36);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(ONE_ITEM, cl.buffer(Type.UCHAR, 6), new byte[3]))
        .withMessageContaining("A three-lane vector is padded to four lanes");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(ONE_ITEM, v, new byte[4]))
        .withMessageContaining("needs 3 numbers");
  }

  @Test
  void theWidestVectorPassesByValue() {
    Kernel kernel =
        cl.kernel("kernel void k(global long16* out, char c, long16 v) { out[0] = v + c; }");
    Buffer<long[]> out = cl.buffer(Type.LONG, 16);
    for (int round = 0; round < 2; round++) {
      int start = round;
      kernel.run(ONE_ITEM, out, 1, IntStream.range(start, 16 + start).toArray());
      assertThat(out.read())
          .isEqualTo(IntStream.range(start + 1, start + 17).asLongStream().toArray());
    }
  }

  @Test
  void typedefsAreResolvedThroughMacrosAndConditionals() {
    String text =
        """
        #if WIDE
        typedef ulong base;
        #else
        typedef unsigned short base;
        #endif
        typedef base word;
        typedef float2 pair;
        typedef enum { OFF, ON } mode;
        kernel void k(global word* out, word w, const pair p, mode m) { out[0] = w + (word) p.y + m; }\
        """;
    Kernel wide = cl.kernel(Source.of(text).define("WIDE", true));
    Kernel narrow = cl.kernel(Source.of(text).define("WIDE", false));
    Buffer<long[]> longs = cl.buffer(Type.LONG, 1);
    wide.run(ONE_ITEM, longs, 1L << 40, new float[] {0, 2}, 1);
    assertThat(longs.read()).containsExactly((1L << 40) + 3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> narrow.run(ONE_ITEM, longs, 1, new float[2], 0))
        .withMessageContaining("needs a ushort buffer, but got long[1]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> narrow.run(ONE_ITEM, cl.buffer(Type.USHORT, 1), 65536, new float[2], 0))
        .withMessageContaining("cannot hold 65536");
  }

  @Test
  void aKernelMayHaveNoParameters() {
    Program program =
        cl.program("int one() { return 1; } kernel void a() { one(); } kernel void b( void ) {}");
    program.kernel("a").run(ONE_ITEM);
    program.kernel("b").run(Range.of(10_007));
    cl.finish();
    assertThat(program.kernel("b").signature()).isEqualTo("b()");
  }

  @Test
  void wrongArgumentCountErrorShowsTheSignature() {
    Kernel saxpy = cl.kernel(SAXPY_SOURCE);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> saxpy.run(ONE_ITEM, 1))
        .withMessage(
            "saxpy(float a, global const float* x, global float* y) takes 3 arguments after the range, but got 1.");
  }

  @Test
  void localMemoryArgumentIsCheckedForTypeAndSize() {
    Kernel reverse =
        cl.kernel(
            """
            kernel void reverse(global int* x, local int* scratch) {
              size_t i = get_local_id(0);
              scratch[i] = x[get_global_id(0)];
              barrier(CLK_LOCAL_MEM_FENCE);
              x[get_global_id(0)] = scratch[get_local_size(0) - 1 - i];
            }\
            """);
    Buffer<int[]> x = cl.buffer(new int[] {1, 2, 3, 4, 5, 6});
    Range range = Range.of(6).local(3);
    reverse.run(range, x, Local.of(Type.INT, 3));
    assertThat(x.read()).containsExactly(3, 2, 1, 6, 5, 4);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> reverse.run(range, x, Local.of(Type.INT, 16 << 20)))
        .withMessageContaining("bytes of local memory, but a work-group on this device has");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> reverse.run(range, x, 12))
        .withMessageContaining("needs local memory");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> reverse.run(range, x, Local.of(Type.FLOAT, 3)));
  }

  @Test
  void constantBufferAboveTheDeviceLimitIsRejected() {
    Kernel kernel = cl.kernel("kernel void k(constant int* c, global int* x) { x[0] = c[1]; }");
    long maxValue = cl.device().nativeDevice.constantMemoryBytes / Integer.BYTES;
    Buffer<int[]> table = cl.buffer(Type.INT, maxValue + 1).set(1, 7);
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kernel.run(ONE_ITEM, table, x))
        .withMessageContaining("constant memory");
    kernel.run(ONE_ITEM, table.slice(0, 2), x);
    assertThat(x.read()).containsExactly(7);
  }

  @Test
  void bufferOfAnotherContextIsRejected() {
    try (Context other = Context.open()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> cl.kernel(ADD_SOURCE).run(ONE_ITEM, other.buffer(Type.INT, 1), 1))
          .withMessageContaining("another context");
    }
  }

  @Test
  void previouslyBoundBufferIsRejectedAfterCloseAndNewBufferIsBound() {
    Kernel add = cl.kernel(ADD_SOURCE);
    Buffer<int[]> first = cl.buffer(Type.INT, 1);
    add.run(ONE_ITEM, first, 1);
    first.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> add.run(ONE_ITEM, first, 1))
        .withMessage("add: argument 1 (global int* x) is closed: int[1].");
    cl.memory().trim();
    Buffer<int[]> second = cl.buffer(Type.INT, 1);
    add.run(ONE_ITEM, second, 1);
    assertThat(second.read()).containsExactly(1);
  }

  @Test
  void threadsShareAKernel() {
    Kernel add = cl.kernel(ADD_SOURCE);
    List<Integer> totals =
        ConcurrentTasks.runOnThreads(
            8,
            thread -> {
              Buffer<int[]> x = cl.buffer(Type.INT, 1);
              for (int i = 0; i < 1000; i++) {
                add.run(ONE_ITEM, x, thread);
              }
              return x.read()[0];
            });
    assertThat(totals).containsExactly(0, 1000, 2000, 3000, 4000, 5000, 6000, 7000);
  }

  @Test
  void infoReportsParametersAndResourceUse() {
    Kernel kernel =
        cl.kernel(
            """
            kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k(global int* x) {
              local int scratch[100];
              scratch[x[get_local_id(0)]] = 1;
              barrier(CLK_LOCAL_MEM_FENCE);
              x[0] = scratch[x[1]];
            }\
            """);
    assertThat(kernel.info())
        .containsEntry("parameters", List.of("global int* x"))
        .containsEntry("required-group-shape", List.of(4L, 2L, 1L))
        .containsKey("private-memory");
    assertThat(kernel.localMemory())
        .isBetween(cl.device().nativeDevice.quirks.isPocl(5, 6) ? 0 : 400L, 1024L);
  }
}
