package dev.cleat.bits;

import dev.cleat.kernels.internal.progress.ProgressBar;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A listener for the progress of long operations on bit matrices. The default is {@link #bar}.
 *
 * <p>An operation that ends within a tenth of a second reports nothing. A longer one reports about
 * ten times a second, on the thread that runs it, with fractions that never decrease. It reports 1
 * when it ends, whether it succeeded or not. A buffer that a listener creates is closed with the
 * operation's temporary buffers, unless it is {@linkplain dev.cleat.Context#unscoped unscoped}.
 *
 * <p>{@link Thread#interrupt} stops a long operation with a {@link CancellationException}, and the
 * thread stays interrupted. An exception from {@link #update} stops it too. In both cases its
 * memory is released and its inputs are unchanged.
 */
@FunctionalInterface
public interface Progress {
  /**
   * Receives one report.
   *
   * @param operation the operation's name, such as {@code "echelon form"}
   * @param fraction the completed fraction of the work, from 0 to 1
   */
  void update(String operation, double fraction);

  /**
   * {@return a listener that draws a progress bar on standard error} The bar appears after half a
   * second, and is erased at the end. It draws nothing unless standard error is a terminal.
   */
  static Progress bar() {
    return ProgressBar.STANDARD_ERROR;
  }

  /** {@return a listener that ignores all reports} */
  static Progress silent() {
    return (_, _) -> {};
  }

  /** Makes this the listener for all threads, except within {@link #during}. */
  default void makeDefault() {
    ProgressTracker.setDefaultListener(this);
  }

  /**
   * Calls a function on the current thread, with this listener for the operations that it runs.
   *
   * @param <T> the type of the result
   * @param work the function to call
   * @return the result of {@code work}
   */
  default <T extends @Nullable Object> T during(Supplier<T> work) {
    return ProgressTracker.callWithListener(this, Objects.requireNonNull(work));
  }
}
