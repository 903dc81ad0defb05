package dev.cleat.kernels.internal.fusion;

import dev.cleat.Type;
import dev.cleat.array.Code;
import dev.cleat.array.Fn;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.CompiledLambda;
import dev.cleat.internal.ir.bytecode.LambdaCache;
import dev.cleat.internal.ir.bytecode.LambdaSignature;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A function that is a Java lambda. Its step is generated once for each compilation of the lambda,
 * and each use binds the current captures to it.
 *
 * @param resultType the type of the result, or null for the type that the lambda returns
 */
public record LambdaFunction(Serializable lambda, @Nullable Type<?> resultType) implements Fn {
  public LambdaFunction {
    Objects.requireNonNull(lambda, "function");
  }

  @Override
  public Code compile(List<Type<?>> argumentTypes) {
    LambdaCache.Binding binding =
        LambdaCache.bind(lambda, new LambdaSignature.Values(argumentTypes, resultType));
    return getStep(binding.code(), argumentTypes).bind(Arrays.asList(binding.captures()));
  }

  private static IrStep getStep(CompiledLambda code, List<Type<?>> elementTypes) {
    if (code.getAttachment() instanceof IrStep known) {
      return known;
    }
    IrFunction function = code.getUnit().function();
    int operandCount =
        elementTypes.stream().mapToInt(type -> ElementLayout.of(type).fields().size()).sum();
    List<Parameter> parameters = new ArrayList<>(function.parameters());
    // A step ignores the type of an array, which it takes from the captured value.
    List<Type<?>> constantTypes =
        parameters.stream()
            .skip(operandCount)
            .<Type<?>>map(capture ->
                capture instanceof ScalarParameter scalar
                    ? Type.named(scalar.type().getTypeName())
                    : Type.UCHAR)
            .toList();
    parameters.add(operandCount, new ScalarParameter(function.idCount(), ScalarType.LONG));
    IrFunction withIndex =
        new IrFunction(
            parameters,
            function.resultTypes(),
            function.body(),
            function.idCount() + 1,
            function.floatMode());
    IrStep step =
        IrStep.generate(
            new IrUnit(withIndex, code.getUnit().debugInfo(), code.getUnit().statementCount()),
            new IrStep.Signature(
                List.copyOf(elementTypes),
                constantTypes,
                Objects.requireNonNull(code.getResultType())));
    code.setAttachment(step);
    return step;
  }
}
