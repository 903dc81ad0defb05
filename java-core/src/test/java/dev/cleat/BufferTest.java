package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.cleat.internal.copy.ParallelCopyKernels;
import dev.cleat.internal.types.HalfFloats;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.types.ScalarKind;
import dev.cleat.internal.types.Values;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BufferTest extends DeviceTestBase {
  @Test
  void kernelsTakeSlicesThatOverlapEarlierOnesAndEachOther() {
    Kernel ends =
        cl.kernel(
            "kernel void ends(global int* a, ulong m, global int* b, ulong n) {"
                + " a[0]++; a[m - 1] += 100; b[0] += 10000; b[n - 1]--; }");
    Random random = new Random(5);
    int step = (int) cl.device().alignment() / Integer.BYTES;
    for (int maxSliceSteps : new int[] {1, 3, 200}) {
      int[] expected = new int[400 * step];
      try (Buffer<int[]> x =
          maxSliceSteps == 3 ? cl.pinned(Type.INT, expected.length) : cl.buffer(expected)) {
        for (int i = 0; i < 700; i++) {
          int a = random.nextInt(200 - maxSliceSteps / 2) * step;
          int b = a + random.nextInt(maxSliceSteps / 2 + 2) * step;
          int m = 1 + random.nextInt(maxSliceSteps * step);
          int n = 1 + random.nextInt(maxSliceSteps * step);
          ends.run(Range.of(1), x.slice(a, a + m), m, x.slice(b, b + n), n);
          expected[a]++;
          expected[a + m - 1] += 100;
          expected[b] += 10_000;
          expected[b + n - 1]--;
          if (i % 100 == 99) {
            try (MappedView<int[]> view = x.map()) {
              assertThat(view.read(0, expected.length)).isEqualTo(expected);
              view.set(a, i);
              expected[a] = i;
            }
          }
        }
        assertThat(x.read()).isEqualTo(expected);
      }
      cl.memory().trim();
    }
  }

  @Test
  void placementPassesAnUnalignedSliceToAKernel() {
    Kernel mark =
        cl.kernel(
            "kernel void mark(global void* base, uint offset) {"
                + " ((global int*) ((global char*) base + offset))[get_global_id(0)] = 1; }");
    for (int from : new int[] {0, 1, 128, 1027}) {
      Buffer<int[]> x = cl.buffer(Type.INT, 2000);
      Buffer.Placement placement = x.slice(from, from + 3).placement();
      mark.run(Range.of(3), placement, placement.offset());
      assertThat(x.read())
          .isEqualTo(
              IntStream.range(0, 2000).map(i -> i >= from && i < from + 3 ? 1 : 0).toArray());
    }
  }

  @Test
  void buffersOverlapOnlyWhereTheyShareAByte() {
    Buffer<int[]> x = cl.buffer(Type.INT, 10);
    assertThat(x.slice(0, 5).overlaps(x.reinterpret(Type.CHAR).slice(19, 21))).isTrue();
    assertThat(x.slice(0, 5).overlaps(x.slice(5, 10))).isFalse();
    assertThat(x.overlaps(x.slice(3, 3))).isFalse();
    assertThat(x.overlaps(x.copy())).isFalse();
  }

  @Test
  void everyScalarAndVectorTypeHasTheDevicesLayout() {
    boolean hasFp64 = cl.device().extensions().contains("cl_khr_fp64");
    List<Type<?>> types =
        NumericCodec.ALL.stream()
            .filter(codec -> !codec.isHalf() && codec.getKind() != ScalarKind.BOOL)
            .filter(codec -> codec.getKind() != ScalarKind.DOUBLE || hasFp64)
            .<Type<?>>map(codec -> Type.named(codec.getName()))
            .toList();
    StringBuilder source = new StringBuilder("kernel void k(global uchar* bytes, int type) {\n");
    for (Type<?> type : types) {
      source.append(
          "if (type == %d) ((global %s*) bytes)[2] = ((global %2$s*) bytes)[1] + (%2$s) 100;\n"
              .formatted(types.indexOf(type), type));
    }
    Kernel kernel = cl.kernel(source + "}");
    for (Type<?> type : types) {
      int lanes = type.lanes();
      Buffer<?> buffer =
          createBuffer(type, IntStream.range(-lanes, 2 * lanes).map(Math::abs).toArray());
      kernel.run(Range.of(1), buffer.reinterpret(Type.UCHAR), types.indexOf(type));
      assertThat(Values.asCollection(buffer.slice(2, 3).read()))
          .as(type.name())
          .map(lane -> ((Number) lane).intValue())
          .isEqualTo(IntStream.range(100, 100 + lanes).boxed().toList());
    }
  }

  @Test
  void halvesRoundAsTheDeviceRoundsThem() {
    float[] values = new float[200_000];
    Random random = new Random(2);
    for (int i = 0; i < values.length; i++) {
      // Sparse significands make ties, and the exponents cover underflow and overflow.
      values[i] =
          Math.scalb((float) (random.nextInt(1 << 14) - (1 << 13)), random.nextInt(50) - 42);
    }
    Kernel convert =
        cl.kernel(
            """
            kernel void k(global float* x, global half* h) {
              size_t i = get_global_id(0);
              vstore_half_rte(x[i], i, h);
              x[i] = vload_half(i, h);
            }\
            """);
    Buffer<float[]> floats = cl.buffer(values);
    Buffer<float[]> byDevice = cl.buffer(Type.HALF, values.length);
    convert.run(Range.of(values.length), floats, byDevice);
    // The host rejects a finite float that overflows, and takes an infinite one.
    for (int i = 0; i < values.length; i++) {
      values[i] *= HalfFloats.overflows(values[i]) ? Float.POSITIVE_INFINITY : 1;
    }
    Buffer<float[]> byHost = cl.buffer(Type.HALF, values);
    assertThat(byHost.reinterpret(Type.SHORT).read())
        .isEqualTo(byDevice.reinterpret(Type.SHORT).read());
    assertThat(byHost.read()).isEqualTo(floats.read());
  }

  @Test
  void bulkAndElementwiseHalfConversionsAgree() {
    short[] bits = new short[1 << 16];
    for (int i = 0; i < bits.length; i++) {
      bits[i] = (short) i;
    }
    Buffer<float[]> halves = cl.buffer(bits).reinterpret(Type.HALF);
    float[] values = halves.read();
    assertThat(values).isEqualTo(Type.FLOAT.toArray(halves));
    assertThat(halves.write(values).read()).isEqualTo(values);
  }

  @Test
  void largeCollectionsRoundTripInOrder() {
    int[] flat = IntStream.range(0, 48 * 500).toArray();
    for (int lanes : new int[] {1, 2, 3, 4, 8, 16}) {
      Type<int[]> type = Type.INT.vector(lanes);
      List<Object> items = new ArrayList<>();
      for (int start = 0; start < flat.length; start += lanes) {
        items.add(
            lanes == 1 ? (Object) start : IntStream.range(start, start + lanes).boxed().toList());
      }
      assertThat(type.toArray(items)).isEqualTo(flat);
      assertThat(type.toArray(new ArrayDeque<>(items))).isEqualTo(flat);
      assertThat(cl.buffer(type, flat).toArray()).isEqualTo(items.toArray());
      items.set(1400, lanes == 1 ? 0.5 : Collections.nCopies(lanes, 1L << 31));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> type.toArray(items))
          .withMessageContainingAll("Item 1400 of", "cannot hold");
    }
    long[] chunks = new Random(7).longs(300_001).toArray();
    assertThat(cl.buffer(chunks).toArray()).isEqualTo(Arrays.stream(chunks).boxed().toArray());
  }

  @Test
  void reusedMemoryOfAnySizeStartsAsZeros() {
    for (int length : new int[] {100_000, 100_001, (4 << 20) + 3}) {
      byte[] expected = new byte[length];
      expected[length - 2] = 5;
      for (int round = 0; round < 3; round++) {
        try (Buffer<byte[]> x = cl.buffer(Type.CHAR, length)) {
          assertThat(x.set(length - 2, 5).read()).isEqualTo(expected);
          assertThat(x.fill(9).get(length - 1)).isEqualTo((byte) 9);
        }
      }
    }
  }

  @Test
  void widerNumbersMustFitWhetherInAnArrayOrAList() {
    double[] doubles = {0.1, Double.NEGATIVE_INFINITY, Double.NaN};
    float[] floats = {0.1f, Float.NEGATIVE_INFINITY, Float.NaN};
    assertThat(Type.FLOAT.toArray(doubles)).isEqualTo(floats);
    assertThat(Type.FLOAT.toArray(List.of(0.1, doubles[1], floats[2]))).isEqualTo(floats);
    assertThat(Type.INT.toArray(new long[] {-5, 7})).containsExactly(-5, 7);
    assertThat(Type.INT.toArray(List.of(-5L, 7, -9.0))).containsExactly(-5, 7, -9);
    for (Object large : List.of(new double[] {0, 1e39}, List.of(0, 1e39))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Type.FLOAT.toArray(large))
          .withMessageContaining("Item 1");
    }
    for (Object invalidValues :
        List.of(
            new long[] {0, 1L << 31}, List.of(0, 1L << 31), List.of(0, 0x1p31), List.of(0, 0.5))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Type.INT.toArray(invalidValues))
          .withMessageContaining("Item 1");
    }
  }

  @Test
  void parallelCopyAndFillAcceptAnySlice() {
    byte[] values = new byte[5000];
    new Random(4).nextBytes(values);
    Buffer<byte[]> source = cl.buffer(values);
    for (int length : new int[] {4, 128, 4100}) {
      Buffer<byte[]> target = cl.buffer(Type.CHAR, values.length);
      byte[] expected = new byte[values.length];
      ParallelCopyKernels.copy(
          source.storage.slice(3, 3 + length), target.storage.slice(5, 5 + length));
      System.arraycopy(values, 3, expected, 5, length);
      assertThat(target.read()).isEqualTo(expected);
      ParallelCopyKernels.fill(target.storage.slice(7, 7 + length), new byte[] {1, 2, 3, 4});
      for (int i = 0; i < length; i++) {
        expected[7 + i] = (byte) (1 + i % 4);
      }
      assertThat(target.read()).isEqualTo(expected);
    }
  }

  @Test
  void transfersOfAnySizeAndOffsetKeepEveryElement() {
    Random random = new Random(3);
    int[] expected = random.ints(20_000_003).toArray();
    Buffer<int[]> buffer = cl.buffer(expected);
    for (int length : new int[] {0, 1, 65_535, 65_536, 65_537, 1_000_003, 9_999_991}) {
      int[] part = random.ints(length).toArray();
      int start = random.nextInt(expected.length - length - 1);
      buffer.write(start, part);
      System.arraycopy(part, 0, expected, start, length);
      Arrays.fill(part, 0);
      assertThat(
              Arrays.mismatch(
                  buffer.slice(start, start + length + 1).read(),
                  Arrays.copyOfRange(expected, start, start + length + 1)))
          .isEqualTo(-1);
    }
    assertThat(Arrays.mismatch(buffer.read(), expected)).isEqualTo(-1);
  }

  @Test
  void newBufferFromThePoolIsZeroed() {
    for (int length : new int[] {1, 1001, 1 << 20}) {
      cl.buffer(Type.CHAR, length).fill(7).close();
      try (Buffer<byte[]> partlyWritten = cl.buffer(Type.CHAR, length).set(0, 0)) {
        assertThat(Arrays.mismatch(partlyWritten.read(), new byte[length])).isEqualTo(-1);
        partlyWritten.fill(7);
      }
      try (Buffer<byte[]> copied = cl.buffer(Type.CHAR, length)) {
        assertThat(Arrays.mismatch(copied.copy().read(), new byte[length])).isEqualTo(-1);
      }
    }
  }

  @Test
  void wrongLengthOrIndexIsRejected() {
    Buffer<int[]> x = cl.buffer(new int[] {1, 2, 3});
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.readInto(new int[2]));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.write(new int[2]));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.write(2, new int[2]));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.write(Long.MAX_VALUE, new int[2]));
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> x.get(3))
        .withMessage("Index 3 is out of bounds for int[3].");
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.slice(-1, 1));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.copyTo(cl.buffer(Type.INT, 2)));
    assertThatIllegalArgumentException().isThrownBy(() -> x.reinterpret(Type.LONG));
    assertThatIllegalArgumentException().isThrownBy(() -> cl.buffer(Type.INT, -1));
    assertThatIllegalArgumentException().isThrownBy(() -> cl.buffer(Type.INT, Long.MAX_VALUE));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.buffer(Type.INT.vector(2), new int[3]));
    assertThatIllegalArgumentException().isThrownBy(() -> x.fill(0.5));
    assertThat(x.read()).containsExactly(1, 2, 3);
  }

  @Test
  void aSliceSharesMemoryAndAKernelTakesItAtAnyOffset() {
    long step = cl.device().alignment() / Integer.BYTES;
    Buffer<int[]> x = cl.buffer(Type.INT, 200 * step);
    Kernel add = cl.kernel(ADD_SOURCE);
    for (int i = 0; i < 200; i++) {
      add.run(Range.of(1), x.slice(i * step, x.length()).slice(0, 1), i);
    }
    int[] values = x.read();
    for (int i = 0; i < values.length; i++) {
      assertThat(values[i]).isEqualTo(i % step == 0 ? i / step : 0);
    }
    add.run(Range.of(1), x.slice(1, 2), 7);
    assertThat(x.slice(0, 3).read()).containsExactly(0, 7, 0);
  }

  @Test
  void overlappingCopiesMoveAsArraycopyDoes() {
    int[] expected = IntStream.range(0, 1000).toArray();
    Buffer<int[]> x = cl.buffer(expected);
    for (int[] move :
        new int[][] {{0, 1, 900}, {7, 2, 900}, {0, 500, 500}, {5, 5, 10}, {0, 0, 0}}) {
      x.slice(move[0], move[0] + move[2]).copyTo(x.slice(move[1], move[1] + move[2]));
      System.arraycopy(expected, move[0], expected, move[1], move[2]);
      assertThat(x.read()).isEqualTo(expected);
    }
  }

  @Test
  void fillsWorkForAnyPatternAndOffset() {
    Buffer<byte[]> bytes = cl.buffer(Type.CHAR, 10);
    bytes.slice(1, 9).reinterpret(Type.INT).fill(0x01020304);
    assertThat(bytes.read()).containsExactly(0, 4, 3, 2, 1, 4, 3, 2, 1, 0);
    assertThat(cl.buffer(Type.FLOAT.vector(3), 2).fill(List.of(1, 2, 3)).read())
        .containsExactly(1, 2, 3, 1, 2, 3);
    assertThat(cl.buffer(Type.INT, 0).fill(1).read()).isEmpty();
  }

  @Test
  void rectanglesAreReadAndWrittenInPlace() {
    Buffer<int[]> x = cl.buffer(IntStream.range(-1, 12).toArray()).slice(1, 13);
    Rect rect = new Rect(2, 1, 2, 2, 4);
    assertThat(x.read(rect)).containsExactly(6, 7, 10, 11);
    x.write(rect, new int[] {-1, -2, -3, -4});
    assertThat(x.read()).containsExactly(0, 1, 2, 3, 4, 5, -1, -2, 8, 9, -3, -4);
    Buffer<int[]> exact = cl.buffer(IntStream.range(0, 1024).toArray());
    assertThat(
            exact
                .write(new Rect(255, 0, 1, 4, 256), new int[] {1, 2, 3, 4})
                .read(new Rect(254, 1, 2, 3, 256)))
        .containsExactly(510, 2, 766, 3, 1022, 4);
    assertThat(x.read(new Rect(0, 0, 0, 3, 4))).isEmpty();
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.read(new Rect(0, 2, 1, 2, 4)));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.write(rect, new int[3]));
    assertThatIllegalArgumentException().isThrownBy(() -> new Rect(3, 0, 2, 1, 4));
  }

  @Test
  void printingShowsTypeLengthAndFirstValues() {
    assertThat(cl.buffer(new float[] {1, 2.5f}).toString()).isEqualTo("float[2] [1.0 2.5]");
    assertThat(cl.buffer(Type.UCHAR, 11).fill(255).toString()).endsWith("255 255 ...]");
    assertThat(cl.buffer(Type.ULONG, new long[] {-1}).toString())
        .isEqualTo("ulong[1] [18446744073709551615]");
  }

  @Test
  void iterationSpansSeveralDownloadChunks() {
    int[] values = new Random(4).ints(700_001).toArray();
    List<Object> elements = new ArrayList<>(cl.buffer(values));
    assertThat(elements.equals(Arrays.stream(values).boxed().toList())).isTrue();
  }

  @Test
  void closingABufferClosesItsSlicesButClosingASliceKeepsTheBuffer() {
    Buffer<int[]> x = cl.buffer(new int[] {1, 2});
    Buffer<int[]> kept = x.slice(0, 1);
    x.slice(1, 2).close();
    assertThat(x.read()).containsExactly(1, 2);
    x.close();
    x.close();
    assertThatIllegalStateException().isThrownBy(kept::read).withMessage("int[1] is closed.");
    assertThatIllegalStateException().isThrownBy(() -> x.fill(0));
    assertThat(x.toString()).isEqualTo("int[2] closed");
  }

  private <A> Buffer<A> createBuffer(Type<A> type, int[] values) {
    return cl.buffer(type, type.toArray(Arrays.stream(values).boxed().toList()));
  }
}
