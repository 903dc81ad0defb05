package dev.cleat.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LambdaStepTest {
  @AutoClose private final Context cl = Context.open();

  @Test
  void fusesWithOtherOperations() {
    Tensor x = Tensor.of(cl, new float[] {1, 2, 3}, 3);
    Tensor y = x.map(Fn.ofFloat((a, b) -> (a * b) + 0.5f), x).multiply(2);
    assertThat(y.explain()).contains("user function");
    assertThat(y.toBuffer(Type.FLOAT).read()).containsExactly(3, 9, 19);
  }

  @Test
  void kernelReadsTheBufferOfACapturedTensor() {
    float[] reversed = new float[2];
    for (int factor = 1; factor <= 2; factor++) {
      Tensor x = Tensor.of(cl, new float[] {1, 2}).multiply(factor);
      cl.parallelFor(Range.of(2), i -> reversed[i] = x.buffer().getFloat(x.size() - 1 - i));
      assertThat(reversed).containsExactly(2 * factor, factor);
      assertThatThrownBy(
              () -> cl.parallelFor(Range.of(2), i -> reversed[i] = (float) x.mean(i).toDouble()))
          .hasMessageContaining("LambdaStepTest.java:")
          .hasMessageContaining("calls Tensor.mean, but a kernel can call only size and buffer");
    }
  }

  @Test
  void throwsFromTheCallOfMap() {
    Tensor x = Tensor.of(cl, new int[] {1, 0}, 2);
    assertThatThrownBy(() -> x.map(Fn.ofInt(v -> 6 / v)))
        .isInstanceOf(ArithmeticException.class)
        .hasMessageContaining("element 1 divides by zero");
  }
}
