package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Binary.Guarantee;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.Expression.Unary;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import java.util.Locale;
import java.util.StringJoiner;

/** Writes expressions as OpenCL C that has the IR's exact meaning and no undefined behaviour. */
final class ExpressionWriter {
  private final SymbolTable symbols;
  private final HelperLibrary helpers;
  private final int paddedDimensionCount;
  private boolean usesDouble;
  private boolean usesFloatRounding;
  private boolean followsFailedCheck;

  ExpressionWriter(SymbolTable symbols, HelperLibrary helpers, int paddedDimensionCount) {
    this.symbols = symbols;
    this.helpers = helpers;
    this.paddedDimensionCount = paddedDimensionCount;
  }

  boolean usesDouble() {
    return usesDouble;
  }

  /** Returns whether a float was divided, or its square root was taken. */
  boolean usesFloatRounding() {
    return usesFloatRounding;
  }

  /** Sets whether the next expressions may run after a failed check, which voids guarantees. */
  void setFollowsFailedCheck(boolean followsFailedCheck) {
    this.followsFailedCheck = followsFailedCheck;
  }

  static String formatRangeEnd(int dimension) {
    return "cleat_ir_end" + dimension;
  }

  /** Returns the text of {@code expression} with no outer parentheses. */
  String format(Expression expression) {
    String text = formatOperand(expression);
    return isParenthesized(text) ? text.substring(1, text.length() - 1) : text;
  }

  /** Returns text that binds at least as tightly as a cast. */
  String formatOperand(Expression expression) {
    usesDouble |= expression.type() == ScalarType.DOUBLE;
    return switch (expression) {
      case Constant constant -> Literals.format(constant);
      case Variable variable -> symbols.useVariable(variable);
      case ScalarParameter parameter -> symbols.useParameter(parameter);
      case ArrayLength length -> symbols.useLength(length.array());
      case WorkItem item -> formatWorkItem(item);
      case Unary unary -> formatUnary(unary);
      case Binary binary -> formatBinary(binary);
      case Compare compare -> formatComparison(compare);
      case Convert convert -> formatConversion(convert);
      case Intrinsic intrinsic -> formatIntrinsic(intrinsic);
      case Select(var condition, var ifTrue, var ifFalse) ->
          narrow(
              ifTrue.type(),
              join(
                  formatOperand(condition),
                  "?",
                  formatOperand(ifTrue) + " : " + formatOperand(ifFalse)));
    };
  }

  private String formatWorkItem(WorkItem item) {
    int dimension = item.dimension();
    if (item.query() == WorkItem.Query.GLOBAL_SIZE && dimension < paddedDimensionCount) {
      return join(formatRangeEnd(dimension), "-", "(long)get_global_offset(" + dimension + ")");
    }
    return "(long)get_" + toLowerCase(item.query()) + "(" + dimension + ")";
  }

  private String formatUnary(Unary unary) {
    ScalarType type = unary.type();
    Expression operand = unary.operand();
    return switch (unary.operator()) {
      case NOT ->
          type == ScalarType.BOOL
              ? "!" + formatOperand(operand)
              : narrow(type, "~" + formatOperand(operand));
      case NEGATE ->
          type.isFloatingPoint()
              ? "(-" + formatOperand(operand) + ")"
              : formatWrapping(new Constant(type, 0), "-", operand);
      case ABS ->
          type.isUnsignedInteger()
              ? formatOperand(operand)
              : formatCall(type.isFloatingPoint() ? "fabs" : "abs", unary);
    };
  }

  private String formatBinary(Binary binary) {
    ScalarType type = binary.type();
    if (binary.operator().isShift()) {
      return formatShift(binary);
    } else if (binary.operator().isDivision()) {
      return formatDivision(binary);
    }
    boolean isBool = type == ScalarType.BOOL;
    return switch (binary.operator()) {
      case ADD -> formatArithmetic(binary, "+");
      case SUBTRACT -> formatArithmetic(binary, "-");
      case MULTIPLY -> formatArithmetic(binary, "*");
      case AND -> formatPlain(binary, isBool ? "&&" : "&");
      case OR -> formatPlain(binary, isBool ? "||" : "|");
      case XOR -> formatPlain(binary, isBool ? "!=" : "^");
      default -> formatCall(toLowerCase(binary.operator()), binary);
    };
  }

  private String formatArithmetic(Binary binary, String symbol) {
    ScalarType type = binary.type();
    return type.isFloatingPoint() || binary.guarantee() != Guarantee.NONE
        ? formatPlain(binary, symbol)
        : formatWrapping(binary.left(), symbol, binary.right());
  }

  /** Uses the C operator itself, on ints if the operation is known to fit in them. */
  private String formatPlain(Binary binary, String symbol) {
    ScalarType type = binary.type();
    if (binary.guarantee() == Guarantee.FITS_INT && !followsFailedCheck) {
      String left = formatAs(ScalarType.INT, binary.left());
      return cast(type, join(left, symbol, formatAs(ScalarType.INT, binary.right())));
    }
    return narrow(type, join(formatOperand(binary.left()), symbol, formatOperand(binary.right())));
  }

  /** Computes in an unsigned type that is not promoted, since signed overflow is undefined. */
  private String formatWrapping(Expression left, String symbol, Expression right) {
    ScalarType type = left.type();
    ScalarType unsigned = getWrappingType(type);
    String text = join(formatAs(unsigned, left), symbol, formatAs(unsigned, right));
    return type == unsigned ? text : cast(type, text);
  }

  private String formatDivision(Binary binary) {
    ScalarType type = binary.type();
    BinaryOperator operator = binary.operator();
    boolean isQuotient =
        operator == BinaryOperator.DIVIDE || operator == BinaryOperator.FLOOR_DIVIDE;
    if (type.isFloatingPoint()) {
      usesFloatRounding |= isQuotient && type == ScalarType.FLOAT;
      return isQuotient ? formatPlain(binary, "/") : formatCall("fmod", binary);
    }
    if (type.isSignedInteger()
        && (operator == BinaryOperator.FLOOR_DIVIDE || operator == BinaryOperator.FLOOR_MODULO)) {
      return formatCall(toLowerCase(operator), binary);
    }
    boolean cannotTrap =
        binary.right() instanceof Constant divisor
            ? divisor.bits() != 0 && divisor.bits() != -1
            : binary.guarantee() != Guarantee.NONE && !followsFailedCheck;
    return cannotTrap
        ? formatPlain(binary, isQuotient ? "/" : "%")
        : formatCall(isQuotient ? "divide" : "truncated_remainder", binary);
  }

  private String formatShift(Binary binary) {
    ScalarType type = binary.type();
    int mask = type.getBitCount() - 1;
    String count =
        binary.right() instanceof Constant constant
            ? Long.toString(constant.bits() & mask)
            : join(formatAs(ScalarType.INT, binary.right()), "&", Integer.toString(mask));
    ScalarType operandType =
        switch (binary.operator()) {
          case SHIFT_LEFT -> getWrappingType(type);
          case SHIFT_RIGHT_UNSIGNED -> type.toUnsigned();
          default -> type;
        };
    boolean isLeft = binary.operator() == BinaryOperator.SHIFT_LEFT;
    if (isLeft
        && binary.guarantee() != Guarantee.NONE
        && binary.right() instanceof Constant constant
        && (constant.bits() & mask) < Math.min(mask, Integer.SIZE - 1)) {
      // Only a product tells the driver that the result does not overflow.
      Constant factor = new Constant(type, 1L << (constant.bits() & mask));
      return formatPlain(
          new Binary(BinaryOperator.MULTIPLY, binary.left(), factor, binary.guarantee()), "*");
    }
    String text = join(formatAs(operandType, binary.left()), isLeft ? "<<" : ">>", count);
    return operandType == type ? narrow(type, text) : cast(type, text);
  }

  private String formatComparison(Compare compare) {
    String symbol =
        switch (compare.comparison()) {
          case EQUAL -> "==";
          case NOT_EQUAL -> "!=";
          case LESS, IN_BOUNDS -> "<";
          case LESS_OR_EQUAL -> "<=";
          case GREATER -> ">";
          case GREATER_OR_EQUAL -> ">=";
          case SUM_FITS, DIFFERENCE_FITS, PRODUCT_FITS -> null;
        };
    if (symbol == null) {
      return formatCall(toLowerCase(compare.comparison()), compare);
    }
    ScalarType type = compare.left().type();
    ScalarType compared = compare.comparison() == Comparison.IN_BOUNDS ? type.toUnsigned() : type;
    return join(formatAs(compared, compare.left()), symbol, formatAs(compared, compare.right()));
  }

  private String formatConversion(Convert convert) {
    ScalarType type = convert.type();
    Expression operand = convert.operand();
    String function =
        switch (convert.mode()) {
          case WRAP, ROUND -> null;
          case BIT_CAST -> "as_" + type.getTypeName();
          case SATURATE ->
              operand.type().isFloatingPoint()
                  ? helpers.requireHelper("saturate", type, operand.type().getTypeName())
                  : "convert_" + type.getTypeName() + "_sat";
        };
    return function == null ? formatAs(type, operand) : function + "(" + format(operand) + ")";
  }

  private String formatIntrinsic(Intrinsic intrinsic) {
    MathFunction function = intrinsic.function();
    usesFloatRounding |= function == MathFunction.SQRT && intrinsic.type() == ScalarType.FLOAT;
    return formatCall(toLowerCase(function), intrinsic);
  }

  /**
   * Calls the helper {@code name} on the operands of {@code node}, or else the built-in function.
   */
  private String formatCall(String name, Expression node) {
    ScalarType type = node.getOperands().getFirst().type();
    String function =
        HelperLibrary.hasHelper(name, type) ? helpers.requireHelper(name, type) : name;
    StringJoiner call = new StringJoiner(", ", function + "(", ")");
    for (Expression operand : node.getOperands()) {
      call.add(format(operand));
    }
    return call.toString();
  }

  private String formatAs(ScalarType type, Expression expression) {
    if (expression.type() == type) {
      return formatOperand(expression);
    } else if (expression instanceof Constant constant
        && constant.type().isInteger()
        && type.isInteger()) {
      return Literals.format(new Constant(type, constant.bits()));
    }
    return cast(type, formatOperand(expression));
  }

  private static ScalarType getWrappingType(ScalarType type) {
    return type.getBitCount() == Long.SIZE ? ScalarType.ULONG : ScalarType.UINT;
  }

  /** Undoes the promotion of a narrow integer to an int. */
  private static String narrow(ScalarType type, String operand) {
    return type.isInteger() && type.getBitCount() < Integer.SIZE ? cast(type, operand) : operand;
  }

  private static String cast(ScalarType type, String operand) {
    return "(" + type.getTypeName() + ")" + operand;
  }

  private static String join(String left, String symbol, String right) {
    return "(" + left + " " + symbol + " " + right + ")";
  }

  /**
   * Returns whether the first character of {@code text} is a parenthesis that its last one closes.
   */
  private static boolean isParenthesized(String text) {
    int depth = 0;
    for (int index = 0; index < text.length(); index++) {
      char character = text.charAt(index);
      depth += character == '(' ? 1 : (character == ')' ? -1 : 0);
      if (depth == 0) {
        return index > 0 && index == text.length() - 1;
      }
    }
    return false;
  }

  static String toLowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
