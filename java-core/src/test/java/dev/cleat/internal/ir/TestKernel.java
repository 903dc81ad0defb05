package dev.cleat.internal.ir;

import dev.cleat.Type;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Expression.WorkItem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Builds kernels over int indices for tests, as a front end would. Each site has its own line. */
public final class TestKernel {
  public final IrBuilder builder = new IrBuilder("Sample.kernel");
  private final Map<Array, String> names = new HashMap<>();
  private int lineCount;

  public IrUnit build() {
    return builder.build(List.of());
  }

  public Array addArray(String name, Type<?> type) {
    Array array = builder.addArrayParameter(Array.Space.GLOBAL, ElementLayout.of(type), name);
    names.put(array, name);
    return array;
  }

  public Array createArray(Array.Space space, int length) {
    return builder.createArray(space, ElementLayout.of(ScalarType.INT), length, null);
  }

  public Expression addInt() {
    return builder.addParameter(ScalarType.INT, null);
  }

  public Expression getId(int dimension) {
    return query(WorkItem.Query.GLOBAL_ID, dimension);
  }

  public Expression query(WorkItem.Query query, int dimension) {
    return builder.cast(ScalarType.INT, new WorkItem(query, dimension));
  }

  public Expression apply(BinaryOperator operator, Expression left, Expression right) {
    return operator.isDivision()
        ? builder.divideChecked(operator, left, right, CheckSite.ofDivision(getNextLocation()))
        : builder.apply(operator, left, right);
  }

  public Expression apply(BinaryOperator operator, Expression left, long right) {
    return apply(operator, left, Constant.ofNumber(left.type(), right));
  }

  /** Returns {@code row * width + column}. */
  public Expression flatten(Expression row, Expression width, Expression column) {
    return apply(BinaryOperator.ADD, apply(BinaryOperator.MULTIPLY, row, width), column);
  }

  public Expression isLess(Expression left, Expression right) {
    return builder.compare(Comparison.LESS, left, right);
  }

  public Expression load(Array array, Expression index) {
    checkIndex(array, index);
    return builder.load(array, index, 0);
  }

  public void store(Array array, Expression index, Expression... fields) {
    checkIndex(array, index);
    builder.storeElement(array, index, List.of(fields));
  }

  /** Emits {@code for (v = start; v > 0; v = v operator operand)}. */
  public void emitPositiveLoop(
      Expression start, BinaryOperator operator, long operand, Consumer<Expression> body) {
    Variable counter = builder.evaluate(start, null);
    builder.emitLoop(label -> {
      builder.emitIf(
          builder.compare(Comparison.LESS_OR_EQUAL, counter, new Constant(start.type(), 0)),
          () -> builder.emit(new Statement.Break(label)));
      body.accept(counter);
      builder.assign(counter, apply(operator, counter, operand));
    });
  }

  public void emitBarrier() {
    builder.emitBarrier(false, getNextLocation());
  }

  private void checkIndex(Array array, Expression index) {
    builder.checkIndex(
        array, index, CheckSite.ofIndex(getNextLocation(), names.getOrDefault(array, "tile")));
  }

  private String getNextLocation() {
    return "Sample.java:" + ++lineCount;
  }
}
