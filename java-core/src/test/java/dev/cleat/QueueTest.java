package dev.cleat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The order of commands across queues and threads, events, and asynchronous reads. */
class QueueTest extends DeviceTestBase {
  private static final Range ONE_ITEM = Range.of(1);

  @Test
  void aReaderOnAnotherQueueWaitsForTheWriterAndTheNextWriterForTheReader() {
    Kernel slow = cl.kernel(SLOW_SOURCE);
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    Buffer<int[]> snapshot = cl.buffer(Type.INT, 1);
    // This command precedes the creation of a second queue, so it has no event of its own.
    slow.run(ONE_ITEM, x, getSlowIterationCount());
    CommandQueue otherQueue = cl.newQueue();
    otherQueue.submit(() -> {
      slow.run(ONE_ITEM, snapshot, getSlowIterationCount());
      x.copyTo(snapshot);
    });
    x.fill(9);
    assertThat(snapshot.read()).containsExactly(1);
    assertThat(x.read()).containsExactly(9);
  }

  @Test
  void aLaunchStartsWithoutAFlushOrAWait() throws InterruptedException {
    MemorySegment host = Arena.ofAuto().allocate(Integer.BYTES, cl.device().alignment());
    Buffer<int[]> x = cl.shared(Type.INT, host);
    cl.kernel(ADD_SOURCE).run(ONE_ITEM, x, 42);
    for (int pollCount = 0;
        pollCount < 6000 && host.get(ValueLayout.JAVA_INT, 0) != 42;
        pollCount++) {
      Thread.sleep(10);
    }
    assertThat(host.get(ValueLayout.JAVA_INT, 0)).isEqualTo(42);
    x.close();
  }

  @Test
  void randomCommandsOnThreeQueuesMatchSequentialExecution() {
    Kernel mix =
        cl.kernel(
            "kernel void mix_in(global int* to, global const int* from) { size_t i = get_global_id(0); to[i] = to[i] * 31 + from[i] + 1; }");
    List<CommandQueue> queues = List.of(cl.queue(), cl.newQueue(), cl.newQueue());
    List<Buffer<int[]>> buffers = new ArrayList<>();
    int[] expected = new int[4];
    for (int i = 0; i < expected.length; i++) {
      buffers.add(cl.buffer(Type.INT, 1 << 16));
    }
    Random random = new Random(7);
    for (int step = 0; step < 1500; step++) {
      int target = random.nextInt(4);
      int source = random.nextInt(4);
      int operation = random.nextInt(20);
      queues
          .get(random.nextInt(3))
          .submit(() -> {
            switch (operation) {
              case 0 -> assertThat(buffers.get(target).get(65_535)).isEqualTo(expected[target]);
              case 1 -> {
                buffers.set(target, buffers.get(source).copy()).close();
                expected[target] = expected[source];
              }
              case 2 -> {
                buffers.get(target).write(new int[1 << 16]);
                expected[target] = 0;
              }
              default -> {
                mix.run(Range.of(1 << 16), buffers.get(target), buffers.get(source));
                expected[target] = expected[target] * 31 + expected[source] + 1;
              }
            }
          });
    }
    for (int i = 0; i < expected.length; i++) {
      assertThat(buffers.get(i).read()).containsOnly(expected[i]);
    }
  }

  @Test
  void anEventOrdersIndependentCommandsAndReportsItsDuration() {
    Kernel slow = cl.kernel(SLOW_SOURCE);
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    Buffer<int[]> y = cl.buffer(Type.INT, 1);
    long start = System.nanoTime();
    Event first = cl.newQueue().submit(() -> slow.run(ONE_ITEM, x, getSlowIterationCount()));
    Event second = cl.queue().submit(() -> y.fill(1), first);
    CompletableFuture<Duration> futureDuration = first.toFuture();
    second.await();
    assertThat(first.isDone()).isTrue();
    assertThat(futureDuration.join()).isEqualTo(first.duration());
    assertThat(first.duration())
        .isPositive()
        .isLessThan(Duration.ofNanos(System.nanoTime() - start));
    assertThat(cl.queue().submit(() -> {}).duration()).isZero();
    assertThat(cl.queue().submit(() -> cl.buffer(new int[1 << 20])).duration()).isPositive();
  }

  @Test
  void eventsOutliveTheirQueueAndContext() {
    CommandQueue queue = cl.newQueue();
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    Event event = queue.submit(() -> x.fill(3));
    queue.close();
    assertThatIllegalStateException().isThrownBy(() -> queue.submit(() -> {}));
    try (Context otherContext = openContext()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> otherContext.queue().submit(() -> {}, event));
    }
    assertThat(x.read()).containsExactly(3);
    cl.close();
    assertThat(event.isDone()).isTrue();
    assertThat(event.duration().isNegative()).isFalse();
  }

  @Test
  void pendingAsyncReadsSeeTheValuesAtTheirCallAndShareFewThreads() {
    Kernel add = cl.kernel(ADD_SOURCE);
    Buffer<int[]> x = cl.buffer(Type.INT, 1);
    int initialThreadCount = ManagementFactory.getThreadMXBean().getThreadCount();
    cl.kernel(SLOW_SOURCE).run(ONE_ITEM, x, getSlowIterationCount());
    List<CompletableFuture<int[]>> reads = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      reads.add(x.readAsync());
      add.run(ONE_ITEM, x, 1);
    }
    assertThat(ManagementFactory.getThreadMXBean().getThreadCount())
        .isLessThan(initialThreadCount + 4 + Runtime.getRuntime().availableProcessors());
    cl.close();
    for (int i = 0; i < 500; i++) {
      assertThat(reads.get(i).join()).containsExactly(i + 1);
    }
  }

  @Test
  void aLargeAsyncReadIsUnaffectedByALaterWriteOrClose() {
    Buffer<int[]> x = cl.buffer(Type.INT, 20_000_000).fill(5);
    CompletableFuture<int[]> first = x.readAsync();
    x.fill(6);
    CompletableFuture<int[]> second = x.readAsync();
    x.close();
    assertThat(Arrays.stream(first.join()).allMatch(value -> value == 5)).isTrue();
    assertThat(Arrays.stream(second.join()).allMatch(value -> value == 6)).isTrue();
  }

  @Test
  void aContinuationMayWaitForAnotherRead() {
    Buffer<int[]> x = cl.buffer(new int[] {4});
    cl.kernel(SLOW_SOURCE).run(ONE_ITEM, x, getSlowIterationCount());
    assertThat(x.readAsync().thenApply(first -> first[0] + x.readAsync().join()[0]).join())
        .isEqualTo(10);
  }

  @Test
  void virtualThreadsBuildLaunchAndRead() {
    Buffer<int[]> total = cl.buffer(Type.INT, 1);
    List<CompletableFuture<int[]>> results = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      int[] initialValues = {i};
      results.add(
          CompletableFuture.supplyAsync(
              () -> {
                Kernel add = cl.cached("add", () -> cl.kernel(ADD_SOURCE));
                Buffer<int[]> x = cl.buffer(initialValues);
                add.run(ONE_ITEM, x, 1);
                add.run(ONE_ITEM, total, 1);
                return x.read();
              },
              Thread::startVirtualThread));
    }
    for (int i = 0; i < results.size(); i++) {
      assertThat(results.get(i).join()).containsExactly(i + 1);
    }
    assertThat(total.read()).containsExactly(200);
  }

  @Test
  void concurrentTransfersAreAtomic() {
    Buffer<int[]> x = cl.buffer(Type.INT, 1 << 20);
    List<Boolean> results =
        ConcurrentTasks.runOnThreads(
            4,
            threadIndex -> {
              int[] values = new int[1 << 20];
              boolean isUniform = true;
              for (int i = 0; i < 20; i++) {
                Arrays.fill(values, threadIndex);
                x.write(values).fill(-threadIndex).readInto(values);
                isUniform &= Arrays.stream(values).allMatch(value -> value == values[0]);
              }
              return isUniform;
            });
    assertThat(results).containsOnly(true);
  }
}
