package dev.cleat.internal.ir;

import java.util.List;

/**
 * A scalar computation that has no side effect, reads no array and cannot fail. Each constructor
 * throws {@link IllegalArgumentException} for operands of the wrong types.
 */
public sealed interface Expression extends Operand {
  /** Returns the type of the value. */
  ScalarType type();

  /** Returns the direct subexpressions. */
  default List<Expression> getOperands() {
    return switch (this) {
      case Constant _, Variable _, ScalarParameter _, WorkItem _, ArrayLength _ -> List.of();
      case Unary unary -> List.of(unary.operand());
      case Binary binary -> List.of(binary.left(), binary.right());
      case Compare compare -> List.of(compare.left(), compare.right());
      case Select select -> List.of(select.condition(), select.ifTrue(), select.ifFalse());
      case Convert convert -> List.of(convert.operand());
      case Intrinsic intrinsic -> intrinsic.arguments();
    };
  }

  /** Returns the logical complement of this bool expression. */
  default Expression negate() {
    if (this instanceof Constant constant) {
      return Constant.ofBool(constant.bits() == 0);
    } else if (this instanceof Unary(_, Expression operand)) {
      return operand;
    } else if (this instanceof Compare(var comparison, var left, var right)) {
      boolean isOrdered = !left.type().isFloatingPoint();
      Comparison complement =
          switch (comparison) {
            case EQUAL -> Comparison.NOT_EQUAL;
            case NOT_EQUAL -> Comparison.EQUAL;
            case LESS -> isOrdered ? Comparison.GREATER_OR_EQUAL : null;
            case LESS_OR_EQUAL -> isOrdered ? Comparison.GREATER : null;
            case GREATER -> isOrdered ? Comparison.LESS_OR_EQUAL : null;
            case GREATER_OR_EQUAL -> isOrdered ? Comparison.LESS : null;
            case IN_BOUNDS, SUM_FITS, DIFFERENCE_FITS, PRODUCT_FITS -> null;
          };
      if (complement != null) {
        return new Compare(complement, left, right);
      }
    }
    return new Unary(UnaryOperator.NOT, this);
  }

  /** A literal. {@code bits} is the value of an integer or a bool, or the IEEE 754 encoding. */
  record Constant(ScalarType type, long bits) implements Expression {
    public static final Constant FALSE = new Constant(ScalarType.BOOL, 0);
    public static final Constant TRUE = new Constant(ScalarType.BOOL, 1);

    public Constant {
      bits = type.wrap(bits);
    }

    public static Constant ofBool(boolean value) {
      return value ? TRUE : FALSE;
    }

    public static Constant ofInt(int value) {
      return new Constant(ScalarType.INT, value);
    }

    public static Constant ofLong(long value) {
      return new Constant(ScalarType.LONG, value);
    }

    public static Constant ofFloat(float value) {
      return new Constant(ScalarType.FLOAT, Float.floatToRawIntBits(value));
    }

    public static Constant ofDouble(double value) {
      return new Constant(ScalarType.DOUBLE, Double.doubleToRawLongBits(value));
    }

    /** Returns {@code value} rounded to a floating-point type, or wrapped to any other type. */
    public static Constant ofNumber(ScalarType type, long value) {
      return switch (type) {
        case FLOAT -> ofFloat((float) value);
        case DOUBLE -> ofDouble((double) value);
        default -> new Constant(type, value);
      };
    }

    /** Returns {@code value} rounded to the floating-point {@code type}. */
    public static Constant ofReal(ScalarType type, double value) {
      return type == ScalarType.FLOAT ? ofFloat((float) value) : ofDouble(value);
    }

    /** Returns the value of a float or double constant. */
    public double toDouble() {
      return type == ScalarType.FLOAT
          ? Float.intBitsToFloat((int) bits)
          : Double.longBitsToDouble(bits);
    }
  }

  /**
   * A mutable variable. It needs no declaration and is visible throughout its function. Its value
   * is unspecified until it is assigned.
   */
  record Variable(int id, ScalarType type) implements Expression {}

  /** An immutable scalar parameter. */
  record ScalarParameter(int id, ScalarType type) implements Expression, Parameter {}

  /** A unary operation. */
  record Unary(UnaryOperator operator, Expression operand) implements Expression {
    public Unary {
      TypeRules.require(operator.accepts(operand.type()), operator, operand);
    }

    @Override
    public ScalarType type() {
      return operand.type();
    }
  }

  /** A binary operation, with what the prover guarantees about it. */
  record Binary(BinaryOperator operator, Expression left, Expression right, Guarantee guarantee)
      implements Expression {
    /** What holds for an integer operation whenever its result is used. */
    public enum Guarantee {
      NONE,
      /** The exact result is in the range of the type, and a divisor is not zero. */
      NO_OVERFLOW,
      /** As {@link #NO_OVERFLOW}, and the operands and the result are in the range of an int. */
      FITS_INT
    }

    public Binary {
      TypeRules.require(operator.accepts(left.type(), right.type()), operator, left, right);
    }

    public Binary(BinaryOperator operator, Expression left, Expression right) {
      this(operator, left, right, Guarantee.NONE);
    }

    @Override
    public ScalarType type() {
      return left.type();
    }
  }

  /** A test of two operands. */
  record Compare(Comparison comparison, Expression left, Expression right) implements Expression {
    public Compare {
      TypeRules.require(
          left.type() == right.type() && comparison.accepts(left.type()), comparison, left, right);
    }

    @Override
    public ScalarType type() {
      return ScalarType.BOOL;
    }
  }

  /** The conditional operator. */
  record Select(Expression condition, Expression ifTrue, Expression ifFalse) implements Expression {
    public Select {
      boolean isValid = condition.type() == ScalarType.BOOL && ifTrue.type() == ifFalse.type();
      TypeRules.require(isValid, "A select", condition, ifTrue, ifFalse);
    }

    @Override
    public ScalarType type() {
      return ifTrue.type();
    }
  }

  /** A conversion of {@code operand} to {@code type}. */
  record Convert(Mode mode, ScalarType type, Expression operand) implements Expression {
    /** The meaning of a conversion. */
    public enum Mode {
      /** From an integer or a bool to an integer: extends the value, and keeps its low bits. */
      WRAP,
      /** From any number to an integer: truncates and clamps the value. NaN gives 0. */
      SATURATE,
      /** From any number or a bool to a floating-point type: rounds to nearest, ties to even. */
      ROUND,
      /** Between numbers of one width: keeps the bits. */
      BIT_CAST
    }

    public Convert {
      ScalarType source = operand.type();
      boolean isValid =
          switch (mode) {
            case WRAP -> type.isInteger() && !source.isFloatingPoint();
            case SATURATE -> type.isInteger() && source != ScalarType.BOOL;
            case ROUND -> type.isFloatingPoint();
            case BIT_CAST ->
                type != ScalarType.BOOL
                    && source != ScalarType.BOOL
                    && type.getBitCount() == source.getBitCount();
          };
      if (!isValid) {
        throw TypeRules.createError(mode + " to " + type, List.of(operand));
      }
    }
  }

  /** A call of an intrinsic function. */
  record Intrinsic(MathFunction function, List<Expression> arguments) implements Expression {
    public Intrinsic {
      arguments = List.copyOf(arguments);
      if (!function.accepts(arguments)) {
        throw TypeRules.createError(function, arguments);
      }
    }

    @Override
    public ScalarType type() {
      return function.getResultType(arguments.getFirst().type());
    }
  }

  /** A work-item function of OpenCL for {@code dimension} 0, 1 or 2, as a long. */
  record WorkItem(Query query, int dimension) implements Expression {
    /** The work-item functions, under their names in OpenCL C. */
    public enum Query {
      GLOBAL_ID,
      LOCAL_ID,
      GROUP_ID,
      GLOBAL_SIZE,
      LOCAL_SIZE,
      NUM_GROUPS,
      GLOBAL_OFFSET
    }

    public WorkItem {
      if (dimension < 0 || dimension > 2) {
        throw new IllegalArgumentException(
            "dimension must be 0, 1 or 2, but was " + dimension + ".");
      }
    }

    @Override
    public ScalarType type() {
      return ScalarType.LONG;
    }
  }

  /** The element count of an array, as a long. */
  record ArrayLength(Array array) implements Expression {
    @Override
    public ScalarType type() {
      return ScalarType.LONG;
    }
  }
}
