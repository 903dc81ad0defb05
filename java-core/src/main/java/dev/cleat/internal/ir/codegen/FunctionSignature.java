package dev.cleat.internal.ir.codegen;

import dev.cleat.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The OpenCL C signature of a plain function. A struct or a vector stands for as many consecutive
 * scalars of the IR function as its {@code ElementLayout} has fields. A half is passed as a float.
 *
 * @param name the function's name
 * @param parameterTypes the types that cover the scalar parameters, in order
 * @param resultType the type that covers the results, or null to return each through a pointer
 */
public record FunctionSignature(
    String name, List<Type<?>> parameterTypes, @Nullable Type<?> resultType) {
  public FunctionSignature {
    parameterTypes = List.copyOf(parameterTypes);
  }
}
