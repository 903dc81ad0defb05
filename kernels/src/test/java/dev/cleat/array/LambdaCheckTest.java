package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Type;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The bounds checks and interrupts in the OpenCL C lambdas of a pipeline. */
class LambdaCheckTest {
  private final Context cl = Context.open();

  @AfterEach
  void closeContext() {
    Thread.interrupted();
    cl.close();
  }

  @Test
  void aBufferConstantHasTheBoundsOfItsSlice() {
    Buffer<int[]> squares = cl.buffer(new int[] {0, 1, 4, 9, 16, 25});
    Buffer<int[]> x = squares.slice(0, 3);
    assertThat(subtractFromNext(x, squares.slice(0, 4))).containsExactly(1, 3, 5);
    assertThat(subtractFromNext(x, squares.slice(1, 5))).containsExactly(4, 8, 12);
    assertThatThrownBy(() -> subtractFromNext(x, squares.slice(1, 4)))
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContainingAll("all", "[3]", "has length 3");
    assertThatThrownBy(() -> subtractFromNext(x, x)).hasMessageContaining("has length 3");
  }

  @Test
  void anInterruptStopsAnInfiniteLoop() {
    assumeTrue(cl.device().kind() == Device.Kind.CPU, "a failure would hang a GPU");
    assumeTrue(!cl.device().name().contains("llvmpipe"), "llvmpipe ends long loops itself");
    String countSteps =
        "n -> { int s = 0; while (n != 1) { n = n % 2 ? 3 * n + 1 : n / 2; s++; } return s; }";
    Buffer<int[]> x = cl.buffer(new int[] {6});
    Pipeline<int[]> steps = Pipeline.of(x).map(Type.INT, countSteps);
    assertThat(steps.toBuffer().read()).containsExactly(8);
    x.fill(0);
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> steps.toBuffer().read()).isInstanceOf(CancellationException.class);
  }

  private static int[] subtractFromNext(Buffer<int[]> x, Buffer<int[]> all) {
    return Pipeline.of(x).map(Type.INT, "(v, all) -> all[index + 1] - v", all).toBuffer().read();
  }
}
