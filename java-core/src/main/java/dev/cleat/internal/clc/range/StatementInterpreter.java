package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.clc.range.Operators.Operand;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.Predicate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Interprets one call of a function with structured control flow. It visits each statement once,
 * also an unreachable one; a loop's body is visited in a state that covers all iterations.
 */
final class StatementInterpreter {
  private final Analysis analysis;
  private final Declaration.Function function;
  private final State state;
  private final ExpressionInterpreter expressions;

  /** The states that jump out of the innermost loop or switch, and to the next iteration. */
  private List<State> breaks = new ArrayList<>();

  private List<State> continues = new ArrayList<>();

  /** The merged value of the {@code return} statements so far, and the paths that reach them. */
  private Value returnValue = Value.UNKNOWN;

  private Constraints returnPath;
  private int returnCount;

  StatementInterpreter(Analysis analysis, Declaration.Function function, Constraints path) {
    this.analysis = analysis;
    this.function = function;
    state = new State(analysis, path);
    expressions = new ExpressionInterpreter(analysis, state, this::interpret);
    returnPath = path.markUnreachable();
  }

  /** Returns the function's result. */
  Value interpretBody(List<Value> arguments) {
    for (int i = 0; i < arguments.size(); i++) {
      state.assign(function.parameters().get(i).symbol(), arguments.get(i));
    }
    interpret(Objects.requireNonNull(function.body()));
    addReturn(Value.UNKNOWN);
    return returnValue;
  }

  /** Interprets a statement, and returns the value that it has in a statement expression. */
  private Value interpret(Statement statement) {
    analysis.enterNode();
    Value value = Value.UNKNOWN;
    switch (statement) {
      case Statement.ExpressionStatement(_, var expression) ->
          value = expressions.evaluate(expression);
      case Statement.Block(_, var statements) -> {
        for (Statement item : statements) {
          value = interpret(item);
        }
        closeScope(statements);
      }
      case Declaration.Variable variable -> interpretDeclaration(variable);
      case Statement.If(_, var condition, var thenBranch, var elseBranch) ->
          state.branch(
              expressions.evaluateCondition(condition),
              () -> interpret(thenBranch),
              () -> {
                if (elseBranch != null) {
                  interpret(elseBranch);
                }
              });
      case Statement.Loop loop -> interpretLoop(loop);
      case Statement.Switch switchStatement -> interpretSwitch(switchStatement);
      case Statement.Break _ -> jumpTo(breaks);
      case Statement.Continue _ -> jumpTo(continues);
      case Statement.Return(_, var result) ->
          addReturn(result == null ? Value.UNKNOWN : expressions.evaluate(result));
      default -> {}
    }
    analysis.leaveNode();
    return value;
  }

  private void interpretDeclaration(Declaration.Variable variable) {
    Expression initializer = variable.initializer();
    analysis.memory.declareTable(variable);
    state.variables.remove(variable.symbol());
    state.assign(
        variable.symbol(), initializer == null ? Value.UNKNOWN : expressions.evaluate(initializer));
  }

  private void closeScope(List<Statement> statements) {
    for (Statement statement : statements) {
      if (statement instanceof Declaration.Variable variable) {
        state.variables.remove(variable.symbol());
      }
    }
  }

  private void jumpTo(List<State> target) {
    target.add(state.copy());
    state.path = state.path.markUnreachable();
  }

  private void addReturn(Value value) {
    CType type = function.symbol().returnType().type();
    if (type != CType.Scalar.VOID) {
      Value converted = analysis.conversions.convertToStore(value, type, state.path);
      returnValue =
          analysis.conversions.join(
              type, Predicate.UNKNOWN, returnValue, returnPath, converted, state.path);
      returnPath = returnPath.join(state.path);
    }
    returnCount++;
    state.path = state.path.markUnreachable();
  }

  private void interpretSwitch(Statement.Switch statement) {
    Expression selector = statement.selector();
    var selected = new Operand(expressions.evaluate(selector), selector.type());
    List<State> outerBreaks = breaks;
    breaks = new ArrayList<>();
    State entry = state.copy();
    state.path = state.path.markUnreachable();
    boolean hasDefault = false;
    for (Statement item : ControlFlow.listItems(statement)) {
      if (ControlFlow.isCaseLabel(item)) {
        State label = entry.copy();
        label.path = createCaseCondition(item, selected, entry.path).split(entry.path).whenTrue();
        state.join(label);
        hasDefault |= item instanceof Statement.Default;
      } else {
        interpret(item);
      }
    }
    if (!hasDefault) {
      breaks.add(entry.copy());
    }
    breaks.forEach(state::join);
    breaks = outerBreaks;
    if (!state.path.isUnreachable()) {
      state.path = entry.path.markApproximate();
    }
  }

  private Predicate createCaseCondition(Statement label, Operand selected, Constraints path) {
    if (!(label instanceof Statement.Case(_, var value, var lastValue)) || lastValue != null) {
      return Predicate.UNKNOWN;
    }
    CType type = Types.promoteInteger(selected.type());
    var constant =
        new Operand(analysis.conversions.convert(expressions.evaluate(value), type, path), type);
    return analysis.conversions.toPredicate(
        analysis.operators.apply(BinaryOperator.EQUAL, selected, constant, path), path);
  }

  private void interpretLoop(Statement.Loop loop) {
    List<Statement> initializers = ControlFlow.listInitializers(loop);
    initializers.forEach(this::interpret);
    List<State> outerBreaks = breaks;
    List<State> outerContinues = continues;
    breaks = new ArrayList<>();
    continues = new ArrayList<>();
    int previousReturnCount = returnCount;
    Constraints entryPath = state.path;

    var head = new LoopHead(analysis, state, expressions, loop);
    Constraints headPath = state.path;
    head.visitIteration(loop, () -> interpretIteration(loop, head));

    // The loop's invariants matter afterwards only if an induction variable stays in scope.
    state.replaceBy(breaks.removeFirst());
    breaks.forEach(state::join);
    closeScope(initializers);
    if (head.hasInductionIn(state)) {
      state.path = headPath.markApproximate();
    } else {
      state.path = returnCount == previousReturnCount ? entryPath : entryPath.markApproximate();
    }
    breaks = outerBreaks;
    continues = outerContinues;
  }

  /**
   * Interprets the condition, body and step. A checked loop may end whatever its condition says, so
   * the states before and after the condition are exits, and no exit assumes that it is false.
   */
  private void interpretIteration(Statement.Loop loop, LoopHead head) {
    boolean testsFirst = !(loop instanceof Statement.DoWhile);
    if (testsFirst) {
      interpretCondition(loop, head);
    }
    interpret(loop.body());
    continues.forEach(state::join);
    if (loop instanceof Statement.For forLoop && forLoop.step() != null) {
      expressions.evaluate(forLoop.step());
    }
    if (!testsFirst) {
      interpretCondition(loop, head);
    }
  }

  private void interpretCondition(Statement.Loop loop, LoopHead head) {
    breaks.add(state.copy());
    Expression condition = loop.condition();
    if (condition != null) {
      Predicate predicate = expressions.evaluateCondition(condition);
      breaks.add(state.copy());
      state.path = head.assumeContinuing(predicate, state.path);
    }
  }
}
