package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.api.Test;

/** Runs {@link InteropTest} on the code path for GPUs, so that a machine without one covers it. */
class StagedInteropTest extends InteropTest {
  @Override
  protected Context openContext() {
    return openStagedContext();
  }

  @Test
  void aConstantSliceMayNotOverlapAnotherArgument() {
    Kernel copy = cl.kernel("kernel void k(constant int* a, global int* b) { *b = *a; }");
    long alignment = cl.device().alignment() / Integer.BYTES;
    Buffer<int[]> x = cl.buffer(Type.INT, 4 * alignment).set(alignment, 7);
    Buffer<int[]> target = x.slice(2 * alignment, 3 * alignment);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> copy.run(Range.of(1), x.slice(alignment, 3 * alignment), target))
        .withMessageContaining("constant slice");
    copy.run(Range.of(1), x.slice(alignment, 2 * alignment), target);
    assertThat(target.get(0)).isEqualTo(7);
  }

  @Test
  void slicesWhoseSubBuffersMustOverlapAreRejected() {
    Kernel add = cl.kernel(ADD_SOURCE);
    long alignment = cl.device().alignment() / Integer.BYTES;
    Buffer<int[]> x = cl.buffer(Type.INT, 4 * alignment);
    Buffer<int[]> adopted = Interop.adopt(cl, Interop.memory(x), Type.INT);
    Buffer<int[]> exported = x.slice(alignment, 3 * alignment);
    assertThat(Interop.memory(exported)).isNotEqualTo(Interop.memory(x));
    add.run(Range.of(1), exported, 1);
    assertThatIllegalStateException()
        .isThrownBy(() -> add.run(Range.of(1), x.slice(2 * alignment, 4 * alignment), 1))
        .withMessageContaining("JOCL handle was taken");
    assertThatIllegalStateException()
        .isThrownBy(() -> add.run(Range.of(1), adopted.slice(2 * alignment, 4 * alignment), 1))
        .withMessageContaining("the same JOCL handle");
    assertThat(x.get(alignment)).isEqualTo(1);
  }
}
