package dev.cleat.internal.driver.os;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * Prevents drivers from replacing the JVM's signal handlers.
 *
 * <p>The JVM uses signals for null checks, division by zero, safepoints and Ctrl-C. CPU drivers,
 * and the LLVM inside them, install their own handlers when they start or compile. Restoring the
 * JVM's handlers afterwards leaves an interval in which a busy JVM crashes. So those calls run on a
 * dedicated thread with a {@link SigactionFilter}. The driver's worker threads inherit the filter,
 * and no other thread is affected. Without seccomp, the handlers are saved and restored instead.
 */
public final class SignalHandlerGuard {
  /** An upper bound on the size of a {@code struct sigaction}, in 64-bit words. */
  static final int SIGACTION_WORD_COUNT = 32;

  /** Compilers recurse deeply, and a stack overflow in native code crashes the JVM. */
  private static final long STACK_BYTES = 64L << 20;

  private static final String THREAD_NAME = "cleat-compiler";

  private SignalHandlerGuard() {}

  /**
   * Runs {@code call}, which may start a driver or compile, on a new guarded thread, and waits for
   * its result. A nested call stays on the same thread.
   */
  public static <T> T runGuarded(Supplier<T> call) {
    if (Thread.currentThread().getName().equals(THREAD_NAME)) {
      return call.get();
    }
    try {
      return CompletableFuture.supplyAsync(
              () -> callPreservingHandlers(call), SignalHandlerGuard::startThread)
          .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException failure) {
        failure.fillInStackTrace();
        throw failure;
      }
      throw e;
    }
  }

  private static void startThread(Runnable task) {
    Thread.ofPlatform().name(THREAD_NAME).stackSize(STACK_BYTES).daemon().start(task);
  }

  private static <T> T callPreservingHandlers(Supplier<T> call) {
    if (OperatingSystem.IS_WINDOWS || SigactionFilter.tryInstall()) {
      return call.get();
    }
    synchronized (SignalHandlerGuard.class) {
      long[][] savedActions = new long[SigactionFilter.FIRST_REALTIME_SIGNAL][SIGACTION_WORD_COUNT];
      for (int signal = 1; signal < savedActions.length; signal++) {
        Libc.call("sigaction", signal, 0, savedActions[signal]);
      }
      try {
        return call.get();
      } finally {
        for (int signal = 1; signal < savedActions.length; signal++) {
          Libc.call("sigaction", signal, savedActions[signal], 0);
        }
      }
    }
  }
}
