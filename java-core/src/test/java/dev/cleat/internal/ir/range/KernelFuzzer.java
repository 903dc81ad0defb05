package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.UnaryOperator;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Generates small kernels over integers, and launches for them, many of which are valid. */
final class KernelFuzzer {
  private static final CheckSite SITE = CheckSite.ofDivision("Fuzz.java:1");
  private static final List<ScalarType> TYPES =
      Stream.of(ScalarType.values()).filter(ScalarType::isInteger).toList();
  private static final List<Long> EXTREMES =
      List.of(
          (long) Integer.MAX_VALUE,
          Integer.MAX_VALUE - 2L,
          (long) Integer.MIN_VALUE,
          1L << 30,
          1L << 32,
          1L << 62,
          Long.MAX_VALUE,
          Long.MIN_VALUE,
          255L,
          65_536L);
  private static final int MAX_DEPTH = 3;

  private final Random random;
  private final IrBuilder builder = new IrBuilder("fuzz");
  private final ScalarType type;
  private final List<Array> arrays = new ArrayList<>();
  private final List<Expression> values = new ArrayList<>();
  private final List<Variable> variables = new ArrayList<>();
  private final List<Statement> jumps = new ArrayList<>(List.of(new Statement.Return(List.of())));

  KernelFuzzer(Random random) {
    this.random = random;
    type =
        random.nextInt(6) == 0 ? select(TYPES) : select(List.of(ScalarType.INT, ScalarType.LONG));
  }

  IrFunction generateKernel() {
    for (int i = 0; i < 2; i++) {
      arrays.add(builder.addArrayParameter(Array.Space.GLOBAL, ElementLayout.of(type), null));
    }
    for (int i = 0; i < 2; i++) {
      values.add(builder.addParameter(type, null));
      values.add(builder.cast(type, new WorkItem(WorkItem.Query.GLOBAL_ID, i)));
    }
    values.add(builder.cast(type, new Expression.ArrayLength(arrays.getFirst())));
    for (int i = 0; i < 2; i++) {
      variables.add(builder.evaluate(generateValue(0), null));
    }
    values.addAll(variables);
    generateBody(MAX_DEPTH);
    if (random.nextBoolean()) {
      Expression row = builder.apply(BinaryOperator.MULTIPLY, values.get(3), values.getFirst());
      Expression index = builder.apply(BinaryOperator.ADD, row, values.get(1));
      generateStore(index);
      if (random.nextBoolean()) {
        generateStore(builder.apply(BinaryOperator.ADD, index, new Constant(type, 1)));
      }
    }
    return builder.build(List.of()).function();
  }

  TestLaunch generateLaunch() {
    long offset =
        random.nextInt(12) == 0 ? Integer.MAX_VALUE - 2 : Math.max(0, random.nextInt(-5, 3));
    return new TestLaunch(
        List.of(offset, 0L),
        List.of(random.nextLong(1, 5), random.nextLong(1, 3)),
        0,
        List.of(generateLength(), generateLength(), generateNumber(), generateNumber()));
  }

  private long generateLength() {
    return select(List.of(random.nextLong(10), random.nextLong(40), 1000L, 1L << 33));
  }

  private long generateNumber() {
    return random.nextInt(8) == 0 ? select(EXTREMES) : random.nextInt(-2, 9);
  }

  private void generateBody(int depth) {
    int valueCount = values.size();
    for (int count = random.nextInt(1, 4); count > 0; count--) {
      generateStatement(depth);
    }
    values.subList(valueCount, values.size()).clear();
  }

  private void generateStatement(int depth) {
    switch (random.nextInt(depth == 0 ? 5 : 11)) {
      case 0 -> builder.assign(select(variables), generateValue(2));
      case 1, 2 -> generateStore(generateValue(2));
      case 3 -> {
        Expression index = generateValue(1);
        builder.checkIndex(arrays.getFirst(), index, SITE);
        values.add(builder.load(arrays.getFirst(), index, 0));
      }
      case 4 -> builder.emitIf(generateCondition(), this::generateJump);
      case 5 -> builder.emitIf(generateCondition(), () -> generateBody(depth - 1));
      case 6 ->
          builder.emitIf(
              generateCondition(), () -> generateBody(depth - 1), () -> generateBody(depth - 1));
      case 7 -> {
        if (random.nextBoolean()) {
          builder.emitBlock(label -> generateNested(depth, new Statement.Break(label)));
        } else {
          var branch =
              new Statement.Switch.Case(List.of(1L, 3L), builder.collect(() -> generateBody(0)));
          builder.emit(
              new Statement.Switch(
                  generateValue(1), List.of(branch), builder.collect(() -> generateBody(0))));
        }
      }
      default -> generateLoop(depth);
    }
  }

  private void generateJump() {
    if (random.nextInt(6) == 0) {
      builder.check(Constant.FALSE, SITE);
    } else {
      builder.emit(select(jumps));
    }
  }

  private void generateNested(int depth, Statement... innerJumps) {
    jumps.addAll(List.of(innerJumps));
    generateBody(depth - 1);
    jumps.removeAll(List.of(innerJumps));
  }

  private void generateLoop(int depth) {
    Variable counter =
        random.nextInt(4) == 0 ? select(variables) : builder.evaluate(generateValue(0), null);
    Expression limit = generateValue(random.nextInt(2));
    BinaryOperator update =
        random.nextBoolean()
            ? BinaryOperator.ADD
            : select(
                List.of(
                    BinaryOperator.SUBTRACT,
                    BinaryOperator.MULTIPLY,
                    BinaryOperator.DIVIDE,
                    BinaryOperator.SHIFT_LEFT,
                    BinaryOperator.SHIFT_RIGHT,
                    BinaryOperator.SHIFT_RIGHT_UNSIGNED));
    Expression step =
        update.isDivision() || random.nextInt(4) > 0
            ? new Constant(type, random.nextInt(1, 4))
            : generateValue(0);
    Comparison exit = random.nextBoolean() ? Comparison.GREATER_OR_EQUAL : generateComparison();
    boolean testsFirst = random.nextInt(4) > 0;
    values.add(counter);
    values.add(counter);
    builder.emitLoop(label -> {
      Runnable test =
          () ->
              builder.emitIf(
                  builder.compare(exit, counter, limit),
                  () -> builder.emit(new Statement.Break(label)));
      if (testsFirst) {
        test.run();
      }
      builder.emitBlock(body ->
          generateNested(
              depth,
              new Statement.Break(body),
              random.nextInt(4) == 0 ? new Statement.Continue(label) : new Statement.Break(label)));
      builder.assign(counter, builder.apply(update, counter, step));
      if (!testsFirst) {
        test.run();
      }
    });
  }

  private void generateStore(Expression index) {
    Array array = arrays.get(Math.min(1, random.nextInt(4)));
    builder.checkIndex(array, index, SITE);
    builder.store(array, index, 0, generateValue(1));
  }

  private Expression generateValue(int depth) {
    if (depth == 0 || random.nextInt(3) == 0) {
      return random.nextInt(4) == 0 ? new Constant(type, generateNumber()) : select(values);
    }
    Expression left = generateValue(depth - 1);
    Expression right = generateValue(depth - 1);
    BinaryOperator ringOperator =
        select(List.of(BinaryOperator.ADD, BinaryOperator.SUBTRACT, BinaryOperator.MULTIPLY));
    return switch (random.nextInt(12)) {
      case 0 -> builder.apply(select(List.of(UnaryOperator.values())), left);
      case 1 -> builder.cast(type, builder.cast(select(TYPES), left));
      case 2 -> builder.select(generateCondition(), left, right);
      case 3 -> builder.applyExact(ringOperator, left, right, SITE);
      case 4 -> builder.cast(type, generateCondition());
      case 5, 6, 7 -> builder.apply(ringOperator, left, right);
      default -> {
        BinaryOperator operator = select(List.of(BinaryOperator.values()));
        yield operator.isDivision()
            ? builder.divideChecked(operator, left, right, SITE)
            : builder.apply(operator, left, right);
      }
    };
  }

  /** Returns a test of an integer that was assigned 0 or 1 under other conditions. */
  private Expression generateFlagTest() {
    Variable flag = builder.evaluate(new Constant(type, random.nextInt(2)), null);
    builder.emitIf(
        generateCondition(),
        () ->
            builder.emitIf(
                generateCondition(),
                () -> builder.assign(flag, new Constant(type, random.nextInt(2)))));
    return builder.compare(
        select(List.of(Comparison.EQUAL, Comparison.NOT_EQUAL)), flag, new Constant(type, 0));
  }

  private Expression generateCondition() {
    if (random.nextInt(10) == 0) {
      return generateFlagTest();
    }
    Expression test = builder.compare(generateComparison(), generateValue(1), generateValue(0));
    return random.nextInt(4) > 0
        ? test
        : builder.apply(
            select(List.of(BinaryOperator.AND, BinaryOperator.OR)), test, generateCondition());
  }

  private Comparison generateComparison() {
    return select(List.copyOf(EnumSet.range(Comparison.EQUAL, Comparison.GREATER_OR_EQUAL)));
  }

  private <T> T select(List<T> options) {
    return options.get(random.nextInt(options.size()));
  }
}
