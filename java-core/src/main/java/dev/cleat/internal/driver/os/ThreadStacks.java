package dev.cleat.internal.driver.os;

import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.function.Supplier;

/** Sets the stack size of the threads that native libraries create. Linux only. */
public final class ThreadStacks {
  /** An upper bound on the size of a {@code pthread_attr_t}, in 64-bit words. */
  private static final int ATTRIBUTES_WORD_COUNT = 32;

  private ThreadStacks() {}

  /** Runs {@code call} while the process's default stack size is at least {@code stackBytes}. */
  public static <T> T callWithMinimumDefaultSize(long stackBytes, Supplier<T> call) {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = arena.allocate(ValueLayout.JAVA_LONG, ATTRIBUTES_WORD_COUNT).address();
      long[] previousBytes = new long[1];
      Libc.call("pthread_getattr_default_np", attributes);
      Libc.call("pthread_attr_getstacksize", attributes, previousBytes);
      setDefaultSize(attributes, Math.max(previousBytes[0], stackBytes));
      try {
        return call.get();
      } finally {
        setDefaultSize(attributes, previousBytes[0]);
        Libc.call("pthread_attr_destroy", attributes);
      }
    }
  }

  private static void setDefaultSize(long attributes, long stackBytes) {
    Libc.call("pthread_attr_setstacksize", attributes, stackBytes);
    Libc.call("pthread_setattr_default_np", attributes);
  }
}
