package dev.cleat.generated;

import static dev.cleat.generated.IntegerType.INT;

import java.math.BigInteger;
import java.util.function.Function;
import java.util.function.Predicate;

/** An integer expression: its OpenCL C text, and its value in the host model. */
record Expression(String text, IntegerType type, Function<WorkItem, BigInteger> evaluator) {
  static Expression ofConstant(int value) {
    return new Expression(Integer.toString(value), INT, _ -> BigInteger.valueOf(value));
  }

  static Expression ofVariable(String name, IntegerType type) {
    return new Expression(name, type, workItem -> workItem.integers.get(name));
  }

  static Expression ofCondition(String text, Predicate<WorkItem> isTrue) {
    return new Expression(
        "(" + text + ")",
        INT,
        workItem -> isTrue.test(workItem) ? BigInteger.ONE : BigInteger.ZERO);
  }

  BigInteger evaluate(WorkItem workItem) {
    return evaluator.apply(workItem);
  }

  boolean isTrue(WorkItem workItem) {
    return evaluate(workItem).signum() != 0;
  }

  Expression castTo(IntegerType target) {
    return new Expression(
        "(" + target + ")" + text, target, workItem -> target.convert(evaluate(workItem)));
  }

  /** Applies an arithmetic or bitwise operator, after the usual conversions. */
  Expression combine(String operator, Expression right) {
    IntegerType common = type.findCommonType(operator.matches("<<|>>") ? INT : right.type);
    return new Expression(
        "(" + text + " " + operator + " " + right.text + ")",
        common,
        workItem ->
            common.convertResult(
                applyOperator(
                    operator,
                    common.convert(evaluate(workItem)),
                    common.convert(right.evaluate(workItem)))));
  }

  /** Calls min or max, with both operands cast to the common type. */
  Expression callExtremum(String name, Expression right) {
    Expression a = castTo(type.findCommonType(right.type));
    Expression b = right.castTo(a.type);
    return new Expression(
        name + "(" + a.text + ", " + b.text + ")",
        a.type,
        workItem -> applyOperator(name, a.evaluate(workItem), b.evaluate(workItem)));
  }

  Expression compare(String operator, Expression right) {
    IntegerType common = type.findCommonType(right.type);
    return ofCondition(
        text + " " + operator + " " + right.text,
        workItem -> {
          int order =
              common
                  .convert(evaluate(workItem))
                  .compareTo(common.convert(right.evaluate(workItem)));
          return switch (operator) {
            case "<" -> order < 0;
            case "<=" -> order <= 0;
            case ">" -> order > 0;
            case ">=" -> order >= 0;
            case "==" -> order == 0;
            case "!=" -> order != 0;
            default -> throw new IllegalArgumentException("operator is unknown: " + operator);
          };
        });
  }

  /** Returns the conditional expression that has this condition. */
  Expression select(Expression ifTrue, Expression ifFalse) {
    IntegerType common = ifTrue.type.findCommonType(ifFalse.type);
    return new Expression(
        "(" + text + " ? " + ifTrue.text + " : " + ifFalse.text + ")",
        common,
        workItem -> common.convert((isTrue(workItem) ? ifTrue : ifFalse).evaluate(workItem)));
  }

  private static BigInteger applyOperator(String operator, BigInteger a, BigInteger b) {
    if (b.signum() == 0 && (operator.equals("/") || operator.equals("%"))) {
      throw new UnmodeledLaunchException("the divisor is 0");
    }
    return switch (operator) {
      case "+" -> a.add(b);
      case "-" -> a.subtract(b);
      case "*" -> a.multiply(b);
      case "/" -> a.divide(b);
      case "%" -> a.remainder(b);
      case "&" -> a.and(b);
      case "|" -> a.or(b);
      case "^" -> a.xor(b);
      case "<<" -> a.shiftLeft(b.intValueExact());
      case ">>" -> a.shiftRight(b.intValueExact());
      case "min" -> a.min(b);
      case "max" -> a.max(b);
      default -> throw new IllegalArgumentException("operator is unknown: " + operator);
    };
  }
}
