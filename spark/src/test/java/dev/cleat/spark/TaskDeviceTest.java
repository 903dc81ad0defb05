package dev.cleat.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Buffer;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.TaskContext;
import org.junit.jupiter.api.Test;

class TaskDeviceTest extends ClusterTestBase {
  /** Keeps an executor's buffers reachable, so that the garbage collector frees none. */
  private static final List<Buffer<int[]>> RETAINED_BUFFERS = new CopyOnWriteArrayList<>();

  @Test
  void tasksOfAnExecutorShareOneContextAndOneBuild() throws Exception {
    Source source = Source.of("kernel void a(int x) {} kernel void b(int x) {}");
    List<List<Long>> identities = new ArrayList<>();
    for (String name : List.of("a", "b", "a")) {
      SparkKernel description = SparkKernel.of(source, name);
      identities.addAll(
          runConcurrentTasks(
              getSpark(),
              TASK_SLOT_COUNT,
              () -> {
                Kernel kernel = description.get();
                kernel.run(Range.of(1), 0);
                // Each build has a Source of its own.
                return List.of(
                    getPid(), getIdentityHash(kernel.context()), getIdentityHash(kernel.source()));
              }));
    }
    assertThat(identities).hasSize(3 * TASK_SLOT_COUNT);
    assertThat(Set.copyOf(identities)).hasSize(2).map(item -> item.get(0)).doesNotHaveDuplicates();
  }

  @Test
  void memoryIsFreedWhenATaskEnds() throws Exception {
    assertThat(
            runConcurrentTasks(
                getSpark(), TASK_SLOT_COUNT, () -> allocateRetainedBuffer().read()[0]))
        .containsOnly(0);
    assertFreed(TASK_SLOT_COUNT);
  }

  @Test
  void memoryIsFreedWhenATaskFails() throws Exception {
    assertThatThrownBy(
            () -> runConcurrentTasks(getSpark(), 1, () -> allocateRetainedBuffer().get(-1)))
        .hasMessageContaining("IndexOutOfBounds");
    assertFreed(1);
  }

  @Test
  void memorySurvivesOtherTasksAndIsFreedWhenItsTaskIsKilled() throws Exception {
    String allocatedMarker = tempDirectory.resolve("holding").toString();
    var job =
        getSpark()
            .parallelize(List.of(0), 1)
            .foreachAsync(ignored -> {
              allocateRetainedBuffer();
              Files.createFile(Path.of(allocatedMarker));
              waitUntil(() -> TaskContext.get().isInterrupted());
              TaskContext.get().killTaskIfInterrupted();
            });
    waitUntil(new File(allocatedMarker)::exists);
    runConcurrentTasks(getSpark(), TASK_SLOT_COUNT - 1, () -> allocateRetainedBuffer().length());
    assertThat(
            runConcurrentTasks(getSpark(), TASK_SLOT_COUNT - 1, TaskDeviceTest::countLiveBuffers))
        .containsOnly(0L, 1L);
    job.cancel(false);
    assertFreed(TASK_SLOT_COUNT);
  }

  @Test
  void aContextThatATaskClosedIsOpenedAgain() throws Exception {
    runConcurrentTasks(
        getSpark(),
        1,
        () -> {
          TaskDevice.context().close();
          return 0;
        });
    assertThat(
            runConcurrentTasks(getSpark(), TASK_SLOT_COUNT, () -> TaskDevice.context().isClosed()))
        .containsOnly(false);
  }

  @Test
  void contextThrowsOutsideTask() {
    assertThatIllegalStateException()
        .isThrownBy(TaskDevice::context)
        .withMessageContaining("Context.open()");
  }

  private void assertFreed(int expectedCount) throws Exception {
    assertThat(runConcurrentTasks(getSpark(), TASK_SLOT_COUNT, TaskDeviceTest::countLiveBuffers))
        .containsOnly(0L);
    List<Integer> closed =
        runConcurrentTasks(
            getSpark(),
            TASK_SLOT_COUNT,
            () ->
                (int)
                    RETAINED_BUFFERS.stream()
                        .filter(item -> item.isClosed() && removeRetainedBuffer(item))
                        .count());
    assertThat(closed.stream().mapToInt(item -> item).sum()).isEqualTo(expectedCount);
  }

  private static boolean removeRetainedBuffer(Buffer<?> buffer) {
    return RETAINED_BUFFERS.remove(buffer);
  }

  private static Buffer<int[]> allocateRetainedBuffer() {
    Buffer<int[]> buffer = TaskDevice.context().buffer(Type.INT, 12_345);
    RETAINED_BUFFERS.add(buffer);
    return buffer;
  }

  private static long countLiveBuffers() {
    return TaskDevice.context().memory().live().stream()
        .filter(item -> item.label().equals("int[12345]"))
        .count();
  }

  private static long getIdentityHash(Object value) {
    return System.identityHashCode(value);
  }
}
