package dev.cleat.clj.semantics;

import dev.cleat.clj.semantics.Numeric.Category;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.IrUnit;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.UnaryOperator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state of one compilation: the IR builder, the precision, and the form that errors quote. */
public final class Emitter {
  /** The kinds of functions, which differ in their abilities. */
  public enum Target {
    /** A pure function of elements, for a pipeline. */
    FUNCTION("ar/fn"),
    KERNEL("parallel-for");

    private final String macroName;

    Target(String macroName) {
      this.macroName = macroName;
    }
  }

  public final IrBuilder builder;
  private final Target target;
  private final ScalarType weakDoubleType;
  private final Map<Expression, List<IntegerRange>> limitsByCounter = new HashMap<>();
  private final List<IntegerRange> indexRanges = new ArrayList<>();
  private Position position;
  private boolean usesDouble;
  private boolean readsFloat;

  /** Creates an emitter that computes weak doubles in {@code weakDoubleType}. */
  public Emitter(String name, Target target, ScalarType weakDoubleType, Position position) {
    this.builder = new IrBuilder(name);
    this.target = target;
    this.weakDoubleType = weakDoubleType;
    this.position = position;
  }

  /** Returns the function, after checking the size of its private arrays. */
  public IrUnit build(List<ScalarType> resultTypes) {
    IrUnit unit = builder.build(resultTypes);
    long privateByteCount =
        Trees.findWrittenArrays(unit.function().body()).stream()
            .filter(array -> array.space() == Array.Space.PRIVATE)
            .mapToLong(array -> (long) array.length() * array.layout().byteSize())
            .sum();
    if (privateByteCount > Array.MAX_PRIVATE_BYTES) {
      throw createError(
          "its new arrays must have at most %s bytes in all, but have %s. Use a buffer."
              .formatted(Array.MAX_PRIVATE_BYTES, privateByteCount));
    }
    return unit;
  }

  /** Runs {@code body} with errors and checks attributed to {@code newPosition}. */
  public <T extends @Nullable Object> T callAt(Position newPosition, Supplier<T> body) {
    Position outer = position;
    position = newPosition;
    try {
      return body.get();
    } finally {
      position = outer;
    }
  }

  public Position getPosition() {
    return position;
  }

  /** Returns the exception that rejects the current form for {@code reason}. */
  public IllegalArgumentException createError(String reason) {
    return new IllegalArgumentException(
        "%s cannot compile %s: %s".formatted(target.macroName, position.text(), reason));
  }

  /** Returns the exception for an operand that is not {@code expected}, such as "a number". */
  public IllegalArgumentException createTypeError(String expected, Value actual) {
    return createError(
        actual instanceof Value.Unsupported(String name, String text)
            ? "%s must be %s, but is %s.".formatted(name, expected, text)
            : "it needs %s, but gets %s.".formatted(expected, actual.describeType()));
  }

  /** Returns the exception for a use that could observe the class of a mixed number. */
  IllegalArgumentException createMixedError() {
    return createError(
        "a value is sometimes an integer and sometimes a float, and the result depends on which."
            + " Give it one type, as with 0.0 for 0, or with (float n).");
  }

  /** Rejects the current form outside a kernel. */
  void checkKernel() {
    if (target != Target.KERNEL) {
      throw createError("a function of elements must be pure. Use it in cl/parallel-for.");
    }
  }

  /**
   * Returns the site of a check whose failure throws an ArithmeticException with Clojure's text.
   */
  CheckSite createArithmeticSite(String message) {
    String suffix = " evaluates " + position.text() + ": " + message;
    return new CheckSite(
        position.formatLocation(), (subject, _, _) -> new ArithmeticException(subject + suffix));
  }

  CheckSite createRangeSite(ScalarType type) {
    return createArithmeticSite("Value out of range for " + type.getTypeName());
  }

  CheckSite createDivisionSite() {
    return createArithmeticSite("Divide by zero");
  }

  /** Returns the IR type of a floating-point {@code category}. */
  public ScalarType getRealType(Category category) {
    ScalarType type =
        switch (category) {
          case FLOAT -> ScalarType.FLOAT;
          case WEAK_DOUBLE -> weakDoubleType;
          default -> ScalarType.DOUBLE;
        };
    usesDouble |= type == ScalarType.DOUBLE;
    return type;
  }

  /** Whether any value so far has the IR type double. */
  public boolean usesDouble() {
    return usesDouble;
  }

  /** Whether a float was loaded from an array or passed as a parameter. */
  public boolean readsFloat() {
    return readsFloat;
  }

  /** Records that the function reads a value of {@code type}. */
  void recordRead(ScalarType type) {
    readsFloat |= type == ScalarType.FLOAT;
    usesDouble |= type == ScalarType.DOUBLE;
  }

  /** Returns the mutable list of the ranges of a kernel's indices, by dimension. */
  public List<IntegerRange> getIndexRanges() {
    return indexRanges;
  }

  /** Registers a loop variable, whose comparisons refine its range. */
  void addCounter(Expression counter) {
    limitsByCounter.put(counter, new ArrayList<>());
  }

  /** Returns the mutable list of ranges that a loop variable was compared with, or else null. */
  @Nullable List<IntegerRange> findCounterLimits(Expression counter) {
    return limitsByCounter.get(counter);
  }

  /** Returns the negation of a bool. Like the next two methods, it folds constants. */
  public Expression emitNot(Expression operand) {
    return operand instanceof Constant constant
        ? Constant.ofBool(constant.bits() == 0)
        : builder.apply(UnaryOperator.NOT, operand);
  }

  Expression emitAnd(Expression left, Expression right) {
    return emitSelect(left, right, Constant.FALSE);
  }

  /** Returns the simplest expression for {@code condition ? ifTrue : ifFalse}. */
  public Expression emitSelect(Expression condition, Expression ifTrue, Expression ifFalse) {
    if (condition instanceof Constant constant) {
      return constant.bits() != 0 ? ifTrue : ifFalse;
    } else if (ifTrue.type() != ScalarType.BOOL) {
      return builder.select(condition, ifTrue, ifFalse);
    } else if (ifTrue.equals(ifFalse)) {
      return ifTrue;
    } else if (ifFalse.equals(Constant.FALSE)) {
      return ifTrue.equals(Constant.TRUE)
          ? condition
          : builder.apply(BinaryOperator.AND, condition, ifTrue);
    } else if (ifTrue.equals(Constant.TRUE)) {
      return builder.apply(BinaryOperator.OR, condition, ifFalse);
    }
    return builder.select(condition, ifTrue, ifFalse);
  }
}
