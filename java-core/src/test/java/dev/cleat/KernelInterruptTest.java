package dev.cleat;

import static dev.cleat.ConcurrentTasks.runOnThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Stopping an infinite loop. The tests run on a CPU, since a failure would hang a GPU. */
class KernelInterruptTest extends DeviceTestBase {
  /** Counts the steps of the Collatz sequence, which never ends for 0. */
  private static final String COLLATZ_SOURCE =
      """
      kernel void collatz(global uint* x) {
        uint steps = 0;
        for (uint n = x[0]; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
        x[0] = steps;
      }
      """;

  private Kernel collatz;

  @Override
  protected Context openContext() {
    return Context.open(assumeCpuDevice());
  }

  @BeforeEach
  void createKernel() {
    assumeFalse(cl.device().nativeDevice.quirks.isRusticl(), "llvmpipe ends long loops itself");
    collatz = cl.kernel(COLLATZ_SOURCE);
  }

  @AfterEach
  void clearInterrupt() {
    Thread.interrupted();
  }

  @Test
  void anInterruptStopsAllLaunchesOfTheWaitingThread() {
    Buffer<int[]> x = cl.buffer(Type.UINT, 1);
    collatz.run(Range.of(1), x);
    collatz.run(Range.of(1), cl.buffer(Type.UINT, 1));
    Thread.currentThread().interrupt();
    assertThatThrownBy(x::read)
        .isInstanceOf(CancellationException.class)
        .hasMessageContaining("collatz was interrupted");
    assertThat(Thread.interrupted()).isTrue();

    collatz.run(Range.of(1), x.fill(27));
    assertThat(x.read()).containsExactly(111);
  }

  @Test
  void anInterruptStopsANestOfCountedLoops() {
    Kernel nest =
        cl.kernel(
            """
            uint hash(uint value, int count) {
              for (int i = 0; i < count; i++) value = value * value + i;
              return value;
            }
            kernel void nest(global uint* x, int count) {
              for (int i = 0; i < count; i++) {
                for (int j = 0; j < count; j++) x[0] = hash(x[0], count);
              }
            }
            """);
    Buffer<int[]> x = cl.buffer(Type.UINT, 1);
    nest.run(Range.of(1), x, 1 << 24);
    Thread.currentThread().interrupt();
    assertThatThrownBy(x::read).isInstanceOf(CancellationException.class);
  }

  @Test
  void anInterruptStopsTheLaunchOfAThreadThatHasEnded() {
    runOnThreads(
        1,
        _ -> {
          collatz.run(Range.of(1), cl.buffer(Type.UINT, 1));
          return true;
        });
    Thread.currentThread().interrupt();
    assertThatThrownBy(cl::finish).isInstanceOf(CancellationException.class);
  }
}
