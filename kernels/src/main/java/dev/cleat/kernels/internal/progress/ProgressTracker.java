package dev.cleat.kernels.internal.progress;

import dev.cleat.bits.Progress;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one run of a long operation: reports to the current {@link Progress} listener, and checks
 * for interrupts.
 *
 * <p>Launches return before the device has run them, so an operation must periodically wait for the
 * device and then call {@link #advance}. A tracker that is nested in another on the same thread
 * checks for interrupts, but does not report.
 */
public final class ProgressTracker implements AutoCloseable {
  /** The minimum time before the first report, and between two reports. */
  static final Duration REPORT_INTERVAL = Duration.ofMillis(100);

  /** Listeners treat a fraction of 1 as the end, so only {@link #close} reports it. */
  private static final double MAX_INCOMPLETE_FRACTION = 0.999;

  private static final ScopedValue<Progress> SCOPED_LISTENER = ScopedValue.newInstance();
  private static final ThreadLocal<@Nullable ProgressTracker> OUTERMOST = new ThreadLocal<>();

  private static volatile Progress defaultListener = ProgressBar.STANDARD_ERROR;

  private final String operation;
  private final double totalWork;
  private final LongSupplier nanoClock;

  /** Null if this tracker is nested in another. */
  private final @Nullable Progress listener;

  private double completedWork;
  private long lastReportNanos;
  private boolean hasReported;

  ProgressTracker(String operation, double totalWork, LongSupplier nanoClock) {
    this.operation = operation;
    this.totalWork = totalWork;
    this.nanoClock = nanoClock;
    checkInterrupt();
    lastReportNanos = nanoClock.getAsLong();
    if (OUTERMOST.get() == null) {
      listener = SCOPED_LISTENER.orElse(defaultListener);
      OUTERMOST.set(this);
    } else {
      listener = null;
    }
  }

  /**
   * Starts tracking an operation on the calling thread.
   *
   * @param operation the name that listeners receive
   * @param totalWork the expected amount of work, in the unit that {@link #advance} is given
   * @throws CancellationException if the thread is interrupted
   */
  public static ProgressTracker start(String operation, double totalWork) {
    return new ProgressTracker(operation, totalWork, System::nanoTime);
  }

  /** Sets the listener for all operations outside {@link #callWithListener}. */
  public static void setDefaultListener(Progress listener) {
    defaultListener = listener;
  }

  /** Calls {@code action}, and reports the operations that it starts on this thread. */
  public static <T extends @Nullable Object> T callWithListener(
      Progress listener, Supplier<T> action) {
    return ScopedValue.where(SCOPED_LISTENER, listener).call(action::get);
  }

  /**
   * Adds to the completed work, and reports if {@link #REPORT_INTERVAL} has elapsed.
   *
   * @throws CancellationException if the thread is interrupted
   */
  public void advance(double work) {
    checkInterrupt();
    completedWork += work;
    long nowNanos = nanoClock.getAsLong();
    if (listener != null && nowNanos - lastReportNanos >= REPORT_INTERVAL.toNanos()) {
      lastReportNanos = nowNanos;
      hasReported = true;
      listener.update(
          operation,
          totalWork > 0 ? Math.min(completedWork / totalWork, MAX_INCOMPLETE_FRACTION) : 0);
    }
  }

  @Override
  public void close() {
    if (listener != null) {
      OUTERMOST.remove();
      if (hasReported) {
        listener.update(operation, 1);
      }
    }
  }

  private void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException(
          "Interrupted: "
              + operation
              + ". Its inputs are unchanged, but a target may be partly written.");
    }
  }
}
