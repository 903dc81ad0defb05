package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** Overruns by unchecked kernels. The tests run on a CPU, where guard zones absorb them. */
class OverrunDetectionTest extends DeviceTestBase {
  @Override
  protected Context openContext() {
    return Context.open(assumeCpuDevice());
  }

  @Test
  void aOneElementOverrunIsReportedOnceWithTheKernelsThatUsedTheBuffer() {
    Buffer<int[]> x = cl.buffer(Type.INT, 100);
    Kernel add = createUncheckedKernel(ADD_SOURCE);
    createUncheckedKernel("kernel void inspect(global const int* input) {}").run(Range.of(1), x);
    add.run(Range.of(101), x, 1);
    assertThatThrownBy(cl.buffer(Type.INT, 1)::read)
        .isInstanceOf(CleatException.class)
        .hasMessageContainingAll("past the end of int[100]", "inspect (as input), add (as x)");
    assertThat(x.read()).containsOnly(1);
    add.run(Range.between(1000, 1001), x, 1);
    assertThatThrownBy(cl::finish).hasMessageContaining("from byte 3600");
  }

  @Test
  void aRangeFourTimesTheLengthIsReportedWithoutACrash() {
    for (int length : new int[] {1000, 1 << 20}) {
      createUncheckedKernel(ADD_SOURCE).run(Range.of(4L * length), cl.buffer(Type.INT, length), 1);
      assertThatThrownBy(cl::finish).hasMessageContaining("past the end of int[" + length + "]");
    }
  }

  @Test
  void toStringAndReadAsyncRetainTheReportForTheNextWait() {
    Buffer<int[]> x = cl.buffer(Type.INT, 3);
    createUncheckedKernel(ADD_SOURCE).run(Range.of(4), x, 1);
    assertThat(x.toString()).contains("past the end");
    assertThatThrownBy(x.readAsync()::join).hasMessageContaining("past the end");
    assertThatThrownBy(cl::finish).hasMessageContaining("past the end");
    assertThat(x.toString()).isEqualTo("int[3] [1 1 1]");
  }

  @Test
  void aWriteThroughAnEmptySliceDoesNotModifyItsParent() {
    Buffer<int[]> x = cl.buffer(Type.INT, 64);
    createUncheckedKernel(ADD_SOURCE).run(Range.of(1), x.slice(64, 64), 1);
    assertThatThrownBy(cl::finish).hasMessageContaining("past the end");
    assertThat(x.read()).containsOnly(0);
  }

  @Test
  void aWriteBeforeTheStartIsReported() {
    createUncheckedKernel("kernel void k(global long* x) { x[-1] = 0; }")
        .run(Range.of(1), cl.buffer(Type.LONG, 4));
    assertThatThrownBy(cl::finish).hasMessageContaining("before the start of long[4], by 8 bytes");
  }

  @Test
  void copyingOneGuardZoneOverAnotherIsReported() {
    Kernel copy =
        createUncheckedKernel(
            "kernel void k(global char* to, global char* from) { to[3] = from[3]; }");
    copy.run(Range.of(1), cl.buffer(Type.CHAR, 3), cl.buffer(Type.CHAR, 3));
    assertThatThrownBy(cl::finish).hasMessageContaining("past the end of char[3]");
  }

  @Test
  void closingTheBufferOrTheContextDoesNotHideAnOverrun() {
    Kernel add = createUncheckedKernel(ADD_SOURCE);
    try (Buffer<int[]> x = cl.buffer(Type.INT, 3)) {
      add.run(Range.of(4), x, 1);
    }
    cl.memory().trim();
    assertThatThrownBy(cl::finish).hasMessageContaining("int[3]");
    add.run(Range.of(6), cl.buffer(Type.INT, 5), 1);
    assertThatThrownBy(cl::close).hasMessageContaining("int[5]");
    assertThat(cl.isClosed()).isTrue();
  }

  private Kernel createUncheckedKernel(String text) {
    return cl.kernel(Source.of(text).withBoundsChecks(false));
  }
}
