package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.Type;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.codegen.FaultStrategy;
import dev.cleat.internal.ir.codegen.FunctionGenerator;
import dev.cleat.internal.ir.codegen.FunctionSignature;
import dev.cleat.kernels.internal.fusion.StepFunctionWriter;
import dev.cleat.kernels.internal.tensor.codegen.ScopeStack.Scope;
import dev.cleat.kernels.internal.tensor.codegen.VectorSyntax.Value;
import dev.cleat.kernels.internal.tensor.graph.UserFunction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Defines a fused kernel's element functions, and formats their calls. The IR's generator writes
 * each as a scalar function that is called for each lane. On a CPU, whose compiler would not
 * vectorize those calls, the operations of {@link VectorOperations} take whole vectors instead.
 */
final class FunctionWriter {
  /** The strategy for expressions, which cannot fail. */
  private static final class NoFaults implements FaultStrategy {

    @Override
    public String formatReport(int site, String first, String second) {
      throw new IllegalStateException("An element function has no checks, but had site " + site);
    }
  }

  /** Replaces each operand of one operation with the parameter of its position. */
  private static final class OperandReplacer extends Rewriter {
    private int nextId = -1;

    @Override
    protected Expression rewriteExpression(Expression expression) {
      int id = nextId++;
      return id < 0
          ? super.rewriteExpression(expression)
          : new ScalarParameter(id, expression.type());
    }
  }

  private final ScopeStack scopes;
  private final boolean usesVectorOperations;
  private final Map<Object, String> names = new HashMap<>();
  private final StringBuilder definitions = new StringBuilder();
  private final StepFunctionWriter userDefinitions = new StepFunctionWriter();
  private boolean usesTrigonometry;

  FunctionWriter(ScopeStack scopes, boolean usesVectorOperations) {
    this.scopes = scopes;
    this.usesVectorOperations = usesVectorOperations;
  }

  /** Returns the value of {@code body}, and may declare its subexpressions in {@code scope}. */
  String formatCall(Scope scope, Expression body, List<Value> arguments, int laneCount) {
    if (laneCount > 1
        && body.type() == ScalarType.FLOAT
        && body instanceof Expression.Intrinsic(MathFunction function, List<Expression> inputs)
        && (function == MathFunction.SIN || function == MathFunction.COS)
        && inputs.getFirst() instanceof ScalarParameter angle) {
      usesTrigonometry = true;
      return "compute_sine(%s, %s)"
          .formatted(
              arguments.get(angle.id()).formatAsVector(laneCount),
              function == MathFunction.COS ? 1 : 0);
    }
    if (!usesVectorOperations || laneCount == 1 || body.getOperands().isEmpty()) {
      return formatLaneCalls(
          defineFunction(body, arguments), body.type(), arguments, "", laneCount);
    }
    List<Value> operands = new ArrayList<>();
    for (Expression operand : body.getOperands()) {
      if (operand instanceof ScalarParameter parameter) {
        operands.add(arguments.get(parameter.id()));
      } else {
        boolean isConstant = operand instanceof Expression.Constant;
        int operandLaneCount = isConstant ? 1 : laneCount;
        String text =
            formatCall(scope, operand, isConstant ? List.of() : arguments, operandLaneCount);
        operands.add(scopes.declareVariable(scope, operand.type(), operandLaneCount, text));
      }
    }
    String vectorText = VectorOperations.format(body, operands, laneCount);
    if (vectorText != null) {
      return vectorText;
    }
    String name = defineFunction(new OperandReplacer().rewriteExpression(body), operands);
    return formatLaneCalls(name, body.type(), operands, "", laneCount);
  }

  String formatUserCall(UserFunction function, List<Value> arguments, int laneCount) {
    boolean takesFault = function.canFault() && !function.parameters().contains("fault");
    if (names.putIfAbsent(function, "cleat_step" + names.size()) == null) {
      StringJoiner parameters = new StringJoiner(", ");
      for (int i = 0; i < arguments.size(); i++) {
        String type = VectorSyntax.formatType(function.parameterTypes().get(i), 1);
        parameters.add(type + " " + function.parameters().get(i));
      }
      userDefinitions.addFunction(
          function.preludes(),
          "\nINLINE %s %s(%s%s) {\n%s\n}\n"
              .formatted(
                  function.resultType().getTypeName(),
                  names.get(function),
                  parameters,
                  takesFault ? ", uint* fault" : "",
                  function.body()));
    }
    return formatLaneCalls(
        String.valueOf(names.get(function)),
        function.resultType(),
        arguments,
        takesFault ? ", &fault" : "",
        laneCount);
  }

  /** Returns the definitions. Contraction is off, so that fusion does not change any rounding. */
  String formatDefinitions() {
    return """
    #include "dev/cleat/array/exact.h"
    #pragma clang diagnostic error "-Wreturn-type"
    #pragma OPENCL FP_CONTRACT OFF
    """
        + definitions
        + userDefinitions.formatFunctions();
  }

  /** Returns the includes that the calls need, which must follow that of grid.h. */
  String formatVectorIncludes() {
    return usesTrigonometry
        ? "#include \"dev/cleat/kernels/internal/tensor/codegen/trigonometry.h\"\n"
        : "";
  }

  private String defineFunction(Expression body, List<Value> arguments) {
    List<Parameter> parameters = new ArrayList<>();
    List<Type<?>> types = new ArrayList<>();
    for (Value argument : arguments) {
      parameters.add(new ScalarParameter(parameters.size(), argument.type()));
      types.add(Type.named(argument.type().getTypeName()));
    }
    return names.computeIfAbsent(
        List.of(body, types),
        _ -> {
          String name = "cleat_element" + names.size();
          IrFunction function =
              new IrFunction(
                  parameters,
                  List.of(body.type()),
                  List.of(new Statement.Return(List.of(body))),
                  parameters.size(),
                  IrFunction.FloatMode.STRICT);
          FunctionSignature signature =
              new FunctionSignature(name, types, Type.named(body.type().getTypeName()));
          definitions.append(FunctionGenerator.generate(function, signature, new NoFaults()));
          return name;
        });
  }

  private static String formatLaneCalls(
      String name, ScalarType type, List<Value> arguments, String extraArguments, int laneCount) {
    return VectorSyntax.formatLanes(
        type,
        laneCount,
        lane -> {
          StringJoiner call = new StringJoiner(", ", name + "(", extraArguments + ")");
          arguments.forEach(argument -> call.add(argument.formatLane(lane)));
          return call.toString();
        });
  }
}
