package dev.cleat.internal.clc.ast;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Traverses syntax trees without recursion. */
public final class Nodes {
  private Nodes() {}

  /** Returns {@code root} and its descendants, each before its children, in source order. */
  public static List<Node> listPreorder(Node root) {
    List<Node> nodes = new ArrayList<>();
    Deque<Node> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty()) {
      Node node = pending.pop();
      nodes.add(node);
      getChildren(node).reversed().forEach(pending::push);
    }
    return nodes;
  }

  /** Returns the nodes of a class among {@code root} and its descendants, in preorder. */
  public static <T> List<T> findAll(Node root, Class<T> nodeClass) {
    return listPreorder(root).stream().filter(nodeClass::isInstance).map(nodeClass::cast).toList();
  }

  /** Returns the direct children, in source order. */
  public static List<? extends Node> getChildren(Node node) {
    return switch (node) {
      case Expression.Unary unary -> List.of(unary.operand());
      case Expression.Binary binary -> List.of(binary.left(), binary.right());
      case Expression.Assignment assignment -> List.of(assignment.target(), assignment.value());
      case Expression.Conditional conditional ->
          listPresent(conditional.condition(), conditional.whenTrue(), conditional.whenFalse());
      case Expression.Cast cast -> List.of(cast.operand());
      case Expression.Subscript subscript -> List.of(subscript.base(), subscript.index());
      case Expression.Member member -> List.of(member.base());
      case Expression.Swizzle swizzle -> List.of(swizzle.base());
      case Expression.Call call -> call.arguments();
      case Expression.BuiltinCall call -> call.arguments();
      case Expression.VectorLiteral literal -> literal.elements();
      case Expression.CompoundLiteral literal -> List.of(literal.initializer());
      case Expression.InitializerList list -> list.elements();
      case Expression.Designated designated -> List.of(designated.value());
      case Expression.StatementExpression expression -> List.of(expression.body());
      case Expression.Template template -> template.children();
      case Statement.Block block -> block.statements();
      case Statement.ExpressionStatement statement -> List.of(statement.expression());
      case Statement.If branch ->
          listPresent(branch.condition(), branch.thenBranch(), branch.elseBranch());
      case Statement.For loop ->
          concatenate(loop.initializers(), listPresent(loop.condition(), loop.step(), loop.body()));
      case Statement.While loop -> List.of(loop.condition(), loop.body());
      case Statement.DoWhile loop -> List.of(loop.body(), loop.condition());
      case Statement.Switch statement -> List.of(statement.selector(), statement.body());
      case Statement.Case label -> listPresent(label.value(), label.lastValue());
      case Statement.Return statement -> listPresent(statement.value());
      case Declaration.Variable variable -> listPresent(variable.initializer());
      case Declaration.Function function ->
          concatenate(function.parameters(), listPresent(function.body()));
      case Declaration.Template template -> template.children();
      default -> List.of();
    };
  }

  private static List<Node> listPresent(@Nullable Node... nodes) {
    List<Node> present = new ArrayList<>(nodes.length);
    for (Node node : nodes) {
      if (node != null) {
        present.add(node);
      }
    }
    return present;
  }

  private static List<Node> concatenate(List<? extends Node> first, List<Node> second) {
    List<Node> nodes = new ArrayList<>(first);
    nodes.addAll(second);
    return nodes;
  }
}
