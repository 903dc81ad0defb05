package dev.cleat;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.internal.memory.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Memory segments, and the arenas that free them. */
class MemorySegmentTest extends DeviceTestBase {
  private static final List<Supplier<Arena>> ARENA_FACTORIES =
      List.of(Arena::ofConfined, Arena::ofShared);

  /** Large enough that several threads copy it. */
  private final int[] values = new Random(25).ints(3_000_001).toArray();

  @Test
  void confinedSharedAndHeapSegmentsTransferAllElements() {
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      long bytes = 4L * values.length;
      for (MemorySegment host :
          List.of(
              confined.allocate(bytes + 1).asSlice(1),
              shared.allocate(bytes),
              MemorySegment.ofArray(new int[values.length]))) {
        cl.buffer(values).readTo(host);
        assertThat(host.mismatch(MemorySegment.ofArray(values))).isEqualTo(-1);
        assertThat(cl.buffer(Type.INT, values.length).writeFrom(host.asReadOnly()).read())
            .isEqualTo(values);
      }
    }
  }

  @Test
  void anNioBufferOfAConfinedArenaTransfersInEitherByteOrder() {
    try (Arena arena = Arena.ofConfined()) {
      for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
        IntBuffer host =
            arena.allocate(4L * values.length).asByteBuffer().order(order).asIntBuffer();
        cl.buffer(values).readTo(host);
        assertThat(host).isEqualTo(IntBuffer.wrap(values));
        assertThat(cl.buffer(Type.INT, values.length).writeFrom(host).read()).isEqualTo(values);
      }
    }
  }

  @Test
  void aSegmentHasTheDevicesLayout() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment padded = arena.allocateFrom(JAVA_FLOAT, 1, 2, 3, 0, 4, 5, 6, 0);
      assertThat(cl.buffer(Type.FLOAT.vector(3), 2).writeFrom(padded).read())
          .containsExactly(1, 2, 3, 4, 5, 6);
      MemorySegment oversized = arena.allocateFrom(JAVA_SHORT, (short) 0, (short) 7);
      cl.buffer(Type.HALF, new float[] {1}).readTo(oversized);
      assertThat(oversized.toArray(JAVA_SHORT)).containsExactly(0x3C00, 7);
    }
  }

  @Test
  void anInvalidSegmentIsRejectedAndLeavesTheBufferUnchanged() {
    Buffer<int[]> x = cl.buffer(new int[] {1, 2});
    MemorySegment closed;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment host = arena.allocate(12);
      closed = host.asSlice(4);
      assertThatIndexOutOfBoundsException()
          .isThrownBy(() -> x.writeFrom(host))
          .withMessageContaining("int[2] needs 8 bytes");
      assertThatIndexOutOfBoundsException().isThrownBy(() -> x.readTo(host.asSlice(5)));
      assertThatIllegalArgumentException().isThrownBy(() -> x.readTo(host.asReadOnly()));
      assertThatIllegalArgumentException().isThrownBy(() -> cl.shared(Type.LONG, host));
      assertThatIllegalArgumentException().isThrownBy(() -> cl.shared(Type.INT, host.asReadOnly()));
      Buffer<int[]> shared = cl.shared(Type.INT, host);
      for (Runnable operation : List.<Runnable>of(() -> x.writeFrom(closed), shared::read)) {
        assertThatThrownBy(() -> CompletableFuture.runAsync(operation).join())
            .cause()
            .isInstanceOf(IllegalStateException.class)
            .hasMessageContaining("confined to another thread");
      }
    }
    assertThatIllegalStateException().isThrownBy(() -> x.writeFrom(closed));
    assertThatIllegalStateException().isThrownBy(() -> x.readTo(closed));
    assertThatIllegalStateException().isThrownBy(() -> cl.shared(Type.INT, closed));
    assertThat(x.read()).containsExactly(1, 2);
  }

  @Test
  void noKernelOutlivesTheArenaOfItsMemory() {
    for (Supplier<Arena> openArena : ARENA_FACTORIES) {
      for (int offset : new int[] {0, 4}) {
        try (Arena arena = openArena.get()) {
          MemorySegment host = arena.allocate(16, 4096);
          MemorySegment element = host.asSlice(offset, 4);
          Kernel slow = cl.kernel(SLOW_SOURCE);
          slow.run(Range.of(1), cl.shared(Type.INT, element), getSlowIterationCount());
          assertThat(element.get(JAVA_INT, 0)).isEqualTo(1);
          Buffer<int[]> viaNio =
              cl.shared(
                  Type.INT, element.fill((byte) 0).asByteBuffer().order(ByteOrder.nativeOrder()));
          slow.run(Range.of(1), viaNio, getSlowIterationCount());
          assertThat(element.get(JAVA_INT, 0)).isEqualTo(1);
        }
      }
    }
  }

  @Test
  void noUploadOutlivesTheArenaWhenTheDriverRejectsItsLaunch() {
    try (Arena arena = Arena.ofConfined()) {
      // Memory that is not aligned is copied before each launch.
      Buffer<int[]> x = cl.shared(Type.INT, arena.allocate(128 << 20, 4096).asSlice(4));
      Span.Access[] accesses = {x.span().toAccess(Span.AccessMode.READ_WRITE)};
      assertThatIllegalArgumentException()
          .isThrownBy(() ->
              cl.engine.scheduler.enqueueKernel(
                  "k",
                  _ -> {
                    throw new IllegalArgumentException("rejected");
                  },
                  accesses));
    }
    assertThat(cl.buffer(new int[] {1}).copy().read()).containsExactly(1);
  }

  @Test
  void noReadOutlivesTheArenaAndEveryLaterUseThrows() {
    for (Supplier<Arena> openArena : ARENA_FACTORIES) {
      Buffer<int[]> x;
      MappedView<int[]> view;
      CompletableFuture<int[]> read;
      try (Arena arena = openArena.get()) {
        // A background read of this size would still be running when the arena closes.
        MemorySegment host = arena.allocate(68 << 20, 4096);
        host.set(JAVA_INT, host.byteSize() - 4, 5);
        x = cl.shared(Type.INT, host);
        view = cl.shared(Type.INT, arena.allocate(1 << 20)).map();
        read = x.readAsync();
      }
      assertThat(read.join()).endsWith(0, 5);
      for (Runnable operation :
          List.<Runnable>of(
              () -> x.get(1 << 20),
              () -> x.fill(1),
              () -> cl.kernel(ADD_SOURCE).run(Range.of(1), x, 1),
              () -> view.get(1),
              () -> view.set(1, 1))) {
        assertThatIllegalStateException().isThrownBy(operation::run).withMessageContaining("arena");
      }
      assertThat(x.toString()).contains("arena", "closed");
      view.close();
      x.close();
    }
  }

  @Test
  @Tag("huge")
  void aSegmentMayBeLongerThanAnyArray() {
    long bytes = (1L << 31) + 4096;
    assumeTrue(cl.device().maxAllocation() >= 2 * bytes, "too little memory");
    try (Arena arena = Arena.ofConfined();
        Buffer<byte[]> x = cl.uninitialized(Type.CHAR, bytes)) {
      MemorySegment host = arena.allocate(bytes, 4096);
      host.set(JAVA_BYTE, bytes - 1, (byte) 7);
      assertThat(x.writeFrom(host).get(bytes - 1)).isEqualTo((byte) 7);
      x.set(bytes - 2, 8).readTo(host);
      assertThat(cl.shared(Type.CHAR, host).slice(bytes - 3, bytes).read())
          .containsExactly(0, 8, 7);
    }
  }
}
