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
import dev.cleat.internal.ir.Expression.WorkItem;
import java.util.ArrayList;
import java.util.List;

/** Copies a tree in program order. A subclass overrides the methods for the nodes it changes. */
public abstract class Rewriter {
  /** Returns the rewritten statements. */
  public List<Statement> rewriteBody(List<Statement> body) {
    List<Statement> output = new ArrayList<>(body.size());
    for (Statement statement : body) {
      rewriteStatement(statement, output);
    }
    return output;
  }

  /** Appends any number of statements that replace {@code statement} to {@code output}. */
  protected void rewriteStatement(Statement statement, List<Statement> output) {
    output.add(copyStatement(statement));
  }

  /** Returns the replacement of an expression. The default rewrites its operands. */
  protected Expression rewriteExpression(Expression expression) {
    return switch (expression) {
      case Constant _, ScalarParameter _, WorkItem _ -> expression;
      case Variable variable -> rewriteVariable(variable);
      case ArrayLength(Array array) -> new ArrayLength(rewriteArray(array));
      case Unary(var operator, var operand) -> new Unary(operator, rewriteExpression(operand));
      case Binary(var operator, var left, var right, var guarantee) ->
          new Binary(operator, rewriteExpression(left), rewriteExpression(right), guarantee);
      case Compare(var comparison, var left, var right) ->
          new Compare(comparison, rewriteExpression(left), rewriteExpression(right));
      case Select(var condition, var ifTrue, var ifFalse) ->
          new Select(
              rewriteExpression(condition), rewriteExpression(ifTrue), rewriteExpression(ifFalse));
      case Convert(var mode, var type, var operand) ->
          new Convert(mode, type, rewriteExpression(operand));
      case Intrinsic(var function, var arguments) -> new Intrinsic(function, rewriteAll(arguments));
    };
  }

  /** Returns the replacement of a variable, where it is read or assigned. */
  protected Variable rewriteVariable(Variable variable) {
    return variable;
  }

  protected Array rewriteArray(Array array) {
    return array;
  }

  protected int rewriteLabel(int label) {
    return label;
  }

  /** Returns {@code statement} with each of its parts rewritten. */
  protected final Statement copyStatement(Statement statement) {
    return switch (statement) {
      case Statement.Assign(var target, var value) ->
          new Statement.Assign(rewriteVariable(target), rewriteExpression(value));
      case Statement.Load(var target, var address) ->
          new Statement.Load(rewriteVariable(target), rewriteAddress(address));
      case Statement.Store(var address, var value) ->
          new Statement.Store(rewriteAddress(address), rewriteExpression(value));
      case Statement.Atomic(var target, var operator, var address, var operands) ->
          new Statement.Atomic(
              rewriteVariable(target), operator, rewriteAddress(address), rewriteAll(operands));
      case Statement.Barrier _ -> statement;
      case Statement.If(var condition, var thenBody, var elseBody) ->
          new Statement.If(
              rewriteExpression(condition), rewriteBody(thenBody), rewriteBody(elseBody));
      case Statement.Block(int label, var body) ->
          new Statement.Block(rewriteLabel(label), rewriteBody(body));
      case Statement.Loop(int label, var body, boolean isBounded) ->
          new Statement.Loop(rewriteLabel(label), rewriteBody(body), isBounded);
      case Statement.Break(int label) -> new Statement.Break(rewriteLabel(label));
      case Statement.Continue(int label) -> new Statement.Continue(rewriteLabel(label));
      case Statement.Switch choice -> copySwitch(choice);
      case Statement.Return(var values) -> new Statement.Return(rewriteAll(values));
      case Statement.Check(var condition, int site, var values) ->
          new Statement.Check(rewriteExpression(condition), site, rewriteAll(values));
      case Statement.Call call ->
          new Statement.Call(
              call.targets().stream().map(this::rewriteVariable).toList(),
              call.callee(),
              call.arguments().stream().map(this::rewriteOperand).toList(),
              call.idOffset(),
              call.siteOffset());
    };
  }

  private Statement copySwitch(Statement.Switch choice) {
    Expression selector = rewriteExpression(choice.selector());
    List<Statement.Switch.Case> cases = new ArrayList<>();
    for (Statement.Switch.Case branch : choice.cases()) {
      cases.add(new Statement.Switch.Case(branch.keys(), rewriteBody(branch.body())));
    }
    return new Statement.Switch(selector, cases, rewriteBody(choice.defaultBody()));
  }

  private Operand rewriteOperand(Operand operand) {
    return switch (operand) {
      case Expression expression -> rewriteExpression(expression);
      case Array array -> rewriteArray(array);
    };
  }

  private Address rewriteAddress(Address address) {
    return new Address(
        rewriteArray(address.array()), rewriteExpression(address.index()), address.field());
  }

  private List<Expression> rewriteAll(List<Expression> expressions) {
    List<Expression> rewritten = new ArrayList<>(expressions.size());
    for (Expression expression : expressions) {
      rewritten.add(rewriteExpression(expression));
    }
    return rewritten;
  }
}
