package dev.cleat;

import static dev.cleat.ConcurrentTasks.runOnThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which call, on which thread, throws a fault that only the device can find. */
class FaultReportingTest extends DeviceTestBase {
  private static final int LENGTH = 4;
  private static final String MESSAGE = "x[4], but x has length 4";

  private Kernel increment;
  private Buffer<int[]> validIndex;
  private Buffer<int[]> invalidIndex;
  private Buffer<int[]> x;

  @BeforeEach
  void createKernelAndBuffers() {
    increment =
        cl.kernel("kernel void increment(global const int* index, global int* x) { x[*index]++; }");
    validIndex = cl.buffer(new int[] {0});
    invalidIndex = cl.buffer(new int[] {LENGTH});
    x = createTarget();
  }

  @Test
  void eachKindOfWaitThrowsOnce() {
    Buffer<int[]> unrelated = createTarget();
    List<ThrowingCallable> waits =
        List.of(
            cl::finish,
            cl.queue()::finish,
            x::read,
            unrelated::read,
            () -> x.get(0),
            x::map,
            () -> cl.queue().submit(() -> {}).await());
    for (ThrowingCallable wait : waits) {
      launchFault();
      launchFault();
      assertFault(wait);
      cl.finish();
    }
    assertThat(x.read()).containsOnly(0);
  }

  @Test
  void aFutureOrAPreviewLeavesTheFaultToTheNextWaitToo() {
    Event event = cl.newQueue().submit(this::launchFault);
    assertThatThrownBy(event.toFuture()::join).hasMessageContaining(MESSAGE);
    assertThatThrownBy(x.readAsync()::join).hasMessageContaining(MESSAGE);
    assertThat(x.toString()).contains(MESSAGE);
    assertFault(event::await);
    event.await();
  }

  @Test
  void anotherThreadGetsTheFaultOnlyByReadingTheOutput() {
    launchFault();
    runOnThreads(
        1,
        _ -> {
          Buffer<int[]> own = createTarget();
          increment.run(Range.of(1), validIndex, own);
          cl.finish();
          assertThat(own.read()).startsWith(1);
          return invalidIndex.read();
        });
    assertFault(cl::finish);

    launchFault();
    CommandQueue queue = cl.newQueue();
    assertThat(runOnThreads(1, _ -> catchThrowable(() -> queue.submit(x::read))).getFirst())
        .hasMessageContaining(MESSAGE);
    cl.finish();
  }

  @Test
  void anotherThreadGetsTheFaultByReadingACopyOrARectangleOfTheOutput() {
    assertFaultOnAnotherThread(() -> x.copy().copy().read());
    assertFaultOnAnotherThread(() -> x.snapshot().copy().read());
    assertFaultOnAnotherThread(() -> x.read(new Rect(1, 0, 1, 2, 2)));
    assertFaultOnAnotherThread(() -> x.readAsync().join());
    assertFault(cl::finish);

    launchFault();
    Buffer<int[]> target = cl.buffer(Type.INT, 2 * LENGTH);
    x.copyTo(target.slice(0, LENGTH));
    assertThat(runOnThreads(1, _ -> target.slice(LENGTH, 2 * LENGTH).read()).getFirst())
        .containsOnly(0);
    assertFault(cl::finish);
  }

  @Test
  void anotherThreadGetsTheFaultByReadingAnImageOfTheOutput() {
    assumeTrue(Image2D.supports(cl, Image2D.Format.RGBA8), "no images");
    Image2D<byte[]> image = Image2D.create(cl, Image2D.Format.RGBA8, 2, 2);
    assertFaultOnAnotherThread(() -> image.copyFrom(x.reinterpret(Type.UCHAR)).read());
  }

  @Test
  void concurrentThreadsGetExactlyTheirOwnFaults() {
    List<Integer> faultCounts =
        runOnThreads(
            4,
            thread -> {
              Buffer<int[]> own = createTarget();
              int faultCount = 0;
              for (int i = 0; i < 100; i++) {
                increment.run(Range.of(1), i < 10 * thread ? invalidIndex : validIndex, own);
                faultCount += catchThrowable(cl::finish) == null ? 0 : 1;
              }
              return faultCount;
            });
    assertThat(faultCounts).containsExactly(0, 10, 20, 30);
  }

  @Test
  void aFaultSurvivesMoreLaunchesThanThereAreRecords() {
    launchFault();
    for (int i = 0; i < 2000; i++) {
      increment.run(Range.of(1), validIndex, x);
    }
    assertFault(cl::finish);
    assertThat(x.read()).startsWith(2000);
  }

  @Test
  void closeThrowsTheFaultOfItsThreadAndWarnsOfOthers() {
    List<Diagnostic> warnings = new ArrayList<>();
    cl.sendWarningsTo(warnings::add);
    runOnThreads(
        1,
        _ -> {
          increment.run(Range.of(1), cl.buffer(new int[] {5}), x);
          return true;
        });
    launchFault();
    increment.close();
    assertFault(cl::close);
    assertThat(warnings).singleElement().asString().contains("x[5]");
  }

  private Buffer<int[]> createTarget() {
    return cl.buffer(Type.INT, 2 * LENGTH).slice(0, LENGTH);
  }

  private void launchFault() {
    increment.run(Range.of(1), invalidIndex, x);
  }

  private void assertFaultOnAnotherThread(ThrowingCallable read) {
    launchFault();
    assertThat(runOnThreads(1, _ -> catchThrowable(read)).getFirst()).hasMessageContaining(MESSAGE);
  }

  private static void assertFault(ThrowingCallable wait) {
    assertThatThrownBy(wait)
        .isInstanceOf(IndexOutOfBoundsException.class)
        .hasMessageContaining(MESSAGE);
  }
}
