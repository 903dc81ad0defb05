package dev.cleat.bits;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Interrupts an operation at an arbitrary point of its execution. */
public final class Interrupts {
  private static final int DEFAULT_DELAY_MILLIS = 30;
  private static final int TIMEOUT_SECONDS = 60;

  private Interrupts() {}

  /** Runs the operation once to build its kernels, and then repeats it until it is interrupted. */
  public static void warmUpAndInterrupt(Runnable operation) {
    operation.run();
    interruptAfter(DEFAULT_DELAY_MILLIS, operation);
  }

  /** Repeats the operation until the interrupt makes it throw, and then clears the interrupt. */
  public static void interruptAfter(int delayMillis, Runnable operation) {
    CompletableFuture<Void> interruptSent =
        CompletableFuture.runAsync(
            Thread.currentThread()::interrupt,
            CompletableFuture.delayedExecutor(delayMillis, TimeUnit.MILLISECONDS));
    long startNanos = System.nanoTime();
    try {
      while (System.nanoTime() - startNanos < TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS)) {
        operation.run();
      }
    } finally {
      interruptSent.join();
      Thread.interrupted();
    }
  }
}
