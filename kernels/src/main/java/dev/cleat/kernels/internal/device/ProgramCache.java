package dev.cleat.kernels.internal.device;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Program;
import dev.cleat.Source;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A context's most recently used library programs, with their kernels. Each distinct user function
 * creates a program, so the cache needs a bound. An evicted program is not closed, since another
 * thread may be about to launch its kernel. The garbage collector releases it.
 */
final class ProgramCache {
  private static final int MAX_PROGRAM_COUNT = 512;

  /** The library's kernels run unchecked, except in a test run that sets this variable to 1. */
  private static final boolean CHECKS_LIBRARY = "1".equals(System.getenv("CLEAT_CHECK_LIBRARY"));

  private final class Entry {
    final Map<String, Kernel> kernels = new ConcurrentHashMap<>();
    volatile long lastAccessTime = insertionCount;
    private @Nullable Program program;

    /** Threads that need the same program wait for one build. */
    synchronized Kernel createKernel(
        Supplier<Source> source, String kernelName, boolean checksBounds) {
      if (program == null) {
        program = context.program(source.get().withBoundsChecks(checksBounds || CHECKS_LIBRARY));
      }
      return kernels.computeIfAbsent(kernelName, program::kernel);
    }
  }

  private final Context context;
  private final int maxProgramCount;
  private final Map<Object, Entry> entries = new ConcurrentHashMap<>();

  /** The logical clock of the LRU order. It advances only on a miss, so a hit needs no lock. */
  private volatile long insertionCount;

  ProgramCache(Context context, int maxProgramCount) {
    this.context = context;
    this.maxProgramCount = maxProgramCount;
  }

  static ProgramCache of(Context context) {
    return context.cached(ProgramCache.class, () -> new ProgramCache(context, MAX_PROGRAM_COUNT));
  }

  /**
   * Returns a kernel of the program for {@code key}, which is built from {@code source} on a miss.
   */
  Kernel getKernel(Object key, Supplier<Source> source, String kernelName, boolean checksBounds) {
    Entry cached = entries.get(key);
    Entry entry = cached != null ? cached : insertEntry(key);
    if (entry.lastAccessTime != insertionCount) {
      entry.lastAccessTime = insertionCount;
    }
    Kernel kernel = entry.kernels.get(kernelName);
    return kernel != null
        ? kernel
        : context.unscoped(() -> entry.createKernel(source, kernelName, checksBounds));
  }

  private synchronized Entry insertEntry(Object key) {
    if (!entries.containsKey(key)) {
      if (entries.size() >= maxProgramCount) {
        evictLeastRecentlyUsed();
      }
      insertionCount = insertionCount + 1;
    }
    return entries.computeIfAbsent(key, _ -> new Entry());
  }

  private void evictLeastRecentlyUsed() {
    entries.entrySet().stream()
        .min(Comparator.comparingLong(entry -> entry.getValue().lastAccessTime))
        .ifPresent(oldest -> entries.remove(oldest.getKey()));
    // The garbage collector cannot see the driver's memory, so request a collection after every
    // maxProgramCount insertions.
    if ((insertionCount + 1) % maxProgramCount == 0) {
      System.gc();
    }
  }
}
