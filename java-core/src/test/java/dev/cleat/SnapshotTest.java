package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class SnapshotTest extends DeviceTestBase {
  private static final int[] VALUES = {1, 2, 3, 4};

  @Test
  void keepsItsValueAfterEachKindOfWrite() {
    Kernel add = cl.kernel(ADD_SOURCE);
    CommandQueue otherQueue = cl.newQueue();
    List<Consumer<Buffer<int[]>>> writers =
        List.of(
            x -> x.write(new int[] {1, 2, 9, 4}),
            x -> x.writeFrom(IntBuffer.wrap(new int[] {1, 2, 9, 4})),
            x -> x.set(2, 9),
            x -> x.slice(2, 3).fill(9),
            x -> x.reinterpret(Type.UINT).write(2, new int[] {9}),
            x -> cl.buffer(new int[] {9}).copyTo(x.slice(2, 3)),
            x -> add.run(Range.of(1), x.slice(2, 3), 6),
            x -> otherQueue.submit(() -> add.run(Range.of(1), x.slice(2, 3), 6)),
            x -> {
              try (MappedView<int[]> view = x.map()) {
                view.set(2, 9);
              }
            });
    for (Consumer<Buffer<int[]>> writer : writers) {
      Buffer<int[]> x = cl.buffer(VALUES);
      Buffer<int[]> snapshot = x.snapshot();
      Buffer<int[]> sliceSnapshot = x.slice(1, 4).snapshot();
      writer.accept(x);
      assertThat(x.read()).containsExactly(1, 2, 9, 4);
      assertThat(snapshot.read()).isEqualTo(VALUES);
      assertThat(sliceSnapshot.read()).containsExactly(2, 3, 4);
    }
  }

  @Test
  void keepsItsValueAfterALargeFill() {
    Buffer<int[]> x = cl.buffer(Type.INT, 2 << 20);
    Buffer<int[]> snapshot = x.snapshot();
    x.fill(7);
    assertThat(x.get(12_345)).isEqualTo(7);
    assertThat(snapshot.get(12_345)).isEqualTo(0);
  }

  @Test
  void sharesMemoryUntilAWriteAndReleasesItWithTheLastOwner() {
    Buffer<int[]> x = cl.buffer(VALUES);
    Buffer<int[]> snapshot = x.snapshot();
    Buffer<int[]> copy = snapshot.copy();
    assertThat(cl.memory().liveBytes()).isEqualTo(x.bytes());
    copy.set(0, 5);
    assertThat(cl.memory().liveBytes()).isEqualTo(2 * x.bytes());
    assertThat(copy.read()).containsExactly(5, 2, 3, 4);
    copy.close();
    x.close();
    cl.buffer(new int[VALUES.length]).close();
    assertThat(snapshot.read()).isEqualTo(VALUES);
    snapshot.close();
    assertThat(cl.memory().live()).isEmpty();
  }

  @Test
  void writeCopiesNothingOnceTheSnapshotIsClosed() {
    Buffer<int[]> x = cl.buffer(VALUES);
    x.slice(1, 4).snapshot().close();
    assertThat(cl.trace(() -> x.set(0, 5))).extracting(Step::kind).doesNotContain(Step.Kind.COPY);
  }

  @Test
  void smallSliceDoesNotRetainItsBuffer() {
    Buffer<int[]> x = cl.buffer(Type.INT, 1000).fill(3);
    Buffer<int[]> snapshot = x.slice(10, 12).snapshot();
    x.close();
    assertThat(cl.memory().liveBytes()).isEqualTo(snapshot.bytes());
    assertThat(snapshot.read()).containsExactly(3, 3);
  }

  @Test
  void copiesMemoryThatTheHostCanWriteDirectly() {
    MemorySegment segment = Arena.ofAuto().allocateFrom(ValueLayout.JAVA_INT, VALUES);
    Buffer<int[]> snapshot = cl.shared(Type.INT, segment).snapshot();
    cl.finish();
    segment.fill((byte) 0);
    assertThat(snapshot.read()).isEqualTo(VALUES);
  }

  @Test
  void exportedMemoryIsNeverShared() {
    Buffer<int[]> x = cl.buffer(VALUES);
    Buffer<int[]> before = x.snapshot();
    var handle = Interop.memory(x);
    Buffer<int[]> after = x.snapshot();
    assertThat(cl.memory().live()).hasSize(3);
    assertThat(Interop.memory(x.fill(0))).isEqualTo(handle);
    assertThat(before.read()).isEqualTo(VALUES);
    assertThat(after.read()).isEqualTo(VALUES);
  }

  @Test
  void rejectsWritesAndServesAsAConstArgument() {
    Buffer<float[]> y = cl.buffer(new float[] {1, 2});
    Buffer<float[]> snapshot = y.snapshot();
    Kernel saxpy = cl.kernel(SAXPY_SOURCE);
    saxpy.run(Range.of(2), 2f, snapshot, y);
    assertThat(y.read()).containsExactly(3, 6);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> saxpy.run(Range.of(2), 2f, y, snapshot))
        .withMessageContaining("may be written, but got the read-only float[2]");
    assertThatIllegalStateException()
        .isThrownBy(() -> snapshot.slice(0, 1).fill(0))
        .withMessage("float[2] is read-only. Use a copy of it.");
    assertThatIllegalStateException().isThrownBy(snapshot::map);
    assertThatIllegalStateException().isThrownBy(() -> Interop.memory(snapshot));
    assertThat(snapshot.read()).containsExactly(1, 2);
  }

  @Test
  void kernelThatCastsConstAwayCannotChangeASnapshot() {
    Kernel move =
        cl.kernel(
            """
            kernel void move(global const int* from, global const int* to) {
              ((global int*) to)[0] = ((global int2*) from)[0].y;
            }\
            """);
    Buffer<int[]> x = cl.buffer(VALUES);
    Buffer<int[]> snapshot = x.snapshot();
    move.run(Range.of(1), snapshot, x);
    assertThat(x.read()).containsExactly(2, 2, 3, 4);
    assertThatIllegalArgumentException().isThrownBy(() -> move.run(Range.of(1), x, snapshot));
    assertThat(snapshot.read()).isEqualTo(VALUES);
  }

  @Test
  void eachSnapshotIsAtomicWhileOtherThreadsWrite() {
    Buffer<int[]> x = cl.buffer(Type.INT, 4096);
    Kernel add = cl.kernel(ADD_SOURCE);
    ConcurrentTasks.runOnThreads(
        4,
        threadIndex -> {
          int[] values = new int[x.size()];
          for (int i = 0; i < 100; i++) {
            try (Buffer<int[]> snapshot = x.snapshot()) {
              int[] first = snapshot.read();
              if (threadIndex % 2 == 0) {
                add.run(Range.of(values.length), x, 1);
              } else {
                Arrays.fill(values, i);
                x.write(values);
              }
              assertThat(Arrays.stream(first).distinct()).hasSize(1);
              assertThat(snapshot.read()).isEqualTo(first);
            }
          }
          return threadIndex;
        });
    assertThat(cl.memory().live()).hasSize(1);
  }
}
