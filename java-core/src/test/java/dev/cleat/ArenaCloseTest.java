package dev.cleat;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.cleat.internal.driver.os.ArenaLock;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One thread closes a shared arena while another uses its memory through a buffer. */
@SuppressWarnings("MustBeClosedChecker") // The tests control when each arena closes.
class ArenaCloseTest {
  /** Repeats each kind of access while another thread closes the arena as early as it can. */
  static final class CloseRace {
    /** Large enough that glibc unmaps it when it is freed, so that any later access faults. */
    private static final int LENGTH = 9 << 20;

    public static void main(String[] args) {
      for (Context cl : List.of(Context.open(), DeviceTestBase.openStagedContext())) {
        Kernel add = cl.kernel(DeviceTestBase.ADD_SOURCE);
        Buffer<int[]> other = cl.buffer(Type.INT, LENGTH);
        int[] values = new int[LENGTH];
        for (Consumer<Buffer<int[]>> access :
            List.<Consumer<Buffer<int[]>>>of(
                x -> add.run(Range.of(LENGTH), x, 1),
                x -> x.fill(3),
                x -> x.copyTo(other),
                other::copyTo,
                x -> x.write(values),
                x -> x.readInto(values),
                x -> {
                  try (MappedView<int[]> view = x.map()) {
                    view.read(0, LENGTH);
                  }
                })) {
          System.out.println(raceAgainstClose(cl, access));
        }
        System.out.println("still usable: " + other.fill(5).get(7));
        cl.close();
      }
    }

    private static String raceAgainstClose(Context cl, Consumer<Buffer<int[]>> access) {
      Arena arena = Arena.ofShared();
      try (Buffer<int[]> x = cl.shared(Type.INT, arena.allocate(4L * LENGTH, 4096))) {
        access.accept(x);
        Thread.ofPlatform().start(() -> retryCloseUntilSuccess(arena));
        while (true) {
          access.accept(x);
          LockSupport.parkNanos(100_000);
        }
      } catch (IllegalStateException e) {
        // The JDK interrupts a thread in which it aborts an access to a view.
        var _ = Thread.interrupted();
        return e.getClass().getSimpleName();
      }
    }

    private static void retryCloseUntilSuccess(Arena arena) {
      LockSupport.parkNanos(2_000_000);
      while (arena.scope().isAlive()) {
        try {
          arena.close();
        } catch (IllegalStateException _) {
          Thread.onSpinWait();
        }
      }
    }
  }

  @Test
  void closingTheArenaDuringAnyAccessThrowsInsteadOfCrashing() throws Exception {
    List<String> lines =
        new ChildJvm(CloseRace.class).withCpuDevice().awaitOutput().lines().toList();
    assertThat(lines).hasSize(16).containsOnly("IllegalStateException", "still usable: 5");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLockedArenaCannotBeClosed(boolean isVirtual) {
    Executor executor = task -> (isVirtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(task);
    CompletableFuture.runAsync(ArenaCloseTest::assertLockPreventsClose, executor).join();
  }

  private static void assertLockPreventsClose() {
    Arena arena = Arena.ofShared();
    MemorySegment memory = arena.allocate(JAVA_INT);
    Thread caller = Thread.currentThread();
    ArenaLock.runLocked(
        memory,
        () -> {
          assertThat(Thread.currentThread()).isSameAs(caller);
          assertThatIllegalStateException().isThrownBy(arena::close);
          memory.set(JAVA_INT, 0, 7);
        });
    assertThat(memory.get(JAVA_INT, 0)).isEqualTo(7);
    assertThatIllegalStateException()
        .isThrownBy(() -> ArenaLock.runLocked(memory, arena::close))
        .withMessageContaining("acquired");
    arena.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> ArenaLock.runLocked(memory, () -> {}))
        .withMessageContaining("memory segment's arena is closed");
  }
}
