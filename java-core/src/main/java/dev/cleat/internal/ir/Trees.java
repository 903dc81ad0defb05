package dev.cleat.internal.ir;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Traversals of statement trees. None enters the callee of a call. */
public final class Trees {
  private Trees() {}

  /** Visits each statement, before those nested in it. */
  public static void forEachStatement(List<Statement> body, Consumer<Statement> visitor) {
    for (Statement statement : body) {
      visitor.accept(statement);
      for (List<Statement> nested : statement.getBodies()) {
        forEachStatement(nested, visitor);
      }
    }
  }

  /** Visits {@code root} and each expression in it. */
  public static void forEachExpression(Expression root, Consumer<Expression> visitor) {
    visitor.accept(root);
    for (Expression operand : root.getOperands()) {
      forEachExpression(operand, visitor);
    }
  }

  /** Visits each expression and subexpression of each statement. */
  public static void forEachExpression(List<Statement> body, Consumer<Expression> visitor) {
    forEachStatement(
        body,
        statement -> {
          for (Expression root : statement.getExpressions()) {
            forEachExpression(root, visitor);
          }
        });
  }

  /** Returns whether a statement at any depth satisfies {@code predicate}. */
  public static boolean containsStatement(List<Statement> body, Predicate<Statement> predicate) {
    for (Statement statement : body) {
      if (predicate.test(statement)) {
        return true;
      }
      for (List<Statement> nested : statement.getBodies()) {
        if (containsStatement(nested, predicate)) {
          return true;
        }
      }
    }
    return false;
  }

  public static boolean containsBarrier(List<Statement> body) {
    return containsStatement(body, Statement.Barrier.class::isInstance);
  }

  /** Returns the index of the last statement that is or contains a barrier, or -1. */
  public static int findLastBarrier(List<Statement> body) {
    int index = body.size() - 1;
    while (index >= 0 && !containsBarrier(body.subList(index, index + 1))) {
      index--;
    }
    return index;
  }

  /** Returns the arrays that a load or an atomic update reads. */
  public static Set<Array> findReadArrays(List<Statement> body) {
    return findArrays(body, Statement.Load.class);
  }

  /** Returns the arrays that a store or an atomic update writes. */
  public static Set<Array> findWrittenArrays(List<Statement> body) {
    return findArrays(body, Statement.Store.class);
  }

  /** Returns whether control may reach the end of {@code body}. */
  public static boolean canComplete(List<Statement> body) {
    if (body.isEmpty()) {
      return true;
    }
    Statement last = body.getLast();
    return switch (last) {
      case Statement.Break _, Statement.Continue _, Statement.Return _ -> false;
      case Statement.If _, Statement.Switch _ -> {
        for (List<Statement> nested : last.getBodies()) {
          if (canComplete(nested)) {
            yield true;
          }
        }
        yield false;
      }
      default -> true;
    };
  }

  private static Set<Array> findArrays(List<Statement> body, Class<? extends Statement> access) {
    Set<Array> arrays = new HashSet<>();
    forEachStatement(
        body,
        statement -> {
          switch (statement) {
            case Statement.Atomic atomic -> arrays.add(atomic.address().array());
            case Statement.Load load when access.isInstance(load) ->
                arrays.add(load.address().array());
            case Statement.Store store when access.isInstance(store) ->
                arrays.add(store.address().array());
            default -> {}
          }
        });
    return arrays;
  }
}
