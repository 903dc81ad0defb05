package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import dev.cleat.internal.ir.pass.ConstantEvaluator;
import java.lang.classfile.TypeKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Emits the operations of one compilation. It remembers the definition of each temporary, and folds
 * constants, because array lengths and dead branches must be known during translation.
 */
public final class Emitter {
  /** Bounds the time of a compilation whose inlined calls emit few statements. */
  private static final int MAX_STEP_COUNT = 2_000_000;

  public final IrBuilder builder;
  public final CallStack calls;
  private final Map<Expression, Expression> definitions = new HashMap<>();
  private int stepCount;

  public Emitter(IrBuilder builder, CallStack calls) {
    this.builder = builder;
    this.calls = calls;
  }

  /** Counts translated instructions and copied values against the limit on a kernel's size. */
  public void countSteps(int count) {
    stepCount += count;
    if (stepCount > MAX_STEP_COUNT) {
      throw calls.createError(
          "has more than " + MAX_STEP_COUNT + " operations once its calls are inlined", null);
    }
  }

  /** Evaluates an operation on constants, parameters and variables. */
  public Expression define(Expression operation) {
    Expression folded = ConstantEvaluator.evaluate(operation);
    if (folded instanceof Constant) {
      return folded;
    }
    Expression result = builder.evaluate(operation);
    definitions.put(result, operation);
    return result;
  }

  /** Returns the operation that {@link #define} evaluated into {@code value}, or {@code value}. */
  public Expression getDefinition(Expression value) {
    return definitions.getOrDefault(value, value);
  }

  public Expression apply(BinaryOperator operator, Expression left, Expression right) {
    return define(new Binary(operator, left, right));
  }

  public Expression apply(MathFunction function, Expression... arguments) {
    return define(new Intrinsic(function, List.of(arguments)));
  }

  public Expression compare(Comparison comparison, Expression left, Expression right) {
    return define(new Compare(comparison, left, right));
  }

  /** Converts as {@link IrBuilder#cast} does. */
  public Expression cast(ScalarType type, Expression operand) {
    if (type == operand.type()) {
      return operand;
    } else if (type == ScalarType.BOOL) {
      return getDefinition(operand) instanceof Convert(_, _, Expression source)
              && source.type() == ScalarType.BOOL
          ? source
          : compare(Comparison.NOT_EQUAL, operand, new Constant(operand.type(), 0));
    } else if (type.isFloatingPoint()) {
      return define(new Convert(Convert.Mode.ROUND, type, operand));
    }
    return operand.type().isFloatingPoint()
        ? builder.cast(type, operand)
        : define(new Convert(Convert.Mode.WRAP, type, operand));
  }

  /** Converts a stored value to a Java primitive, which keeps the bits of an unsigned integer. */
  public Scalar toJava(Expression stored, TypeKind kind) {
    return new Scalar(
        cast(Primitives.getStackType(kind), cast(Primitives.getStorageType(kind), stored)));
  }

  /** Checks an integer against a length of its type. The exception receives both. */
  public void checkIndex(Expression index, Expression length, CheckSite.ExceptionFactory factory) {
    builder.check(
        new Compare(Comparison.IN_BOUNDS, index, length), createSite(factory), index, length);
  }

  public CheckSite createSite(CheckSite.ExceptionFactory factory) {
    return new CheckSite(calls.formatLocation(), factory);
  }

  /** Emits an unconditional fault, and returns the signal for the caller to throw. */
  public UnreachableSignal emitFault(CheckSite.ExceptionFactory factory, Expression... values) {
    builder.check(Constant.FALSE, createSite(factory), values);
    return new UnreachableSignal();
  }

  /** Returns {@code value}, or emits a {@link NullPointerException} if it is null. */
  public Value requireNonNull(Value value) {
    if (value == Marker.NULL) {
      throw emitFault((subject, _, _) -> new NullPointerException(subject + " dereferences null."));
    }
    return value;
  }
}
