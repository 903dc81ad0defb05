package dev.cleat.internal.util;

/** Throws what a user's device code would throw on the host, which can be any throwable. */
public final class Throwables {
  private Throwables() {}

  /** Throws {@code exception}, even if it is checked. The result lets a caller write a throw. */
  @SuppressWarnings("unchecked") // The cast is erased.
  public static <T extends Throwable> RuntimeException rethrow(Throwable exception) throws T {
    throw (T) exception;
  }
}
