package dev.cleat.kernels.internal.outofcore;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.nio.channels.FileChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A writable memory mapping of a file, which is unmapped when it is closed or becomes unreachable.
 * Windows cannot delete the file until then. Later accesses throw {@link IllegalStateException}.
 */
final class FileMapping {
  /** The cleanup action, which must not keep its mapping reachable. */
  private record Unmapper(Arena arena, WeakReference<FileMapping> owner) implements Runnable {
    @Override
    public synchronized void run() {
      if (arena.scope().isAlive()) {
        arena.close();
      }
      PENDING_UNMAPPERS.remove(this);
    }
  }

  /**
   * A collection is forced at this interval, because the garbage collector does not notice when
   * mappings run out. Linux allows 65,530, and the JVM aborts if it needs one more.
   */
  private static final int MAPPINGS_PER_COLLECTION = 8192;

  private static final AtomicInteger MAPPING_COUNT = new AtomicInteger();
  private static final Set<Unmapper> PENDING_UNMAPPERS = ConcurrentHashMap.newKeySet();
  private static final Cleaner CLEANER = Cleaner.create();

  private final MemorySegment memory;
  private final Unmapper unmapper;
  private final Cleaner.Cleanable registration;

  /** Maps {@code byteCount} bytes from {@code position} on. The mapping outlives the channel. */
  @SuppressWarnings("MustBeClosedChecker") // The Unmapper closes the arena.
  FileMapping(FileChannel file, long position, long byteCount) throws IOException {
    if (MAPPING_COUNT.incrementAndGet() % MAPPINGS_PER_COLLECTION == 0) {
      unmapUnreachable();
    }
    Arena arena = Arena.ofShared();
    memory = file.map(FileChannel.MapMode.READ_WRITE, position, byteCount, arena);
    unmapper = new Unmapper(arena, new WeakReference<>(this));
    PENDING_UNMAPPERS.add(unmapper);
    registration = CLEANER.register(this, unmapper);
  }

  /** Returns the mapped memory, which is valid only while this object is reachable. */
  MemorySegment getMemory() {
    return memory;
  }

  /** Unmaps the file. It is idempotent. */
  void close() {
    // The registration runs only once, so it must stay armed if unmapping throws.
    unmapper.run();
    registration.clean();
  }

  /** Unmaps on the calling thread, since the cleaner can fall behind a loop that maps files. */
  private static void unmapUnreachable() {
    System.gc();
    PENDING_UNMAPPERS.stream()
        .filter(unmapper -> unmapper.owner.refersTo(null))
        .forEach(Unmapper::run);
  }
}
