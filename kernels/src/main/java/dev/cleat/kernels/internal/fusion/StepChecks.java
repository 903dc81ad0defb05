package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.array.Code;
import dev.cleat.array.Fn;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Decides which functions of a pipeline are bounds-checked. Most are plain arithmetic, and their
 * programs are built without any analysis.
 */
public final class StepChecks {
  private record TrustedFunction(Fn function) implements Fn {
    @Override
    public Code compile(List<Type<?>> argumentTypes) {
      return function.compile(argumentTypes);
    }
  }

  /** Matches a subscript, a loop, or an include of code that is not Cleat's. */
  private static final Pattern UNSAFE_CODE =
      Pattern.compile("\\[|\\b(for|while|goto)\\b|#\\s*include\\s*+(?!\"(dev/)?cleat/)");

  private static final List<String> UNSAFE_CODE_HINTS = List.of("[", "for", "while", "goto", "#");

  private StepChecks() {}

  /** Marks one of the library's own functions, whose indices are valid by construction. */
  public static Fn markTrusted(Fn function) {
    return new TrustedFunction(function);
  }

  /** Returns whether {@code code}, which {@code function} generated, may fault or loop forever. */
  static boolean needsChecks(Fn function, Code code) {
    if (function instanceof TrustedFunction || IrStep.isBoundedStep(code)) {
      return false;
    }
    for (Type.Value constant : code.constants()) {
      if (constant.element() instanceof Buffer<?> || constant.element() instanceof DeferredBuffer) {
        return true;
      }
    }
    return containsUnsafeCode(code.body())
        || code.preludes().stream().anyMatch(StepChecks::containsUnsafeCode);
  }

  /** Each use of a function calls this, so substring searches precede the slower pattern. */
  private static boolean containsUnsafeCode(String text) {
    return UNSAFE_CODE_HINTS.stream().anyMatch(text::contains) && UNSAFE_CODE.matcher(text).find();
  }
}
