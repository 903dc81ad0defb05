package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.analysis.Lvalues;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.UnaryOperator;
import dev.cleat.internal.clc.range.Operators.Operand;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Evaluates expressions on abstract values, applies their side effects, and visits their sites. */
final class ExpressionInterpreter {
  private final Analysis analysis;
  private final Conversions conversions;
  private final State state;
  private final Function<Statement, Value> statementInterpreter;

  ExpressionInterpreter(
      Analysis analysis, State state, Function<Statement, Value> statementInterpreter) {
    this.analysis = analysis;
    this.state = state;
    this.statementInterpreter = statementInterpreter;
    conversions = analysis.conversions;
  }

  /** Returns the value of an expression. That of an array is its address. */
  Value evaluate(Expression expression) {
    Value value =
        expression.type() instanceof CType.Array
            ? evaluateAddress(expression)
            : evaluateContents(expression);
    analysis.siteProver.setValue(expression, value);
    return value;
  }

  /** Interprets a statement, and returns the value that it has in a statement expression. */
  Value interpretStatement(Statement statement) {
    return statementInterpreter.apply(statement);
  }

  Predicate evaluateCondition(Expression condition) {
    return conversions.toPredicate(evaluate(condition), state.path);
  }

  private Value evaluateContents(Expression expression) {
    analysis.enterNode();
    Value value = evaluateOperation(expression);
    analysis.siteProver.visitExpression(expression, state.path);
    analysis.leaveNode();
    return value;
  }

  private Value evaluateOperation(Expression expression) {
    CType type = expression.type();
    return switch (expression) {
      case Expression.IntegerLiteral literal -> conversions.createConstant(type, literal.value());
      case Expression.Unevaluated operator -> createConstant(type, operator.value());
      case Expression.Predefined(_, _, var name) when name.equals("NULL") ->
          conversions.createConstant(CType.Scalar.INT, 0);
      case Expression.Identifier(_, _, Symbol.EnumConstant constant) ->
          createConstant(type, constant.value());
      case Expression.Identifier(_, _, Symbol.Variable variable) -> readVariable(variable);
      case Expression.Member(_, _, var base, var field) ->
          analysis.memory.readPart(
              evaluateContents(base), Operators.toPolynomial(field.offset()), type);
      case Expression.Subscript subscript when Lvalues.hasDeclaredLength(subscript.base()) ->
          evaluateElement(subscript);
      case Expression.Swizzle swizzle ->
          convert(Swizzles.read(evaluateContents(swizzle.base()), swizzle), type);
      case Expression.Unary unary -> convert(evaluateUnary(unary), type);
      case Expression.Binary binary -> convert(evaluateBinary(binary), type);
      case Expression.Assignment assignment -> evaluateAssignment(assignment);
      case Expression.Conditional conditional -> evaluateConditional(conditional);
      case Expression.Cast cast -> convert(evaluate(cast.operand()), type);
      case Expression.VectorLiteral literal -> evaluateVector(type, literal.elements(), true);
      case Expression.InitializerList list -> evaluateVector(type, list.elements(), false);
      case Expression.CompoundLiteral literal when type instanceof CType.Vector ->
          convert(evaluate(literal.initializer()), type);
      case Expression.Call call -> convert(evaluateCall(call), type);
      case Expression.BuiltinCall call ->
          convert(
              analysis.builtins.evaluate(call, evaluateAll(call.arguments()), state.path), type);
      case Expression.StatementExpression(_, _, var body) ->
          convert(interpretStatement(body), type);
      default -> evaluateChildren(expression);
    };
  }

  private Value evaluateAddress(Expression lvalue) {
    analysis.enterNode();
    Value address =
        switch (lvalue) {
          case Expression.Identifier(_, _, Symbol.Variable variable) ->
              analysis.memory.getAddress(variable);
          case Expression.Member(_, _, var base, var field) ->
              evaluateAddress(base) instanceof Value.Pointer owner && field.offset().isPresent()
                  ? owner.withOffset(
                      owner.offset().add(Operators.toPolynomial(field.offset())), owner.validity())
                  : Value.UNKNOWN;
          case Expression.Subscript(_, _, var base, var index) ->
              analysis.operators.movePointer(
                  evaluateOperand(base), evaluateOperand(index), false, state.path);
          case Expression.Unary unary when unary.operator() == UnaryOperator.DEREFERENCE ->
              evaluate(unary.operand());
          default -> {
            evaluateContents(lvalue);
            yield Value.UNKNOWN;
          }
        };
    analysis.leaveNode();
    return address;
  }

  /** Evaluates the operands of an expression whose value is unknown. */
  private Value evaluateChildren(Expression expression) {
    for (Node child : Nodes.getChildren(expression)) {
      switch (child) {
        case Expression operand -> evaluate(operand);
        case Statement statement -> interpretStatement(statement);
      }
    }
    return conversions.createUnknown(expression.type());
  }

  private Value readVariable(Symbol.Variable variable) {
    if (variable.constantValue().isPresent()) {
      return createConstant(variable.type().type(), variable.constantValue());
    }
    Value value = state.variables.get(variable);
    return value != null ? value : analysis.memory.readVariable(variable);
  }

  private Value evaluateElement(Expression.Subscript subscript) {
    Value owner = evaluateContents(subscript.base());
    Polynomial byteOffset = Polynomial.UNKNOWN;
    if (evaluate(subscript.index()) instanceof Value.Scalar(var index)
        && index.isConstant()
        && subscript.base().type() instanceof CType.Array array) {
      long position = index.polynomial().getConstantTerm();
      if (position >= 0 && position < array.length().orElse(0)) {
        byteOffset = Operators.getElementSize(array).multiply(position);
      }
    }
    return analysis.memory.readPart(owner, byteOffset, subscript.type());
  }

  private Value evaluateUnary(Expression.Unary unary) {
    Expression operand = unary.operand();
    return switch (unary.operator()) {
      case PLUS -> evaluate(operand);
      case NEGATE -> apply(BinaryOperator.SUBTRACT, createOperand(0), evaluateOperand(operand));
      case BITWISE_NOT ->
          analysis.operators.complement(evaluate(operand), unary.type(), state.path);
      case LOGICAL_NOT -> new Value.Condition(evaluateCondition(operand).negate());
      case DEREFERENCE -> evaluateChildren(unary);
      case ADDRESS_OF -> evaluateAddress(operand);
      case PRE_INCREMENT, POST_INCREMENT -> increment(unary, BinaryOperator.ADD);
      case PRE_DECREMENT, POST_DECREMENT -> increment(unary, BinaryOperator.SUBTRACT);
    };
  }

  private Value increment(Expression.Unary unary, BinaryOperator operator) {
    Operand before = evaluateOperand(unary.operand());
    Value after = store(unary.operand(), apply(operator, before, createOperand(1)));
    return unary.operator().isPostfix() ? before.value() : after;
  }

  private Value evaluateBinary(Expression.Binary binary) {
    BinaryOperator operator = binary.operator();
    if (operator == BinaryOperator.COMMA) {
      evaluate(binary.left());
      return evaluate(binary.right());
    }
    if (!operator.isLogical()) {
      return apply(operator, evaluateOperand(binary.left()), evaluateOperand(binary.right()));
    }
    if (!(binary.type() instanceof CType.Scalar)) {
      return evaluateEither(binary.left(), binary.right());
    }
    boolean isAnd = operator == BinaryOperator.LOGICAL_AND;
    Predicate left = evaluateCondition(binary.left());
    var right = new ArrayList<Predicate>();
    state.branch(
        isAnd ? left : left.negate(), () -> right.add(evaluateCondition(binary.right())), () -> {});
    return new Value.Condition(isAnd ? left.and(right.getFirst()) : left.or(right.getFirst()));
  }

  private Value evaluateConditional(Expression.Conditional conditional) {
    Expression whenTrue = conditional.whenTrue();
    Expression whenFalse = conditional.whenFalse();
    if (!(conditional.condition().type() instanceof CType.Scalar
        || conditional.condition().type() instanceof CType.Pointer)) {
      evaluateEither(conditional.condition(), whenTrue, whenFalse);
      return conversions.createUnknown(conditional.type());
    }
    Value condition = evaluate(conditional.condition());
    return state.branch(
        conversions.toPredicate(condition, state.path),
        conditional.type(),
        () -> whenTrue == null ? condition : evaluate(whenTrue),
        () -> evaluate(whenFalse));
  }

  /**
   * Evaluates the operands of a logical or conditional operator that may be applied to vectors, and
   * then evaluates all of them.
   */
  private Value evaluateEither(Expression first, @Nullable Expression... others) {
    evaluate(first);
    for (Expression other : others) {
      if (other != null) {
        state.branch(Predicate.UNKNOWN, () -> evaluate(other), () -> {});
      }
    }
    return Value.UNKNOWN;
  }

  private Value evaluateAssignment(Expression.Assignment assignment) {
    Operand value = evaluateOperand(assignment.value());
    Operand target = evaluateOperand(assignment.target());
    BinaryOperator operator = assignment.operator();
    return store(
        assignment.target(), operator == null ? value.value() : apply(operator, target, value));
  }

  /** Assigns to a target that has been evaluated, and returns the value of the assignment. */
  private Value store(Expression target, Value value) {
    Value converted = convert(value, target.type());
    Symbol.Variable variable = Target.findVariable(target);
    if (variable == null) {
      return converted;
    }
    if (target instanceof Expression.Identifier) {
      return state.assign(variable, converted);
    }
    Target lane = Target.find(target);
    if (lane != null) {
      state.write(lane, converted);
    } else {
      state.assign(variable, Value.UNKNOWN);
    }
    return converted;
  }

  /** Evaluates a list of components. If {@code replicates}, a single one sets all lanes. */
  private Value evaluateVector(CType type, List<Expression> components, boolean replicates) {
    List<Value> values = evaluateAll(components);
    if (!Conversions.isTrackedVector(type) || values.isEmpty()) {
      return conversions.createUnknown(type);
    }
    if (replicates && values.size() == 1) {
      return convert(values.getFirst(), type);
    }
    var lanes = new ArrayList<SymbolicInteger>();
    for (int i = 0; i < values.size(); i++) {
      int length = components.get(i).type() instanceof CType.Vector part ? part.length() : 1;
      for (int lane = 0; lane < length; lane++) {
        lanes.add(
            conversions.getLane(values.get(i), lane, Conversions.getLaneType(type), state.path));
      }
    }
    return convert(new Value.Vector(lanes), type);
  }

  private Value evaluateCall(Expression.Call call) {
    List<Value> arguments = evaluateAll(call.arguments());
    Declaration.Function callee =
        analysis.sites.getCallGraph().findDefinition(call.function()).orElse(null);
    return callee == null ? Value.UNKNOWN : analysis.interpretCall(callee, arguments, state.path);
  }

  private List<Value> evaluateAll(List<Expression> expressions) {
    var values = new ArrayList<Value>();
    for (Expression expression : expressions) {
      values.add(evaluate(expression));
    }
    return values;
  }

  private Operand evaluateOperand(Expression expression) {
    return new Operand(evaluate(expression), expression.type());
  }

  private Operand createOperand(int constant) {
    return new Operand(conversions.createConstant(CType.Scalar.INT, constant), CType.Scalar.INT);
  }

  private Value createConstant(CType type, OptionalLong constant) {
    return constant.isPresent()
        ? conversions.createConstant(type, constant.getAsLong())
        : conversions.createUnknown(type);
  }

  private Value apply(BinaryOperator operator, Operand left, Operand right) {
    return analysis.operators.apply(operator, left, right, state.path);
  }

  private Value convert(Value value, CType type) {
    return conversions.convert(value, type, state.path);
  }
}
