package dev.cleat.kernels.internal.tensor.builder;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Code;
import dev.cleat.array.Fn;
import dev.cleat.array.Pipeline;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.PipelineSignature;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import dev.cleat.kernels.internal.tensor.graph.UserFunction;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies users' functions to tensors. A function of numbers alone is fused. One that needs bounds
 * checks, can throw from Java or Clojure code, or captures a buffer or a struct, runs at once as a
 * {@link Pipeline}, which also fixes the values that it captures.
 */
final class UserFunctions {
  private static final String INDEX_PARAMETER = "index";

  private UserFunctions() {}

  /** Applies a function to inputs that have one shape. */
  static Node apply(Fn function, List<Node> inputs) {
    Node first = inputs.getFirst();
    Context context = first.getContext();
    List<Type<?>> types = inputs.stream().<Type<?>>map(Node::getType).toList();
    PipelineSignature signature =
        new BoundPipeline(context, 0, new PipelineSignature(types, List.of()), List.of())
            .map(function)
            .signature();
    ElementTypes.checkScalar(signature.getValueType(), "The function's result");
    Code code =
        function.compile(types.stream().<Type<?>>map(ElementTypes::getComputeType).toList());
    if (signature.hasCheckedStep()
        || !code.constants().stream().allMatch(UserFunctions::isScalar)) {
      return runPipeline(function, inputs);
    }
    List<Node> operands = new ArrayList<>(inputs);
    code.constants().forEach(constant -> operands.add(createScalar(context, constant)));
    List<String> parameters = new ArrayList<>(code.parameters());
    if (!parameters.contains(INDEX_PARAMETER) && mentionsIndex(code)) {
      parameters.add(INDEX_PARAMETER);
      operands.add(Views.reshape(Nodes.createRange(context, first.getSize()), first.getShape()));
    }
    UserFunction step =
        new UserFunction(
            parameters,
            operands.stream().map(node -> ElementFunction.getComputeType(node.getType())).toList(),
            ElementFunction.getComputeType(code.result()),
            code.body(),
            code.preludes(),
            signature.canFault());
    return Nodes.createNode(
        context, code.result(), first.getShape(), new Operation.UserStep(step, operands));
  }

  private static Node runPipeline(Fn function, List<Node> inputs) {
    Node first = inputs.getFirst();
    Buffer<?>[] others = inputs.stream().skip(1).map(Evaluator::evaluate).toArray(Buffer<?>[]::new);
    Pipeline<?> pipeline = Pipeline.of(Evaluator.evaluate(first), others).map(function);
    Buffer<?> result = first.getContext().unscoped(pipeline::toBuffer);
    return Nodes.fromBuffer(result, first.getShape());
  }

  /** A macro of a prelude may expand to the name. */
  private static boolean mentionsIndex(Code code) {
    return code.body().contains(INDEX_PARAMETER)
        || code.preludes().stream()
            .anyMatch(prelude -> prelude.contains("define") && prelude.contains(INDEX_PARAMETER));
  }

  private static boolean isScalar(Type.Value constant) {
    Type<?> type = constant.type();
    return constant.element() instanceof Number
        && (ElementTypes.isInteger(type) || type.equals(Type.FLOAT) || type.equals(Type.DOUBLE));
  }

  private static Node createScalar(Context context, Type.Value constant) {
    ScalarType type = ElementFunction.getComputeType(constant.type());
    Number number = (Number) constant.element();
    return Nodes.createScalar(
        context,
        constant.type(),
        type.isFloatingPoint()
            ? Constant.ofReal(type, number.doubleValue())
            : Constant.ofNumber(type, number.longValue()));
  }
}
