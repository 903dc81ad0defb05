package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.clc.SourceMap.Location;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The base class of tree-to-tree passes. An overriding method receives each original node, and
 * calls the overridden one to rewrite the node's children. A node whose children are unchanged is
 * returned itself, and a rebuilt node keeps its type.
 */
public abstract class Rewriter {
  /** Rewrites a program, on a {@link LargeStack}. */
  public final TranslationUnit rewriteUnit(TranslationUnit unit) {
    return LargeStack.call(() -> {
      List<Declaration> declarations =
          rewriteStatements(unit.declarations()).stream().map(Declaration.class::cast).toList();
      return areIdentical(declarations, unit.declarations())
          ? unit
          : unit.withDeclarations(declarations);
    });
  }

  /** Rewrites a function definition or prototype. */
  public Declaration.Function rewriteFunction(Declaration.Function function) {
    Statement.Block body = function.body();
    return body == null
        ? function
        : keepIfUnchanged(function, function.withBody(rewriteBlock(body)));
  }

  /**
   * Rewrites an item of a program, a block or a {@code for} initializer into any number of items in
   * the same scope.
   */
  public List<Statement> expandStatement(Statement statement) {
    return List.of(rewriteStatement(statement));
  }

  /** Rewrites a statement or declaration. */
  public Statement rewriteStatement(Statement statement) {
    return switch (statement) {
      case Declaration.Function function -> rewriteFunction(function);
      case Statement.Block block -> {
        List<Statement> statements = rewriteStatements(block.statements());
        yield areIdentical(statements, block.statements())
            ? block
            : new Statement.Block(block.location(), statements);
      }
      default -> keepIfUnchanged(statement, rebuildStatement(statement));
    };
  }

  /** Rewrites an expression. */
  public Expression rewriteExpression(Expression expression) {
    return keepIfUnchanged(expression, rebuildExpression(expression));
  }

  private Statement rebuildStatement(Statement statement) {
    Location location = statement.location();
    return switch (statement) {
      case Statement.ExpressionStatement(_, var expression) ->
          new Statement.ExpressionStatement(location, rewriteExpression(expression));
      case Statement.If(_, var condition, var thenBranch, var elseBranch) ->
          new Statement.If(
              location,
              rewriteExpression(condition),
              rewriteBody(thenBranch),
              elseBranch == null ? null : rewriteBody(elseBranch));
      case Statement.For(_, var hints, var initializers, var condition, var step, var body) ->
          new Statement.For(
              location,
              hints,
              rewriteStatements(initializers),
              rewriteOptional(condition),
              rewriteOptional(step),
              rewriteBody(body));
      case Statement.While(_, var hints, var condition, var body) ->
          new Statement.While(location, hints, rewriteExpression(condition), rewriteBody(body));
      case Statement.DoWhile(_, var hints, var body, var condition) ->
          new Statement.DoWhile(location, hints, rewriteBody(body), rewriteExpression(condition));
      case Statement.Switch(_, var selector, var body) ->
          new Statement.Switch(location, rewriteExpression(selector), rewriteBody(body));
      case Statement.Case(_, var value, var lastValue) ->
          new Statement.Case(location, rewriteExpression(value), rewriteOptional(lastValue));
      case Statement.Return(_, var value) -> new Statement.Return(location, rewriteOptional(value));
      case Declaration.Variable(_, var specifiers, var symbol, var initializer) ->
          new Declaration.Variable(location, specifiers, symbol, rewriteOptional(initializer));
      case Declaration.Template(_, var fragments, var children) ->
          new Declaration.Template(location, fragments, rewriteNodes(children));
      default -> statement;
    };
  }

  private Expression rebuildExpression(Expression expression) {
    Location location = expression.location();
    CType type = expression.type();
    return switch (expression) {
      case Expression.Unary(_, _, var operator, var operand) ->
          new Expression.Unary(location, type, operator, rewriteExpression(operand));
      case Expression.Binary(_, _, var operator, var left, var right) ->
          new Expression.Binary(
              location, type, operator, rewriteExpression(left), rewriteExpression(right));
      case Expression.Assignment(_, _, var operator, var target, var value) ->
          new Expression.Assignment(
              location, type, operator, rewriteExpression(target), rewriteExpression(value));
      case Expression.Conditional(_, _, var condition, var whenTrue, var whenFalse) ->
          new Expression.Conditional(
              location,
              type,
              rewriteExpression(condition),
              rewriteOptional(whenTrue),
              rewriteExpression(whenFalse));
      case Expression.Cast(_, var writtenType, var operand) ->
          new Expression.Cast(location, writtenType, rewriteExpression(operand));
      case Expression.Subscript(_, _, var base, var index) ->
          new Expression.Subscript(
              location, type, rewriteExpression(base), rewriteExpression(index));
      case Expression.Member(_, _, var base, var field) ->
          new Expression.Member(location, type, rewriteExpression(base), field);
      case Expression.Swizzle(_, _, var base, var components) ->
          new Expression.Swizzle(location, type, rewriteExpression(base), components);
      case Expression.Call(_, _, var function, var arguments) ->
          new Expression.Call(location, type, function, rewriteExpressions(arguments));
      case Expression.BuiltinCall(_, _, var name, var arguments) ->
          new Expression.BuiltinCall(location, type, name, rewriteExpressions(arguments));
      case Expression.VectorLiteral(_, var writtenType, var elements) ->
          new Expression.VectorLiteral(location, writtenType, rewriteExpressions(elements));
      case Expression.CompoundLiteral(_, var writtenType, var initializer) ->
          new Expression.CompoundLiteral(location, writtenType, rewriteExpression(initializer));
      case Expression.InitializerList(_, _, var elements) ->
          new Expression.InitializerList(location, type, rewriteExpressions(elements));
      case Expression.Designated(_, var designators, var value) ->
          new Expression.Designated(location, designators, rewriteExpression(value));
      case Expression.StatementExpression(_, _, var body) ->
          new Expression.StatementExpression(location, type, rewriteBlock(body));
      case Expression.Template(_, _, var fragments, var children) ->
          new Expression.Template(location, type, fragments, rewriteNodes(children));
      default -> expression;
    };
  }

  /** Rewrites each of {@code expressions}, in order. */
  protected final List<Expression> rewriteExpressions(List<Expression> expressions) {
    List<Expression> rewritten = new ArrayList<>(expressions.size());
    for (Expression expression : expressions) {
      rewritten.add(rewriteExpression(expression));
    }
    return List.copyOf(rewritten);
  }

  private @Nullable Expression rewriteOptional(@Nullable Expression expression) {
    return expression == null ? null : rewriteExpression(expression);
  }

  private List<Statement> rewriteStatements(List<? extends Statement> statements) {
    List<Statement> rewritten = new ArrayList<>(statements.size());
    for (Statement statement : statements) {
      rewritten.addAll(expandStatement(statement));
    }
    return List.copyOf(rewritten);
  }

  private List<Node> rewriteNodes(List<Node> nodes) {
    List<Node> rewritten = new ArrayList<>(nodes.size());
    for (Node node : nodes) {
      rewritten.add(
          switch (node) {
            case Expression expression -> rewriteExpression(expression);
            case Statement statement -> rewriteStatement(statement);
          });
    }
    return List.copyOf(rewritten);
  }

  private Statement rewriteBody(Statement body) {
    List<Statement> statements = expandStatement(body);
    return statements.size() == 1
        ? statements.getFirst()
        : new Statement.Block(body.location(), statements);
  }

  private Statement.Block rewriteBlock(Statement.Block block) {
    Statement rewritten = rewriteStatement(block);
    return rewritten instanceof Statement.Block result
        ? result
        : new Statement.Block(block.location(), List.of(rewritten));
  }

  private static <T extends Node> T keepIfUnchanged(T original, T rebuilt) {
    return areIdentical(Nodes.getChildren(original), Nodes.getChildren(rebuilt))
        ? original
        : rebuilt;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean areIdentical(List<? extends Node> left, List<? extends Node> right) {
    boolean identical = left.size() == right.size();
    for (int i = 0; identical && i < left.size(); i++) {
      identical = left.get(i) == right.get(i);
    }
    return identical;
  }
}
