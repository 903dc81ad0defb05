package dev.cleat.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Scope;
import dev.cleat.Type;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests that tensors keep their values, and that their memory is released. */
@Tag("driver-independent")
class TensorLifetimeTest extends TensorTestBase {
  private static final String COPY_SOURCE =
      """
      kernel void copy(global const float* x, global float* y) {
        y[get_global_id(0)] = x[get_global_id(0)];
      }\
      """;

  @Test
  void pendingTensorKeepsTheValueOfAWrittenAndClosedBuffer() {
    Tensor sum;
    try (Buffer<float[]> buffer = CL.buffer(new float[] {1, 2})) {
      assertThat(CL.trace(() -> Tensor.of(buffer).buffer())).isEmpty();
      sum = Tensor.of(buffer).add(1);
      buffer.fill(9);
    }
    assertThat(sum.toFloatArray()).containsExactly(2, 3);
  }

  @Test
  void buffersOfATensorCannotChangeIt() {
    Tensor x = createSequence(2);
    try (Buffer<float[]> buffer = x.toBuffer(Type.FLOAT)) {
      assertThat(buffer.set(0, 9).read()).containsExactly(9, 2);
    }
    assertThatIllegalStateException().isThrownBy(() -> x.buffer().fill(0));
    x.buffer().close();
    assertThat(x.buffer()).containsExactly(1f, 2f);
  }

  @Test
  void kernelsReadTensorsAndCannotWriteThem() {
    Tensor x = createSequence(2, 2);
    try (Kernel copy = CL.kernel(COPY_SOURCE);
        Buffer<float[]> y = CL.buffer(Type.FLOAT, 4)) {
      copy.run(Range.of(4), x.transpose(), y);
      assertThat(y.read()).containsExactly(1, 3, 2, 4);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> copy.run(Range.of(4), y, x))
          .withMessageContaining("read-only");
    }
  }

  @Test
  void tensorsOutliveScopes() {
    List<Tensor> tensors;
    try (Scope scope = CL.scope()) {
      Tensor shared = Tensor.of(CL.buffer(new float[] {1, 2}));
      tensors = List.of(shared, createSequence(2), shared.add(0), shared.add(0).evaluate());
      assertThat(scope.keep(shared.add(0)).explain()).contains("add");
      assertThat(tensors.getLast().buffer()).hasSize(2);
    }
    assertThat(tensors).allSatisfy(tensor -> assertThat(tensor.buffer()).containsExactly(1f, 2f));
  }

  @Test
  void closedContextLeavesOnlyTheShape() {
    Tensor x;
    try (Context context = Context.open()) {
      x = Tensor.of(context, new float[] {1, 2}).add(1);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> x.add(createSequence(2)))
          .withMessageContaining("context");
    }
    assertThat(x).hasToString("tensor(closed, shape=[2], dtype=float)");
    assertThatIllegalStateException().isThrownBy(x::toFloatArray).withMessageContaining("closed");
  }

  @Test
  void loopAllocatesManyTimesTheMemoryLimit() {
    int length = 1 << 18;
    int stepCount = 200;
    try (Context context = Context.open()) {
      context.memory().limit(64L * length * Float.BYTES);
      Tensor x = Tensor.of(context, new float[length]);
      for (int step = 0; step < stepCount; step++) {
        x = x.add(1).evaluate();
      }
      assertThat(x.get(-1).toLong()).isEqualTo(stepCount);
    }
  }
}
