package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NIO buffers, files, shared memory and mapped views. */
class HostMemoryTest extends DeviceTestBase {
  @Test
  void aByteBufferIsTransferredInItsByteOrderFromItsPosition() {
    for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
      for (ByteBuffer bytes : List.of(ByteBuffer.allocate(21), ByteBuffer.allocateDirect(21))) {
        ByteBuffer slice = bytes.position(4).slice().order(order).position(1);
        slice.putDouble(1, 1.5).putDouble(9, -2.25);
        Buffer<double[]> x = cl.buffer(Type.DOUBLE, 2).writeFrom(slice);
        assertThat(x.read()).containsExactly(1.5, -2.25);
        x.set(1, 7).readTo(slice);
        assertThat(slice.getDouble(9)).isEqualTo(7);
        assertThat(slice.position()).isEqualTo(1);
      }
    }
  }

  @Test
  void slicesOfSharedMemoryEachSeeTheHostsValues() {
    ByteBuffer host =
        ByteBuffer.allocateDirect(8192)
            .alignedSlice(64)
            .slice(4, 12)
            .order(ByteOrder.nativeOrder());
    Buffer<int[]> x = cl.shared(Type.INT, host.putInt(0, 1).putInt(4, 2).putInt(8, 3));
    cl.kernel(SLOW_SOURCE).run(Range.of(1), cl.buffer(Type.INT, 1), getSlowIterationCount());
    x.set(1, 20);
    x.slice(2, 3).copyTo(x.slice(0, 1));
    assertThat(x.copy().read()).containsExactly(3, 20, 3);
  }

  @Test
  void closingSharedMemoryWaitsForItsKernels() {
    for (int offset : new int[] {0, 4}) {
      ByteBuffer host =
          ByteBuffer.allocateDirect(3 * 4096)
              .alignedSlice(4096)
              .slice(offset, 4)
              .order(ByteOrder.nativeOrder());
      try (Buffer<int[]> x = cl.shared(Type.INT, host)) {
        cl.kernel(SLOW_SOURCE).run(Range.of(1), x, getSlowIterationCount());
      }
      assertThat(host.getInt(0)).isEqualTo(1);
    }
  }

  @Test
  void typedNioBuffersTransferTheSameValuesAsArrays() {
    float[] values = new float[3 * 100_001];
    Arrays.fill(values, 2);
    values[values.length - 1] = 0.5f;
    FloatBuffer direct =
        ByteBuffer.allocateDirect(4 * values.length).asFloatBuffer().put(values).flip();
    for (Type<float[]> type : List.of(Type.FLOAT, Type.HALF, Type.FLOAT.vector(3))) {
      Buffer<float[]> x = cl.buffer(type, values.length / type.lanes()).writeFrom(direct);
      assertThat(x.read()).isEqualTo(values);
      float[] result = new float[values.length + 1];
      x.readTo(FloatBuffer.wrap(result, 1, values.length));
      assertThat(Arrays.copyOfRange(result, 1, result.length)).isEqualTo(values);
    }
  }

  @Test
  void anNioBufferOfTheWrongTypeOrSizeOrReadOnlyIsRejected() {
    Buffer<float[]> x = cl.buffer(Type.FLOAT, 2);
    assertThatIllegalArgumentException().isThrownBy(() -> x.writeFrom(IntBuffer.allocate(2)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.readTo(FloatBuffer.allocate(2).asReadOnlyBuffer()));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> x.readTo(ByteBuffer.allocate(7)));
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> x.writeFrom(FloatBuffer.allocate(2).put(1)));
  }

  @Test
  void filesAreRawAndLittleEndian(@TempDir Path directory) throws IOException {
    int[] values = new Random(5).ints(1_000_003).toArray();
    Path file = Files.writeString(directory.resolve("x.bin"), "old");
    cl.buffer(values).save(file);
    assertThat(
            ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer())
        .isEqualTo(IntBuffer.wrap(values));
    assertThat(cl.load(Type.INT, file).read()).isEqualTo(values);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.load(Type.LONG, file))
        .withMessageContaining("not a whole number of long");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.load(Type.INT, directory.resolve("none")));
  }

  @Test
  void aFailedSaveLeavesTheExistingFileIntact(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("x.bin"), "old");
    Buffer<int[]> closed = cl.buffer(Type.INT, 4);
    closed.close();
    assertThatIllegalStateException().isThrownBy(() -> closed.save(file));
    assertThatThrownBy(() -> cl.buffer(Type.INT, 4).save(directory))
        .isInstanceOf(UncheckedIOException.class);
    assertThat(file).hasContent("old");
    assertThat(directory.toFile().list()).containsExactly("x.bin");
  }

  @Test
  void sharedMemoryStaysCoherentWithTheHostAtAnyAlignment() {
    Kernel add = cl.kernel(ADD_SOURCE);
    for (int offset : new int[] {0, 4}) {
      ByteBuffer host =
          ByteBuffer.allocateDirect(3 * 4096)
              .alignedSlice(4096)
              .slice(offset, 8)
              .order(ByteOrder.nativeOrder());
      Buffer<int[]> x = cl.shared(Type.INT, host);
      for (int iteration = 0; iteration < 3; iteration++) {
        host.putInt(4, 100 * iteration);
        add.run(Range.of(2), x, 1);
        add.run(Range.of(2), x, 1);
        System.gc();
        cl.finish();
        assertThat(host.getInt(4)).isEqualTo(100 * iteration + 2);
      }
      x.write(new int[] {5, 6});
      assertThat(host.getInt(0)).isEqualTo(5);
      assertThat(x.copy().read()).containsExactly(5, 6);
    }
  }

  @Test
  void heapMemoryAndNonNativeByteOrdersCannotBeShared() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.shared(Type.CHAR, ByteBuffer.allocate(4)))
        .withMessageContaining("allocateDirect");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cl.shared(Type.INT, ByteBuffer.allocateDirect(4)))
        .withMessageContaining("nativeOrder");
  }

  @Test
  void aMappedViewHasExclusiveAccessAndThrowsOnceClosed() {
    Kernel add = cl.kernel(ADD_SOURCE);
    for (Buffer<int[]> x : List.of(cl.buffer(Type.INT, 200_000), cl.pinned(Type.INT, 200_000))) {
      add.run(Range.of(200_000), x, 1);
      MappedView<int[]> view = x.slice(1, 200_000).map();
      assertThat(view.read(0, view.length())).containsOnly(1);
      view.set(0, 5);
      view.write(199_997, new int[] {6, 7});
      assertThat(List.of(view.get(0), view.get(1), view.get(199_998))).containsExactly(5, 1, 7);
      assertThatIndexOutOfBoundsException().isThrownBy(() -> view.get(199_999));
      assertThatIllegalStateException()
          .isThrownBy(() -> add.run(Range.of(1), x, 1))
          .withMessageContaining("mapped");
      assertThat(x.toString()).endsWith("mapped");
      view.close();
      view.close();
      assertThatIllegalStateException().isThrownBy(() -> view.get(0));
      add.run(Range.of(200_000), x, 1);
      assertThat(List.of(x.get(0), x.get(1), x.get(199_999))).containsExactly(2, 6, 8);
    }
  }

  @Test
  void closingTheBufferOrTheContextClosesTheView() {
    Buffer<int[]> x = cl.buffer(Type.INT, 4);
    MappedView<int[]> first = x.map();
    MappedView<int[]> second = cl.buffer(Type.INT, 4).map();
    assertThat(cl.buffer(Type.INT, 0).map().read(0, 0)).isEmpty();
    x.close();
    assertThatIllegalStateException().isThrownBy(() -> first.set(0, 1));
    cl.close();
    assertThatIllegalStateException().isThrownBy(() -> second.get(0));
  }

  @Test
  @Tag("huge")
  void fillsLaunchesMapsAndRectanglesWorkBeyondFourGibibytes() {
    long length = (4L << 30) + 16;
    assumeTrue(
        cl.device().maxAllocation() >= length && cl.memory().limit() > 2 * length,
        "too little memory");
    Buffer<byte[]> x = cl.buffer(Type.UCHAR, length);
    x.slice(8, length).reinterpret(Type.UINT).fill(0x01010101);
    x.set(length - 1, 7);
    cl.kernel("kernel void k(global uchar* x, ulong at) { x[at + get_global_id(0)] += 10; }")
        .run(Range.of(2), x, length - 2);
    try (MappedView<byte[]> view = x.map()) {
      assertThat(view.read(length - 3, length)).containsExactly(1, 11, 17);
      assertThat(view.read(7, 9)).containsExactly(0, 1);
      view.write((2L << 30) - 1, new byte[] {3, 4});
    }
    assertThat(x.slice((2L << 30) - 2, (2L << 30) + 2).read()).containsExactly(1, 3, 4, 1);
    Rect corner = new Rect(14, length / 16 - 2, 2, 2, 16);
    assertThat(x.write(new Rect(14, length / 16 - 2, 1, 2, 16), new byte[] {5, 6}).read(corner))
        .containsExactly(5, 1, 6, 17);
    assertThat(x.read(new Rect(0, 0, 1, 8, 1 << 29))).containsExactly(0, 1, 1, 1, 4, 1, 1, 1);
    assertThat(x.read(new Rect(14, length / 16 - 3, 2, 3, 16))).containsExactly(1, 1, 5, 1, 6, 17);
    byte[] column = x.read(new Rect(0, 0, 1, 4096, 1 << 20));
    assertThat(List.of(column[0], column[2047], column[2048], column[4095]))
        .map(Byte::intValue)
        .containsExactly(0, 1, 4, 1);
    assertThat(x.toString()).isEqualTo("uchar[4294967312] [0 0 0 0 0 0 0 0 1 1 ...]");
    assertThatIllegalStateException().isThrownBy(x::read).withMessageContaining("slices");
  }
}
