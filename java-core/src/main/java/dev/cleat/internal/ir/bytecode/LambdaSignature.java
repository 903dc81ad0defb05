package dev.cleat.internal.ir.bytecode;

import dev.cleat.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a compiled lambda receives its operands and returns its result. */
public sealed interface LambdaSignature {
  /** A kernel, whose operands are the work-item's global IDs. */
  enum Kernel implements LambdaSignature {
    INSTANCE
  }

  /**
   * A function of values. Its first parameters are the scalars of {@code parameterTypes}.
   *
   * @param parameterTypes the element type of each operand: a scalar, or the struct of a record
   * @param resultType the type of the result, or null to derive it from the lambda
   */
  record Values(List<Type<?>> parameterTypes, @Nullable Type<?> resultType)
      implements LambdaSignature {
    public Values {
      parameterTypes = List.copyOf(parameterTypes);
    }
  }
}
