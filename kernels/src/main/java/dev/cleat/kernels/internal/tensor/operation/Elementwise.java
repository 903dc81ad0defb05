package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Applies elementwise functions. Each operand is a {@link Node}, a number or a Boolean. */
public final class Elementwise {
  private record FunctionKey(Operator operator, Type<?> type) {}

  private static final Map<FunctionKey, ElementFunction> FUNCTIONS = new ConcurrentHashMap<>();
  private static final Map<Type<?>, ElementFunction> SELECTIONS = new ConcurrentHashMap<>();

  private Elementwise() {}

  /** Applies {@code operator} to two nodes or scalars, or to one if it is unary. */
  public static Node applyOperator(Context context, Operator operator, Object... operands) {
    Type<?> type = selectOperandType(context, operator, operands);
    if (operator == Operator.POW && operands[1] instanceof Number exponent) {
      if (exponent.doubleValue() == 2) {
        return applyOperator(context, Operator.SQUARE, convertOperand(context, type, operands[0]));
      }
      if (exponent.doubleValue() < 0 && ElementTypes.isInteger(type)) {
        throw new IllegalArgumentException(
            "exponent must be non-negative for a base of type %s, but was %s."
                .formatted(type, exponent));
      }
    }
    Node[] inputs = new Node[operands.length];
    for (int i = 0; i < inputs.length; i++) {
      inputs[i] = convertOperand(context, type, operands[i]);
    }
    Fn procedure = Procedures.findProcedure(operator, type);
    if (procedure != null) {
      return Nodes.applyUserFunction(procedure, inputs);
    }
    ElementFunction function =
        FUNCTIONS.computeIfAbsent(
            new FunctionKey(operator, type), _ -> createFunction(operator, type, inputs.length));
    return Nodes.apply(
        function, operator.domain == Operator.Domain.PREDICATE ? Type.BOOL : type, inputs);
  }

  /** Returns {@code ifTrue} where {@code condition} is not zero, and {@code ifFalse} elsewhere. */
  public static Node selectWhere(Node condition, Object ifTrue, Object ifFalse) {
    Context context = condition.getContext();
    Type<?> type = TypePromotion.promoteOperands(context, List.of(ifTrue, ifFalse));
    return Nodes.apply(
        SELECTIONS.computeIfAbsent(type, Elementwise::createSelection),
        type,
        Nodes.convert(condition, Type.BOOL),
        convertOperand(context, type, ifTrue),
        convertOperand(context, type, ifFalse));
  }

  /**
   * Applies a user's function. A real scalar takes the floating-point type of the nodes, if any.
   */
  public static Node applyUserFunction(Context context, Fn function, List<?> operands) {
    List<Node> realNodes =
        operands.stream()
            .filter(Node.class::isInstance)
            .map(Node.class::cast)
            .filter(node -> ElementTypes.isFloatingPoint(node.getType()))
            .toList();
    Node[] inputs = new Node[operands.size()];
    for (int i = 0; i < inputs.length; i++) {
      Object operand = operands.get(i);
      if (operand instanceof Node node) {
        inputs[i] = node;
      } else {
        Type<?> type = TypePromotion.getDefaultType(context, operand);
        if (ElementTypes.isFloatingPoint(type) && !realNodes.isEmpty()) {
          type = ElementTypes.getComputeType(TypePromotion.promoteOperands(context, realNodes));
        }
        inputs[i] = Scalars.createNode(context, type, operand);
      }
    }
    return Nodes.applyUserFunction(function, inputs);
  }

  /** Applies a binary {@code operator} in the context of {@code left}. */
  static Node applyOperator(Operator operator, Node left, Object right) {
    return applyOperator(left.getContext(), operator, left, right);
  }

  private static Type<?> selectOperandType(Context context, Operator operator, Object[] operands) {
    if (operator.domain == Operator.Domain.LOGICAL) {
      return Type.BOOL;
    }
    Type<?> type = TypePromotion.promoteOperands(context, Arrays.asList(operands));
    return switch (operator.domain) {
      case ANY, LOGICAL -> type;
      case NUMBER -> checkType(!ElementTypes.isBool(type), operator, "a numeric", type);
      case INTEGER -> checkType(ElementTypes.isInteger(type), operator, "an integer", type);
      case BITS ->
          checkType(ElementTypes.isIntegerOrBool(type), operator, "an integer or bool", type);
      case REAL ->
          ElementTypes.isFloatingPoint(type) ? type : TypePromotion.getDefaultRealType(context);
      case PREDICATE -> widenToFitScalars(type, operands);
    };
  }

  /** Lets a comparison such as {@code uchar > -1} have its mathematical result. */
  private static Type<?> widenToFitScalars(Type<?> type, Object[] operands) {
    for (Object operand : operands) {
      if (operand instanceof Number && !Scalars.fitsType(type, operand)) {
        return ElementTypes.isInteger(type)
            ? ElementTypes.widenTo64Bits(type)
            : ElementTypes.getComputeType(type);
      }
    }
    return type;
  }

  private static Type<?> checkType(
      boolean isValid, Operator operator, String expected, Type<?> type) {
    if (!isValid) {
      throw new IllegalArgumentException(
          "%s needs %s type, but got %s. Convert an operand with astype."
              .formatted(operator.getName(), expected, type));
    }
    return type;
  }

  private static Node convertOperand(Context context, Type<?> type, Object operand) {
    return operand instanceof Node node
        ? Nodes.convert(node, type)
        : Scalars.createNode(context, type, operand);
  }

  private static ElementFunction createFunction(Operator operator, Type<?> type, int arity) {
    Expression x = new ScalarParameter(0, Scalars.getComputeType(type));
    Expression y = new ScalarParameter(arity - 1, x.type());
    return new ElementFunction(
        operator.getName(),
        operator == Operator.NEXTAFTER && type.equals(Type.HALF)
            ? Formulas.findNextHalf(x, y)
            : operator.formula.build(x, y));
  }

  private static ElementFunction createSelection(Type<?> type) {
    ScalarType valueType = Scalars.getComputeType(type);
    return new ElementFunction(
        "where",
        new Select(
            new ScalarParameter(0, ScalarType.BOOL),
            new ScalarParameter(1, valueType),
            new ScalarParameter(2, valueType)));
  }
}
