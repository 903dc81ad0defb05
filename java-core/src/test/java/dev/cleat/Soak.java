package dev.cleat;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;

/**
 * A soak test: eight threads run seeded random operations, and close the resources that the others
 * are using. It checks every value read, and that the process's memory and thread count do not
 * grow. Its argument is the number of operations.
 *
 * <p>Each operation keeps all elements of a buffer equal, and congruent to its length modulo 8. A
 * torn, misdirected or stale command would break that.
 */
final class Soak {
  private static final int THREAD_COUNT = 8;
  private static final int STAGE_COUNT = 10;
  private static final int[] LENGTHS = {1, 66, 259, 1028, 4101, 70_006};
  private static final long MAX_GROWTH_KIB = 64 << 10;

  // Even indices belong to the default context, and odd ones to the staged context.
  private final AtomicReferenceArray<Context> contexts = new AtomicReferenceArray<>(2);
  private final AtomicReferenceArray<Buffer<int[]>> buffers = new AtomicReferenceArray<>(24);
  private final AtomicReferenceArray<Kernel> kernels = new AtomicReferenceArray<>(2);
  private final AtomicReferenceArray<CommandQueue> queues = new AtomicReferenceArray<>(6);
  private final AtomicLong rejectedCount = new AtomicLong();

  public static void main(String[] args) {
    long operationCount = Long.parseLong(args[0]);
    Soak soak = new Soak();
    long[] residentKib = new long[STAGE_COUNT];
    long[] threadCounts = new long[STAGE_COUNT];
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
      long seed = (long) stage * THREAD_COUNT;
      ConcurrentTasks.runOnThreads(
          THREAD_COUNT,
          threadIndex ->
              soak.runOperations(
                  new Random(seed + threadIndex), operationCount / STAGE_COUNT / THREAD_COUNT));
      System.gc();
      residentKib[stage] = ProcessStatus.readNumber("VmRSS");
      threadCounts[stage] = ProcessStatus.readNumber("Threads");
    }
    System.out.println(
        "Rejected as closed or mapped: " + soak.rejectedCount + " of " + operationCount);
    System.out.println(
        "Resident MiB by stage: "
            + Arrays.toString(Arrays.stream(residentKib).map(kib -> kib >> 10).toArray()));
    System.out.println("Threads by stage: " + Arrays.toString(threadCounts));
    check(
        soak.rejectedCount.get() > 0 && soak.rejectedCount.get() < operationCount / 2,
        "expected some, but fewer than half, of the operations to be rejected");
    check(
        residentKib[STAGE_COUNT - 1]
                - Arrays.stream(residentKib, 0, STAGE_COUNT / 2).max().orElseThrow()
            < MAX_GROWTH_KIB,
        "memory grew");
    check(
        threadCounts[STAGE_COUNT - 1] - threadCounts[1]
            < 16 + Runtime.getRuntime().availableProcessors(),
        "the thread count grew");
    System.out.println("No crash, no wrong value, no growth.");
  }

  private long runOperations(Random random, long operationCount) {
    for (long i = 0; i < operationCount; i++) {
      try {
        runRandomOperation(random);
      } catch (IllegalStateException e) {
        check(String.valueOf(e.getMessage()).matches(".*(closed|mapped).*"), e.toString());
        rejectedCount.incrementAndGet();
      } catch (IllegalArgumentException e) {
        // The context was replaced between the lookups of two resources.
        check(e.getMessage().contains("another context"), e.toString());
      }
    }
    return operationCount;
  }

  private void runRandomOperation(Random random) {
    int contextIndex = random.nextInt(2);
    Context cl =
        getOrReopen(
            contexts,
            contextIndex,
            () -> contextIndex == 0 ? Context.open() : DeviceTestBase.openStagedContext());
    int bufferIndex = 2 * random.nextInt(buffers.length() / 2) + contextIndex;
    int length = LENGTHS[bufferIndex / 2 % LENGTHS.length];
    Buffer<int[]> x =
        getOrReopen(buffers, bufferIndex, () -> cl.buffer(Type.INT, length).fill(length));
    Kernel add = getOrReopen(kernels, contextIndex, () -> cl.kernel(DeviceTestBase.ADD_SOURCE));
    CommandQueue queue =
        getOrReopen(queues, 2 * random.nextInt(queues.length() / 2) + contextIndex, cl::newQueue);
    Range fullRange = Range.of(length).local(1);
    int value = length + 8 * random.nextInt(1000);
    int choice = random.nextInt(100_000);
    if (choice < 10) {
      (contextIndex == 1 ? cl : add).close();
    } else if (choice < 50) {
      add.close();
    } else if (choice < 300) {
      queue.close();
    } else if (choice < 5000) {
      x.close();
    } else if (choice < 6000) {
      buffers.set(bufferIndex, null);
    } else {
      switch (choice % 12) {
        case 0, 1, 2 -> add.run(fullRange, x, 8);
        case 3, 4 -> queue.submit(() -> add.run(fullRange, x, 16));
        case 5 -> x.fill(value);
        case 6 -> x.write(createFilledArray(length, value));
        case 7 -> checkInvariant(x.read());
        case 8 -> checkInvariant(x.readAsync().join());
        case 9 -> queue.submit(() -> checkInvariant(x.read())).await();
        case 10 -> {
          try (Scope scope = cl.scope()) {
            Buffer<int[]> zeros = cl.buffer(Type.INT, length);
            add.run(fullRange, zeros, value);
            zeros.copyTo(scope.keep(x));
          }
        }
        default -> {
          try (MappedView<int[]> view = x.map()) {
            checkInvariant(view.read(0, length));
          }
        }
      }
    }
  }

  /** Returns the resource at {@code index}, after replacing it if it is missing or closed. */
  private static <T extends Resource> T getOrReopen(
      AtomicReferenceArray<T> slots, int index, Supplier<T> create) {
    T existing = slots.get(index);
    if (existing != null && !existing.isClosed()) {
      return existing;
    }
    synchronized (slots) {
      return slots.updateAndGet(
          index, current -> current == null || current.isClosed() ? create.get() : current);
    }
  }

  private static int[] createFilledArray(int length, int value) {
    int[] values = new int[length];
    Arrays.fill(values, value);
    return values;
  }

  private static void checkInvariant(int[] values) {
    check(Arrays.equals(values, createFilledArray(values.length, values[0])), "a buffer is torn");
    check((values[0] - values.length) % 8 == 0, "a buffer has another buffer's value");
  }

  private static void check(boolean condition, String failureMessage) {
    if (!condition) {
      throw new AssertionError(failureMessage);
    }
  }
}
