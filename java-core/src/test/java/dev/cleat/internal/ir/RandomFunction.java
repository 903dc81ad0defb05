package dev.cleat.internal.ir;

import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Continue;
import dev.cleat.internal.ir.Statement.If;
import dev.cleat.internal.ir.Statement.Loop;
import dev.cleat.internal.ir.Statement.Switch;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A seeded function from two ints to one, with random control flow. It is built together with a
 * closure that computes its result without the IR.
 */
final class RandomFunction {
  private static final int VARIABLE_COUNT = 4;
  private static final int MAX_DEPTH = 4;
  private static final int MAX_ITERATION_COUNT = 3;

  /** The outcomes of a step other than a jump, which is twice its label, plus one to continue. */
  private static final int COMPLETED = -1;

  private static final int RETURNED = -2;
  private static final int FAULTED = -3;

  /** Updates the variables, and returns the outcome. A result is left in the first variable. */
  private interface Step {
    int run(int[] values);
  }

  private final SplittableRandom random;
  private final IrBuilder builder = new IrBuilder("random");
  private final List<Variable> variables = new ArrayList<>();
  private final List<Integer> jumps = new ArrayList<>();
  private final Step body;
  private final IrUnit unit;

  RandomFunction(long seed) {
    this(new SplittableRandom(seed), 0);
  }

  private RandomFunction(SplittableRandom random, int depth) {
    this.random = random;
    for (int index = 0; index < VARIABLE_COUNT; index++) {
      Expression value =
          index < 2 ? builder.addParameter(ScalarType.INT, null) : Constant.ofInt(index);
      variables.add(builder.evaluate(value, null));
    }
    body = emitSequence(depth, 5);
    builder.emitReturn(List.of(variables.getFirst()));
    unit = builder.build(List.of(ScalarType.INT));
  }

  IrFunction getFunction() {
    return unit.function();
  }

  /** Returns the result, or null if a check fails. */
  @Nullable Integer computeResult(int first, int second) {
    int[] values = {first, second, 2, 3};
    return body.run(values) == FAULTED ? null : values[0];
  }

  private Step emitSequence(int depth, int length) {
    List<Step> steps = new ArrayList<>();
    for (int index = 0; index < length; index++) {
      steps.add(emitStep(depth));
    }
    return values -> {
      int outcome = COMPLETED;
      for (int index = 0; index < steps.size() && outcome == COMPLETED; index++) {
        outcome = steps.get(index).run(values);
      }
      return outcome;
    };
  }

  /** Returns a nested body, which often ends in a jump, and adds its closure to {@code steps}. */
  private List<Statement> collectBody(int depth, List<Step> steps) {
    return builder.collect(() -> {
      Step sequence = emitSequence(depth + 1, random.nextInt(4));
      int jump = emitJump();
      steps.add(values -> {
        int outcome = sequence.run(values);
        return outcome == COMPLETED ? jump : outcome;
      });
    });
  }

  private int emitJump() {
    if (random.nextInt(30) == 0) {
      builder.emitReturn(List.of(variables.getFirst()));
      return RETURNED;
    } else if (jumps.isEmpty() || random.nextBoolean()) {
      return COMPLETED;
    }
    int jump = jumps.get(random.nextInt(jumps.size()));
    builder.emit(jump % 2 == 0 ? new Break(jump / 2) : new Continue(jump / 2));
    return jump;
  }

  private Step emitStep(int depth) {
    int a = random.nextInt(VARIABLE_COUNT);
    int b = random.nextInt(VARIABLE_COUNT);
    return switch (random.nextInt(depth < MAX_DEPTH ? 13 : 5)) {
      case 0, 1 -> emitHash(random.nextBoolean() ? 0 : a, b);
      case 2 -> emitSwap(a, b);
      case 3 -> emitConstant(1 + random.nextInt(VARIABLE_COUNT - 1));
      case 4 -> emitCheck(a);
      case 5, 6, 7 -> emitBranch(depth, a, b);
      case 8 -> emitBlock(depth);
      case 9, 10 -> emitLoop(depth);
      case 11 -> emitSwitch(depth, a);
      default -> emitCall(depth, a, b);
    };
  }

  private Step emitHash(int a, int b) {
    Expression product =
        builder.apply(BinaryOperator.MULTIPLY, variables.get(a), Constant.ofInt(31));
    builder.assign(variables.get(a), builder.apply(BinaryOperator.ADD, product, variables.get(b)));
    return createAction(values -> values[a] = (values[a] * 31) + values[b]);
  }

  private Step emitSwap(int a, int b) {
    Expression saved = builder.evaluate(variables.get(a));
    builder.assign(variables.get(a), variables.get(b));
    builder.assign(variables.get(b), saved);
    return createAction(values -> {
      int first = values[a];
      values[a] = values[b];
      values[b] = first;
    });
  }

  private Step emitConstant(int a) {
    int value = random.nextInt(4);
    builder.assign(variables.get(a), Constant.ofInt(value));
    return createAction(values -> values[a] = value);
  }

  private Step emitCheck(int a) {
    builder.check(
        builder.compare(Comparison.NOT_EQUAL, variables.get(a), Constant.ofInt(-1)),
        CheckSite.ofDivision("test"));
    return values -> values[a] == -1 ? FAULTED : COMPLETED;
  }

  private Step emitBranch(int depth, int a, int b) {
    List<Step> steps = new ArrayList<>();
    Expression condition = builder.compare(Comparison.LESS, variables.get(a), variables.get(b));
    builder.emit(new If(condition, collectBody(depth, steps), collectBody(depth, steps)));
    return values -> steps.get(values[a] < values[b] ? 0 : 1).run(values);
  }

  private Step emitSwitch(int depth, int a) {
    List<Step> steps = new ArrayList<>();
    Expression selector = builder.apply(BinaryOperator.AND, variables.get(a), Constant.ofInt(3));
    List<Switch.Case> cases =
        List.of(
            new Switch.Case(List.of(0L, 1L), collectBody(depth, steps)),
            new Switch.Case(List.of(2L), collectBody(depth, steps)));
    builder.emit(new Switch(selector, cases, collectBody(depth, steps)));
    return values -> steps.get(Math.max(0, (values[a] & 3) - 1)).run(values);
  }

  private Step emitBlock(int depth) {
    List<Step> steps = new ArrayList<>();
    int label = builder.createLabel();
    jumps.add(2 * label);
    builder.emit(new Block(label, collectBody(depth, steps)));
    jumps.removeLast();
    return values -> {
      int outcome = steps.getFirst().run(values);
      return outcome == 2 * label ? COMPLETED : outcome;
    };
  }

  private Step emitLoop(int depth) {
    List<Step> steps = new ArrayList<>();
    Variable counter = builder.evaluate(Constant.ofInt(0), null);
    int label = builder.createLabel();
    jumps.addAll(List.of(2 * label, (2 * label) + 1));
    List<Statement> statements = collectBody(depth, steps);
    jumps.subList(jumps.size() - 2, jumps.size()).clear();
    Expression isDone = new Compare(Comparison.EQUAL, counter, Constant.ofInt(MAX_ITERATION_COUNT));
    statements.addFirst(
        new Assign(counter, new Binary(BinaryOperator.ADD, counter, Constant.ofInt(1))));
    statements.addFirst(new If(isDone, List.of(new Break(label)), List.of()));
    builder.emit(new Loop(label, statements, false));
    return values -> {
      for (int iteration = 0; iteration < MAX_ITERATION_COUNT; iteration++) {
        int outcome = steps.getFirst().run(values);
        if (outcome != COMPLETED && outcome != (2 * label) + 1) {
          return outcome == 2 * label ? COMPLETED : outcome;
        }
      }
      return COMPLETED;
    };
  }

  private Step emitCall(int depth, int a, int b) {
    RandomFunction callee = new RandomFunction(random, depth + 2);
    List<Expression> results =
        builder.call(callee.unit, List.of(variables.get(a), variables.get(b)));
    builder.assign(variables.get(a), results.getFirst());
    return values -> {
      Integer result = callee.computeResult(values[a], values[b]);
      if (result == null) {
        return FAULTED;
      }
      values[a] = result;
      return COMPLETED;
    };
  }

  private static Step createAction(Consumer<int[]> action) {
    return values -> {
      action.accept(values);
      return COMPLETED;
    };
  }
}
