package dev.cleat.internal.ir.bytecode.classfile;

/**
 * Says why code cannot run on a device. The compiler adds the source location, and throws an {@link
 * IllegalArgumentException} instead.
 */
public final class UnsupportedCodeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** {@code reason} completes a sentence whose subject is the code, as in "uses a string". */
  public UnsupportedCodeException(String reason) {
    super(reason);
  }

  public UnsupportedCodeException(String reason, Throwable cause) {
    super(reason, cause);
  }
}
