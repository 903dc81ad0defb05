package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Rewriter;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.ast.TranslationUnit;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Gives each kernel without parameters an unused one. When NVIDIA's compiler is asked for
 * signatures, it writes an empty list for such a kernel, which its own assembler then rejects. This
 * pass applies to the whole program, so it is not part of the {@link PassPipeline}.
 */
public final class DummyParameterPass extends Rewriter {
  /** The name of the added parameter, an {@code int}. */
  public static final String DUMMY_PARAMETER = "cleat_dummy";

  private final Set<Symbol.Function> kernels;

  private DummyParameterPass(TranslationUnit unit) {
    kernels =
        unit.getFunctions().stream()
            .filter(function -> function.isKernel() && function.parameters().isEmpty())
            .map(Declaration.Function::symbol)
            .collect(Collectors.toSet());
  }

  public static TranslationUnit apply(TranslationUnit unit) {
    return new DummyParameterPass(unit).rewriteUnit(unit);
  }

  @Override
  public Declaration.Function rewriteFunction(Declaration.Function function) {
    Declaration.Function rewritten = super.rewriteFunction(function);
    if (!kernels.contains(function.symbol())) {
      return rewritten;
    }
    QualifiedType type = QualifiedType.of(CType.Scalar.INT);
    return rewritten.withParameters(
        List.of(Templates.createParameter(function.location(), type, DUMMY_PARAMETER)));
  }

  @Override
  public Expression rewriteExpression(Expression expression) {
    if (expression instanceof Expression.Call(var location, var type, var function, _)
        && kernels.contains(function)) {
      Expression zero = new Expression.IntegerLiteral(location, CType.Scalar.INT, "0", 0);
      return new Expression.Call(location, type, function, List.of(zero));
    }
    return super.rewriteExpression(expression);
  }
}
