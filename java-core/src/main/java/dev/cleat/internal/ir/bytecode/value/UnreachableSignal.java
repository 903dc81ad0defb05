package dev.cleat.internal.ir.bytecode.value;

/** Ends the translation of a basic block after an operation that never completes normally. */
public final class UnreachableSignal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UnreachableSignal() {
    super(null, null, false, false);
  }

  /** Runs a translation, which may end early with this signal. */
  public static void runUntilThrown(Runnable translation) {
    try {
      translation.run();
    } catch (UnreachableSignal _) {
      // The fault is emitted, and no code follows it.
    }
  }
}
