package dev.cleat.internal.ir;

import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.Expression.Unary;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.IrFunction.FloatMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds a function in program order.
 *
 * <p>Each operation is evaluated at the current position, into a new variable that is never
 * assigned again. Its result can therefore be used any number of times, and no expression grows
 * deep. The passes rebuild expression trees. Any method may throw {@link IrLimitException}.
 */
public final class IrBuilder {
  private final String functionName;
  private final List<Parameter> parameters = new ArrayList<>();
  private final Map<Integer, String> namesById = new HashMap<>();
  private final List<CheckSite> sites = new ArrayList<>();
  private List<Statement> statements = new ArrayList<>();
  private int idCount;
  private int statementCount;
  private int nestingDepth;

  public IrBuilder(String functionName) {
    this.functionName = functionName;
  }

  /** Returns the function with Java's floating-point semantics. */
  public IrUnit build(List<ScalarType> resultTypes) {
    return build(resultTypes, FloatMode.STRICT);
  }

  /** Returns the function. */
  public IrUnit build(List<ScalarType> resultTypes, FloatMode floatMode) {
    IrFunction function = new IrFunction(parameters, resultTypes, statements, idCount, floatMode);
    assert Verifier.verify(function);
    return new IrUnit(function, new DebugInfo(functionName, namesById, sites), statementCount);
  }

  /** Appends a scalar parameter. Parameters can be added at any time. */
  public ScalarParameter addParameter(ScalarType type, @Nullable String name) {
    ScalarParameter parameter = new ScalarParameter(createId(name), type);
    parameters.add(parameter);
    return parameter;
  }

  /** Appends an array parameter. */
  public Array addArrayParameter(Array.Space space, ElementLayout layout, @Nullable String name) {
    Array array = new Array(createId(name), space, layout, Array.DYNAMIC_LENGTH);
    parameters.add(array);
    return array;
  }

  /** Returns a new local or private array, whose contents are undefined. */
  public Array createArray(
      Array.Space space, ElementLayout layout, int length, @Nullable String name) {
    return new Array(createId(name), space, layout, length);
  }

  /** Returns a new mutable variable. */
  public Variable createVariable(ScalarType type, @Nullable String name) {
    return new Variable(createId(name), type);
  }

  /** Names a variable in readable source, unless it has a name already. */
  public void suggestName(Variable variable, String name) {
    namesById.putIfAbsent(variable.id(), name);
  }

  /** Returns a new label for a block or a loop. */
  public int createLabel() {
    return createId(null);
  }

  /** Appends a statement. */
  public void emit(Statement statement) {
    IrLimitException.checkStatementCount(++statementCount);
    statements.add(statement);
  }

  /** Appends statements that {@link #collect} returned. Each list can be used only once. */
  public void emitAll(List<Statement> collected) {
    statements.addAll(collected);
  }

  /** Returns the statements that {@code body} emits, as a mutable list, without appending them. */
  public List<Statement> collect(Runnable body) {
    IrLimitException.checkNestingDepth(nestingDepth + 1);
    List<Statement> outer = statements;
    statements = new ArrayList<>();
    nestingDepth++;
    try {
      body.run();
      return statements;
    } finally {
      nestingDepth--;
      statements = outer;
    }
  }

  /** Returns the current value of {@code expression}, which later assignments do not change. */
  public Expression evaluate(Expression expression) {
    return expression instanceof Constant || expression instanceof ScalarParameter
        ? expression
        : evaluate(expression, null);
  }

  /** Returns a new variable that is assigned the current value of {@code expression}. */
  public Variable evaluate(Expression expression, @Nullable String name) {
    Variable variable = createVariable(expression.type(), name);
    assign(variable, expression);
    return variable;
  }

  public void assign(Variable target, Expression value) {
    emit(new Statement.Assign(target, value));
  }

  public Expression apply(UnaryOperator operator, Expression operand) {
    return evaluate(new Unary(operator, operand));
  }

  /** Applies {@code operator} with no check. See {@link #divideChecked} and {@link #applyExact}. */
  public Expression apply(BinaryOperator operator, Expression left, Expression right) {
    return evaluate(new Binary(operator, left, right));
  }

  public Expression apply(MathFunction function, Expression... arguments) {
    return evaluate(new Intrinsic(function, Arrays.asList(arguments)));
  }

  public Expression compare(Comparison comparison, Expression left, Expression right) {
    return evaluate(new Compare(comparison, left, right));
  }

  public Expression select(Expression condition, Expression ifTrue, Expression ifFalse) {
    return evaluate(new Select(condition, ifTrue, ifFalse));
  }

  public Expression convert(Convert.Mode mode, ScalarType type, Expression operand) {
    return evaluate(new Convert(mode, type, operand));
  }

  /**
   * Converts as a Java cast does. A floating-point value reaches a type narrower than int through
   * an int. A bool converts to 0 or 1, and a number converts to whether it differs from zero.
   */
  public Expression cast(ScalarType type, Expression operand) {
    ScalarType source = operand.type();
    if (source == type) {
      return evaluate(operand);
    } else if (type == ScalarType.BOOL) {
      return compare(Comparison.NOT_EQUAL, operand, new Constant(source, 0));
    } else if (type.isFloatingPoint()) {
      return convert(Convert.Mode.ROUND, type, operand);
    } else if (!source.isFloatingPoint()) {
      return convert(Convert.Mode.WRAP, type, operand);
    } else if (type.getBitCount() < Integer.SIZE) {
      return cast(type, cast(ScalarType.INT, operand));
    }
    return convert(Convert.Mode.SATURATE, type, operand);
  }

  /** Faults unless {@code condition} holds. Up to two integer {@code values} go to the site. */
  public void check(Expression condition, CheckSite site, Expression... values) {
    List<Expression> longs = new ArrayList<>();
    for (Expression value : values) {
      longs.add(value.type() == ScalarType.LONG ? value : cast(ScalarType.LONG, value));
    }
    emit(new Statement.Check(condition, sites.size(), longs));
    sites.add(site);
  }

  /** Checks an index of any integer type. The site receives the index and the array's length. */
  public void checkIndex(Array array, Expression index, CheckSite site) {
    Expression wideIndex = cast(ScalarType.LONG, index);
    Expression length = new ArrayLength(array);
    check(new Compare(Comparison.IN_BOUNDS, wideIndex, length), site, wideIndex, length);
  }

  /** Applies a division {@code operator} to integers, after checking that the divisor is not 0. */
  public Expression divideChecked(
      BinaryOperator operator, Expression dividend, Expression divisor, CheckSite site) {
    check(new Compare(Comparison.NOT_EQUAL, divisor, new Constant(divisor.type(), 0)), site);
    return apply(operator, dividend, divisor);
  }

  /** Adds, subtracts or multiplies integers, after checking that the result does not overflow. */
  public Expression applyExact(
      BinaryOperator operator, Expression left, Expression right, CheckSite site) {
    Comparison fits =
        switch (operator) {
          case ADD -> Comparison.SUM_FITS;
          case SUBTRACT -> Comparison.DIFFERENCE_FITS;
          case MULTIPLY -> Comparison.PRODUCT_FITS;
          default ->
              throw new IllegalArgumentException(
                  "operator must be ADD, SUBTRACT or MULTIPLY, but was " + operator + ".");
        };
    check(new Compare(fits, left, right), site);
    return apply(operator, left, right);
  }

  /** Reads the scalar {@code field} of an element, with no check. */
  public Expression load(Array array, Expression index, int field) {
    Address address = new Address(array, index, field);
    Variable target = createVariable(address.type(), null);
    emit(new Statement.Load(target, address));
    return target;
  }

  /** Reads every field of an element, with no check. The passes remove unused loads. */
  public List<Expression> loadElement(Array array, Expression index) {
    List<Expression> values = new ArrayList<>();
    for (int field = 0; field < array.layout().fields().size(); field++) {
      values.add(load(array, index, field));
    }
    return values;
  }

  /** Writes the scalar {@code field} of an element, with no check. */
  public void store(Array array, Expression index, int field, Expression value) {
    emit(new Statement.Store(new Address(array, index, field), value));
  }

  /** Writes one of {@code values} to each field of an element, with no check. */
  public void storeElement(Array array, Expression index, List<? extends Expression> values) {
    for (int field = 0; field < array.layout().fields().size(); field++) {
      store(array, index, field, values.get(field));
    }
  }

  /** Sets every element of {@code array} to zero. */
  public void clearArray(Array array) {
    List<Constant> zeros =
        array.layout().getFieldTypes().stream().map(type -> new Constant(type, 0)).toList();
    emitCountedLoop(
        Constant.ofLong(0), new ArrayLength(array), index -> storeElement(array, index, zeros));
  }

  /** Updates a scalar atomically, with no check, and returns its previous value. */
  public Expression updateAtomically(
      Statement.Atomic.Operator operator, Address address, Expression... operands) {
    Variable target = createVariable(address.type(), null);
    emit(new Statement.Atomic(target, operator, address, Arrays.asList(operands)));
    return target;
  }

  /** Emits a barrier, whose site gives the error for a launch in which it may be divergent. */
  public void emitBarrier(boolean fencesGlobalMemory, String location) {
    emit(new Statement.Barrier(fencesGlobalMemory, sites.size()));
    sites.add(CheckSite.ofBarrier(location));
  }

  public void emitIf(Expression condition, Runnable thenBody) {
    emit(new Statement.If(condition, collect(thenBody), List.of()));
  }

  public void emitIf(Expression condition, Runnable thenBody, Runnable elseBody) {
    emit(new Statement.If(condition, collect(thenBody), collect(elseBody)));
  }

  /** Emits a block. {@code body} receives its label. */
  public void emitBlock(IntConsumer body) {
    int label = createLabel();
    emit(new Statement.Block(label, collect(() -> body.accept(label))));
  }

  /** Emits a loop that repeats until a jump leaves it. {@code body} receives its label. */
  public void emitLoop(IntConsumer body) {
    int label = createLabel();
    emit(new Statement.Loop(label, collect(() -> body.accept(label)), false));
  }

  /** Emits a loop whose {@code body} receives each integer from {@code start} below {@code end}. */
  public void emitCountedLoop(Expression start, Expression end, Consumer<Expression> body) {
    Expression limit = evaluate(end);
    Variable counter = evaluate(start, null);
    emitLoop(label -> {
      emitIf(
          new Compare(Comparison.GREATER_OR_EQUAL, counter, limit),
          () -> emit(new Statement.Break(label)));
      body.accept(counter);
      assign(counter, new Binary(BinaryOperator.ADD, counter, new Constant(start.type(), 1)));
    });
  }

  public void emitReturn(List<? extends Expression> values) {
    emit(new Statement.Return(List.copyOf(values)));
  }

  /** Calls {@code callee}, whose check sites and names join this function's, for its results. */
  public List<Expression> call(IrUnit callee, List<? extends Operand> arguments) {
    statementCount += callee.statementCount();
    IrFunction function = callee.function();
    List<Variable> targets =
        function.resultTypes().stream().map(type -> createVariable(type, null)).toList();
    int idOffset = idCount;
    emit(new Statement.Call(targets, function, List.copyOf(arguments), idOffset, sites.size()));
    // The ID after the callee's last one labels the block that replaces the call.
    idCount += function.idCount() + 1;
    sites.addAll(callee.debugInfo().sites());
    callee.debugInfo().namesById().forEach((id, name) -> namesById.put(idOffset + id, name));
    return List.copyOf(targets);
  }

  private int createId(@Nullable String name) {
    if (name != null) {
      namesById.put(idCount, name);
    }
    return idCount++;
  }
}
