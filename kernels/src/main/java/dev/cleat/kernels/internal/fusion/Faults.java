package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ObjLongConsumer;

/**
 * Carries faults, such as an overflow in a user's function, from a kernel to the host, and throws
 * them as exceptions. The codes are the {@code FAULT_} macros of exact.h.
 */
public final class Faults {
  public static final int NONE = 0;
  private static final int DIVISION_BY_ZERO = 1;
  private static final int OVERFLOW = 2;
  public static final int INDEX_OUT_OF_BOUNDS = 4;
  private static final int MAX_CODE = INDEX_OUT_OF_BOUNDS;

  /**
   * The code of a generated step's first check. Such codes are thrown as {@code FAULT_RANGE}, and
   * {@link PipelineRun} then replaces the exception by that of the check.
   */
  static final int FIRST_SITE_CODE = MAX_CODE + 1;

  private Faults() {}

  /**
   * Runs a launch, and returns the highest fault code that it reported, or {@link #NONE}.
   *
   * <p>There is one flag for each code, which the kernel sets to a random 64-bit nonce. Memory that
   * is uninitialized practically never holds that value, so no command has to clear the flags.
   *
   * @param canFault whether to wait for the kernel and read the flags
   * @param launch takes the arguments for {@code FAULT_PARAMETERS}: the flags, which the caller's
   *     scope closes, and the nonce
   */
  public static int launchAndGetFault(
      Context context, boolean canFault, ObjLongConsumer<Buffer<long[]>> launch) {
    Buffer<long[]> flags = context.uninitialized(Type.LONG, MAX_CODE);
    long nonce = canFault ? ThreadLocalRandom.current().nextLong() : 0;
    launch.accept(flags, nonce);
    long[] flagValues = canFault ? flags.read() : new long[0];
    int code = flagValues.length;
    while (code > NONE && flagValues[code - 1] != nonce) {
      code--;
    }
    return code;
  }

  /** Throws the exception for a fault code, unless that is {@link #NONE}. */
  public static void throwIfFault(int code) {
    // The first two messages are those of Clojure's division and of Math.addExact.
    switch (code) {
      case NONE -> {}
      case DIVISION_BY_ZERO -> throw new ArithmeticException("Divide by zero");
      case OVERFLOW -> throw new ArithmeticException("long overflow");
      case INDEX_OUT_OF_BOUNDS -> throw new IndexOutOfBoundsException("An index is out of bounds.");
      // FAULT_RANGE, and the codes of a generated step's checks.
      default -> throw new ArithmeticException("Value out of range for its type");
    }
  }
}
