package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Binary.Guarantee;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.range.Value.Condition;
import dev.cleat.internal.range.Comparisons;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;

/** Evaluates expressions to abstract values, and states when their operations cannot overflow. */
final class ExpressionInterpreter {
  private final Analysis analysis;
  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;
  private final Integers integers;
  private final Values values;
  private final Comparisons comparisons;
  private final boolean isTrial;

  /** A trial computes only values, and states no goals. */
  ExpressionInterpreter(Analysis analysis, boolean isTrial) {
    this.analysis = analysis;
    this.isTrial = isTrial;
    graph = analysis.graph;
    arithmetic = analysis.arithmetic;
    integers = analysis.integers;
    values = analysis.values;
    comparisons = new Comparisons(graph, arithmetic);
  }

  Value evaluate(Expression expression, State state) {
    return evaluate(expression, state, state.path);
  }

  SymbolicInteger evaluateInteger(Expression expression, State state) {
    return ((Value.Integral) evaluate(expression, state)).integer();
  }

  Condition evaluateCondition(Expression expression, State state) {
    return (Condition) evaluate(expression, state);
  }

  private Value evaluate(Expression expression, State state, Constraints path) {
    analysis.addWork(1);
    return switch (expression) {
      case Expression.Constant constant -> values.createConstant(constant);
      case Expression.Variable variable -> state.read(variable);
      case Expression.ScalarParameter parameter -> evaluateParameter(parameter);
      case Expression.WorkItem query -> new Value.Integral(analysis.getWorkItemValue(query));
      case Expression.ArrayLength(var array) -> new Value.Integral(analysis.getLength(array, path));
      case Expression.Unary(var operator, var operand) ->
          switch (evaluate(operand, state, path)) {
            case Value.Integral(var integer) ->
                new Value.Integral(integers.apply(operator, integer, path));
            case Condition condition -> new Condition(condition.predicate().negate());
            case Value.Real real -> real;
          };
      case Binary binary -> evaluateBinary(binary, state, path);
      case Expression.Compare(var comparison, var left, var right) -> {
        Value first = evaluate(left, state, path);
        Value second = evaluate(right, state, path);
        yield first instanceof Value.Integral(var a) && second instanceof Value.Integral(var b)
            ? compare(comparison, a, b, path)
            : Values.UNKNOWN_CONDITION;
      }
      case Expression.Select(var condition, var ifTrue, var ifFalse) -> {
        Predicate predicate = ((Condition) evaluate(condition, state, path)).predicate();
        Predicate.Outcomes outcomes = predicate.split(path);
        yield values.select(
            predicate,
            outcomes,
            evaluate(ifTrue, state, outcomes.whenTrue()),
            evaluate(ifFalse, state, outcomes.whenFalse()));
      }
      case Convert convert -> convert(convert, evaluate(convert.operand(), state, path), path);
      case Expression.Intrinsic intrinsic -> {
        intrinsic.arguments().forEach(argument -> evaluate(argument, state, path));
        yield getIntrinsicResult(intrinsic);
      }
    };
  }

  private Value evaluateParameter(Expression.ScalarParameter parameter) {
    if (parameter.type().isFloatingPoint()) {
      return Values.REAL;
    }
    SymbolicInteger argument = analysis.getArgument(parameter);
    return parameter.type().isInteger()
        ? new Value.Integral(argument)
        : new Condition(new Predicate.Zero(argument.polynomial(), argument.validity()).negate());
  }

  private Value evaluateBinary(Binary binary, State state, Constraints path) {
    Value left = evaluate(binary.left(), state, path);
    Value right = evaluate(binary.right(), state, path);
    if (left instanceof Condition first && right instanceof Condition second) {
      return switch (binary.operator()) {
        case AND -> new Condition(first.predicate().and(second.predicate()));
        case OR -> new Condition(first.predicate().or(second.predicate()));
        default -> Values.UNKNOWN_CONDITION;
      };
    }
    if (!(left instanceof Value.Integral(var first)
        && right instanceof Value.Integral(var second))) {
      return Values.REAL;
    }
    SymbolicInteger result = integers.apply(binary.operator(), first, second, path);
    if (!isTrial && canBeGuaranteed(binary)) {
      addGuarantees(binary, first, second, result, path);
    }
    return new Value.Integral(arithmetic.prepareToStore(result, path));
  }

  private static boolean canBeGuaranteed(Binary binary) {
    boolean isWideSigned = binary.type() == ScalarType.INT || binary.type() == ScalarType.LONG;
    return switch (binary.operator()) {
      case ADD, SUBTRACT, MULTIPLY -> isWideSigned;
      case SHIFT_LEFT ->
          isWideSigned
              && binary.right() instanceof Expression.Constant(_, long count)
              && count >= 0;
      default -> binary.operator().isDivision();
    };
  }

  private void addGuarantees(
      Binary binary,
      SymbolicInteger left,
      SymbolicInteger right,
      SymbolicInteger result,
      Constraints path) {
    IntervalNode check = integers.checkNoOverflow(binary.operator(), left, right, path);
    analysis.goals.addGuarantee(binary, Guarantee.NO_OVERFLOW, check, path);
    if (binary.type() == ScalarType.LONG) {
      IntervalNode operandsFit =
          graph.requireBoth(integers.checkFitsInt(left, path), integers.checkFitsInt(right, path));
      IntervalNode resultFits =
          binary.operator().isDivision()
              ? integers.checkIntDivision(left, path)
              : integers.checkFitsInt(result, path);
      check = graph.requireBoth(check, graph.requireBoth(operandsFit, resultFits));
      analysis.goals.addGuarantee(binary, Guarantee.FITS_INT, check, path);
    }
  }

  private Condition compare(
      Comparison comparison, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    return switch (comparison) {
      case EQUAL -> new Condition(testEquality(left, right, path));
      case NOT_EQUAL -> new Condition(testEquality(left, right, path).negate());
      case LESS -> new Condition(comparisons.createLess(left, right, path));
      case GREATER -> new Condition(comparisons.createLess(right, left, path));
      case LESS_OR_EQUAL -> new Condition(comparisons.createLess(right, left, path).negate());
      case GREATER_OR_EQUAL -> new Condition(comparisons.createLess(left, right, path).negate());
      case IN_BOUNDS ->
          testBounds(arithmetic.makeExact(left, path), arithmetic.makeExact(right, path));
      case SUM_FITS -> testFit(BinaryOperator.ADD, left, right);
      case DIFFERENCE_FITS -> testFit(BinaryOperator.SUBTRACT, left, right);
      case PRODUCT_FITS -> testFit(BinaryOperator.MULTIPLY, left, right);
    };
  }

  private Predicate testEquality(SymbolicInteger left, SymbolicInteger right, Constraints path) {
    Predicate isEqual = comparisons.createEqual(left, right, path);
    return right.isConstant() && right.polynomial().equals(Polynomial.ZERO)
        ? values.addImplications(left, isEqual)
        : isEqual;
  }

  private Condition testBounds(SymbolicInteger index, SymbolicInteger length) {
    IntervalNode validity = graph.requireBoth(index.validity(), length.validity());
    Polynomial start = index.polynomial();
    Predicate predicate =
        new Predicate.NonNegative(start, validity)
            .and(Comparisons.createLess(start, length.polynomial(), validity));
    return new Condition(
        predicate,
        path ->
            analysis.conditions.checkBounds(
                start, start.add(Polynomial.ONE), length.polynomial(), validity, path));
  }

  private Condition testFit(BinaryOperator operator, SymbolicInteger left, SymbolicInteger right) {
    return new Condition(
        Predicate.UNKNOWN, path -> integers.checkNoOverflow(operator, left, right, path));
  }

  private Value convert(Convert convert, Value operand, Constraints path) {
    ScalarType type = convert.type();
    if (!type.isInteger() || convert.mode() == Convert.Mode.SATURATE) {
      return values.createUnknown(type);
    }
    return switch (operand) {
      case Value.Integral(var integer) ->
          new Value.Integral(arithmetic.convert(integer, Integers.toIntegerType(type), path));
      case Condition condition -> values.convertToInteger(condition.predicate(), type, path);
      case Value.Real _ -> values.createUnknown(type);
    };
  }

  private Value getIntrinsicResult(Expression.Intrinsic intrinsic) {
    ScalarType type = intrinsic.type();
    return switch (intrinsic.function()) {
      case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS ->
          values.createBounded(type, 0, intrinsic.arguments().getFirst().type().getBitCount());
      case SIGNUM ->
          type.isInteger()
              ? values.createBounded(type, type.isSignedInteger() ? -1 : 0, 1)
              : Values.REAL;
      default -> values.createUnknown(type);
    };
  }
}
