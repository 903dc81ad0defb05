package dev.cleat.generated;

/** Thrown by the host model if a launch has undefined arithmetic, or a loop that runs too long. */
final class UnmodeledLaunchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UnmodeledLaunchException(String reason) {
    super(reason);
  }
}
