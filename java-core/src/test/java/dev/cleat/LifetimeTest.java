package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.internal.engine.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** When resources are released: by closing, scopes, the pool and the garbage collector. */
class LifetimeTest extends DeviceTestBase {
  @Test
  void concurrentRequestsForACachedValueCreateItOnce() {
    AtomicInteger creationCount = new AtomicInteger();
    Supplier<Kernel> createKernel =
        () -> {
          creationCount.incrementAndGet();
          return cl.kernel(ADD_SOURCE);
        };
    List<Kernel> kernels = ConcurrentTasks.runOnThreads(4, _ -> cl.cached("key", createKernel));
    assertThat(kernels.stream().distinct()).hasSize(1);
    assertThat(creationCount).hasValue(1);
  }

  @Test
  void closingAContextClosesItsResourcesAndRejectsTheirUse() {
    Program program = cl.program(ADD_SOURCE);
    Kernel add = program.kernel();
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    CommandQueue queue = cl.newQueue();
    add.run(Range.of(1), x, 1);
    cl.close();
    for (Resource resource : List.<Resource>of(cl, program, add, x, queue, cl.queue())) {
      assertThat(resource.isClosed()).isTrue();
      resource.close();
    }
    List<Runnable> operations =
        List.of(
            cl::finish,
            cl::scope,
            cl::newQueue,
            program::kernel,
            x::read,
            x::map,
            () -> x.readAsync().join(),
            queue::finish,
            () -> cl.buffer(Type.INT, 1),
            () -> cl.kernel(ADD_SOURCE),
            () -> add.run(Range.of(1), x, 1));
    operations.forEach(operation -> assertThatIllegalStateException().isThrownBy(operation::run));
  }

  @Test
  void threadsThatCloseNoBuffersDoNotRunOutOfMemory() {
    cl.memory().limit(64L << 20);
    List<Object> lastValues =
        ConcurrentTasks.runOnThreads(
            4,
            threadIndex -> {
              Object value = -1;
              for (int i = 0; i < 60; i++) {
                value = cl.buffer(Type.INT, 1 << 20).fill(threadIndex).get(i);
              }
              return value;
            });
    assertThat(lastValues).containsExactly(0, 1, 2, 3);
  }

  @Test
  void readAsyncAllocatesNoDeviceMemoryForASnapshot() {
    cl.memory().limit(6L << 20);
    assertThat(cl.buffer(Type.INT, 1 << 20).fill(3).readAsync().join()[1000]).isEqualTo(3);
  }

  @Test
  void enqueuedCommandsCompleteAfterTheirBufferAndKernelAreClosed() {
    Kernel slow = cl.kernel(SLOW_SOURCE);
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    slow.run(Range.of(1), x, getSlowIterationCount());
    Buffer<int[]> copy = x.copy();
    slow.close();
    x.close();
    assertThat(cl.buffer(new int[] {7}).read()).containsExactly(7);
    assertThat(copy.read()).containsExactly(1);
  }

  @Test
  void keepMovesAResourceToTheEnclosingScope() {
    Buffer<int[]> unscoped = cl.buffer(Type.INT, 1);
    Buffer<int[]> keptOnce;
    Buffer<int[]> result;
    Kernel cached;
    try (Scope outer = cl.scope()) {
      Buffer<int[]> temporary;
      try (Scope inner = cl.scope()) {
        temporary = cl.buffer(Type.INT, 2);
        keptOnce = inner.keep(cl.buffer(Type.INT, 3));
        result = inner.keep(cl.buffer(Type.INT, 4).slice(0, 1));
        cached = cl.cached("add", () -> cl.kernel(ADD_SOURCE));
        assertThat(unscoped.slice(0, 1).isClosed()).isFalse();
      }
      assertThat(List.of(temporary.isClosed(), keptOnce.isClosed())).containsExactly(true, false);
      outer.keep(result);
    }
    assertThat(
            List.of(keptOnce.isClosed(), result.isClosed(), unscoped.isClosed(), cached.isClosed()))
        .containsExactly(true, false, false, false);
    assertThat(cl.memory().live())
        .extracting(MemoryUse.Entry::label)
        .containsExactly("int[4]", "int[1]");
  }

  @Test
  void closedMemoryIsPooledReusedAndFreedByTrim() {
    cl.buffer(Type.INT, 1 << 20).close();
    assertThat(cl.memory().pooledBytes()).isEqualTo(4 << 20);
    Buffer<float[]> next = cl.buffer(Type.FLOAT, 1 << 20);
    assertThat(cl.memory().pooledBytes()).isZero();
    next.close();
    cl.memory().trim();
    assertThat(cl.memory().pooledBytes()).isZero();
  }

  @Test
  @Tag("huge")
  void tenThousandUnclosedBuffersOf64MibAreCollected() {
    Kernel add = cl.kernel(ADD_SOURCE);
    Buffer<int[]> last = cl.buffer(Type.INT, 1);
    for (int i = 0; i < 10_000; i++) {
      last = cl.buffer(Type.INT, 16 << 20);
      if (i % 200 == 199) {
        add.run(Range.between(1000, 1001), last, i);
      }
    }
    assertThat(last.get(1000)).isEqualTo(9999);
    assertThat(cl.memory().liveBytes()).isLessThanOrEqualTo(cl.memory().limit() / 2);
  }

  @Test
  void anOutOfMemoryErrorListsLiveBuffersAndLeavesTheContextUsable() {
    // This exhausts a discrete GPU. Other devices share the host's memory, so they get a low limit.
    if (cl.device().nativeDevice.usesHostMemory()) {
      cl.memory().limit(1L << 30);
    }
    long length = Math.min(cl.memory().limit() / 8, cl.device().maxAllocation()) / Integer.BYTES;
    List<Buffer<int[]>> liveBuffers = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              while (liveBuffers.size() < 1000) {
                liveBuffers.add(cl.buffer(Type.INT, length).set(0, liveBuffers.size()));
              }
            })
        .isInstanceOf(CleatException.class)
        .hasMessageContainingAll("Out of device memory", "is live in", "\n  int[" + length + "], ");
    liveBuffers.remove(0).close();
    Buffer<int[]> x = cl.buffer(Type.INT, length / 2);
    cl.kernel(ADD_SOURCE).run(Range.of(1), x, 5);
    assertThat(List.of(x.get(0), liveBuffers.get(0).get(0))).containsExactly(5, 1);
  }

  @Test
  void aBufferAboveTheMaximumAllocationSizeIsRejected() {
    assertThatThrownBy(() -> cl.buffer(Type.CHAR, 1L << 50))
        .isInstanceOf(CleatException.class)
        .hasMessageContainingAll("1024.0 TiB", "in one buffer");
  }

  @Test
  void unreachableBuffersAndContextsAreReleased() throws InterruptedException {
    cl.buffer(Type.INT, 100).fill(1);
    Engine unreachableContextEngine = openContext().buffer(Type.INT, 1).fill(1).context().engine;
    for (int i = 0;
        i < 200 && !(unreachableContextEngine.isClosed() && cl.memory().live().isEmpty());
        i++) {
      System.gc();
      Thread.sleep(20);
    }
    assertThat(unreachableContextEngine.isClosed()).isTrue();
    assertThat(cl.memory().live()).isEmpty();
  }
}
