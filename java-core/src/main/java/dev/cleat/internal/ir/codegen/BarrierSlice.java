package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Barrier;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Continue;
import dev.cleat.internal.ir.Statement.Load;
import dev.cleat.internal.ir.Statement.Loop;
import dev.cleat.internal.ir.Statement.Return;
import dev.cleat.internal.ir.Statement.Store;
import dev.cleat.internal.ir.Trees;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The statements that determine which barriers a work-item reaches: the backward slice of the
 * barriers. A work-item still runs these after a fault, and skips all others.
 *
 * <p>The slice holds each barrier, each statement that encloses a member, each jump to a member,
 * each return that precedes a barrier, and each definition of a variable or a private array that a
 * member reads. It holds no write to shared memory.
 */
final class BarrierSlice {
  private final Set<Statement> members = Collections.newSetFromMap(new IdentityHashMap<>());
  private final IdentityHashMap<Statement, List<Statement>> parents = new IdentityHashMap<>();

  /** The definitions of each variable and private array, and the jumps to each label. */
  private final Map<Integer, List<Statement>> dependenciesById = new HashMap<>();

  private final Deque<Statement> worklist = new ArrayDeque<>();

  BarrierSlice(List<Statement> body) {
    int end = Trees.findLastBarrier(body) + 1;
    Trees.forEachStatement(body.subList(0, end), this::indexStatement);
    while (!worklist.isEmpty()) {
      Statement statement = worklist.pop();
      if (members.add(statement)) {
        addDependencies(statement);
      }
    }
  }

  boolean contains(Statement statement) {
    return members.contains(statement);
  }

  private void indexStatement(Statement statement) {
    for (List<Statement> body : statement.getBodies()) {
      for (Statement child : body) {
        parents.computeIfAbsent(child, _ -> new ArrayList<>()).add(statement);
      }
    }
    switch (statement) {
      case Barrier _, Return _ -> worklist.push(statement);
      case Assign assign -> addDependency(assign.target().id(), statement);
      case Load load -> addDependency(load.target().id(), statement);
      case Store(Address address, _) when address.array().space() == Array.Space.PRIVATE ->
          addDependency(address.array().id(), statement);
      case Break(int label) -> addDependency(label, statement);
      case Continue(int label) -> addDependency(label, statement);
      default -> {}
    }
  }

  private void addDependency(int id, Statement statement) {
    dependenciesById.computeIfAbsent(id, _ -> new ArrayList<>()).add(statement);
  }

  private void addDependencies(Statement statement) {
    worklist.addAll(parents.getOrDefault(statement, List.of()));
    for (Expression root : statement.getExpressions()) {
      Trees.forEachExpression(
          root,
          expression -> {
            if (expression instanceof Variable variable) {
              requireId(variable.id());
            }
          });
    }
    switch (statement) {
      case Load load -> requireId(load.address().array().id());
      case Block block -> requireId(block.label());
      case Loop loop -> requireId(loop.label());
      default -> {}
    }
  }

  private void requireId(int id) {
    List<Statement> dependencies = dependenciesById.remove(id);
    if (dependencies != null) {
      worklist.addAll(dependencies);
    }
  }
}
