package dev.cleat.kernels.internal.device;

import dev.cleat.CleatException;
import dev.cleat.Context;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/**
 * The conditions for using a product kernel with inline assembly. Such a kernel relies on more than
 * OpenCL guarantees, so it must pass a self-test, and a system property can disable it.
 */
public final class AssemblyVariants {
  private AssemblyVariants() {}

  /** Whether the system property, a list of names in any case, contains {@code variantName}. */
  public static boolean isSkipped(String propertyName, String variantName) {
    String skippedNames = System.getProperty(propertyName, "").toUpperCase(Locale.ROOT);
    return List.of(skippedNames.split("[, ]+", -1)).contains(variantName);
  }

  /**
   * Returns whether a variant builds, runs and is correct. Logs a warning otherwise.
   *
   * @param selfTest runs the variant, and returns whether its product is correct
   */
  public static boolean runSelfTest(
      Context context, String loggerName, String variantName, BooleanSupplier selfTest) {
    String failure = "the product is wrong.";
    try {
      if (selfTest.getAsBoolean()) {
        return true;
      }
    } catch (CleatException | IllegalArgumentException e) {
      failure = String.valueOf(e.getMessage());
    }
    System.getLogger(loggerName)
        .log(
            Level.WARNING,
            "Products on %s use a slower kernel, because %s failed its self-test: %s"
                .formatted(context.device().name(), variantName, failure));
    return false;
  }
}
