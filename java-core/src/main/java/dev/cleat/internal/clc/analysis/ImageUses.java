package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Symbol;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The built-in functions to which a kernel passes each image, itself or through helpers. */
public final class ImageUses {
  private final ParsedProgram program;
  private final Declaration.Function kernel;

  /** For each image parameter of any function, the first call of each built-in, by its name. */
  private final Map<Symbol, Map<String, Expression.BuiltinCall>> callsByImage = new HashMap<>();

  public ImageUses(ParsedProgram program, Declaration.Function kernel) {
    this.program = program;
    this.kernel = kernel;
    // Callees come first, and an image can only be a parameter, so one pass suffices.
    for (Declaration.Function function : program.callGraph().findReachable(kernel.symbol())) {
      Nodes.listPreorder(function).forEach(this::recordNode);
    }
  }

  /** Returns one call of each built-in function that receives a parameter of the kernel. */
  public List<Expression.BuiltinCall> getCalls(int parameterIndex) {
    return List.copyOf(getCallsOf(kernel.parameters().get(parameterIndex).symbol()).values());
  }

  private void recordNode(Node node) {
    if (node instanceof Expression.BuiltinCall call
        && !call.arguments().isEmpty()
        && call.arguments().getFirst()
            instanceof Expression.Identifier(_, CType.Image _, var image)) {
      getCallsOf(image).putIfAbsent(call.name(), call);
    } else if (node instanceof Expression.Call call) {
      program
          .callGraph()
          .findDefinition(call.function())
          .ifPresent(callee -> recordArguments(call.arguments(), callee.parameters()));
    }
  }

  private void recordArguments(List<Expression> arguments, List<Declaration.Variable> parameters) {
    for (int i = 0; i < Math.min(arguments.size(), parameters.size()); i++) {
      if (arguments.get(i) instanceof Expression.Identifier(_, CType.Image _, var image)) {
        getCallsOf(parameters.get(i).symbol()).forEach(getCallsOf(image)::putIfAbsent);
      }
    }
  }

  private Map<String, Expression.BuiltinCall> getCallsOf(Symbol image) {
    return callsByImage.computeIfAbsent(image, _ -> new LinkedHashMap<>());
  }
}
