package dev.cleat.internal.util;

import dev.cleat.CleatException;
import java.util.function.Supplier;

/** Appends an operation's own advice to the allocator's out-of-memory errors. */
public final class OutOfMemoryAdvice {
  /** The start of every message that reports exhausted device memory. */
  public static final String MESSAGE_PREFIX = "Out of device memory: ";

  private OutOfMemoryAdvice() {}

  /**
   * Returns the result of {@code operation}. If it runs out of device memory, the exception's
   * message ends with {@code advice}. Nested calls append the same advice only once.
   */
  public static <T> T callWithAdvice(String advice, Supplier<T> operation) {
    try {
      return operation.get();
    } catch (CleatException e) {
      String message = String.valueOf(e.getMessage());
      if (!message.startsWith(MESSAGE_PREFIX) || message.endsWith(advice)) {
        throw e;
      }
      CleatException withAdvice = new CleatException(message + "\n" + advice);
      withAdvice.setStackTrace(e.getStackTrace());
      throw withAdvice;
    }
  }
}
