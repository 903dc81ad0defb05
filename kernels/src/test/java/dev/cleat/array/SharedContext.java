package dev.cleat.array;

import dev.cleat.Context;

/**
 * One context for the tests that do not depend on the kernel variant, so that they share builds.
 */
final class SharedContext {
  static final Context CL = Context.open();

  private SharedContext() {}
}
