package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds a barrier that the work-items of one group may not reach equally often. Such a barrier has
 * undefined behaviour, under which no proof holds.
 *
 * <p>This is a forward data-flow analysis, repeated until the states at the loops' heads are
 * stable. A value is divergent if it may differ within a group. A load is not if its index is not,
 * and if it reads global memory that the kernel never writes, or local memory that is not written
 * between the two barriers around it.
 */
public final class Uniformity {
  private static final Statement RETURN = new Statement.Return(List.of());

  /** From this pass on, each value at the head of a loop is divergent. That bounds the time. */
  private static final int MAX_PRECISE_PASS_COUNT = 64;

  /** What may hold at one point. Each set grows where paths merge. */
  private static final class FlowState {
    final BitSet divergentIds = new BitSet();
    final Set<Array> writesSinceBarrier = new HashSet<>();
    final Set<Statement.Load> loadsSinceBarrier = new HashSet<>();

    /** The jumps that only some work-items have taken, and whose targets lie ahead. */
    final Set<Statement> divergentJumps = new HashSet<>();

    /** Merges {@code other} into this state, and returns whether that has changed it. */
    boolean merge(FlowState other) {
      int previousCount = divergentIds.cardinality();
      divergentIds.or(other.divergentIds);
      boolean hasNewWrite = writesSinceBarrier.addAll(other.writesSinceBarrier);
      boolean hasNewLoad = loadsSinceBarrier.addAll(other.loadsSinceBarrier);
      boolean hasNewJump = divergentJumps.addAll(other.divergentJumps);
      return hasNewWrite || hasNewLoad || hasNewJump || divergentIds.cardinality() > previousCount;
    }

    FlowState copy() {
      var copy = new FlowState();
      copy.merge(this);
      return copy;
    }
  }

  private final Set<Array> writtenArrays;
  private final Set<Statement.Load> racingLoads = new HashSet<>();
  private final Map<Integer, FlowState> headsByLabel = new HashMap<>();
  private final Map<Statement, FlowState> pendingJumps = new HashMap<>();
  private FlowState state = new FlowState();
  private Statement.@Nullable Barrier divergentBarrier;
  private boolean hasChanged;

  private Uniformity(Set<Array> writtenArrays) {
    this.writtenArrays = writtenArrays;
  }

  /** Returns a barrier of {@code function} that is not provably uniform, or null if it has none. */
  public static Statement.@Nullable Barrier findDivergentBarrier(IrFunction function) {
    return findDivergentBarrier(function, Trees.findWrittenArrays(function.body()));
  }

  /**
   * Returns whether the uniformity of a barrier depends on {@code array} being constant. No array
   * that the kernel writes may then share its memory.
   */
  public static boolean controlsBarrier(IrFunction function, Array array) {
    Set<Array> writtenArrays = new HashSet<>(Trees.findWrittenArrays(function.body()));
    return writtenArrays.add(array) && findDivergentBarrier(function, writtenArrays) != null;
  }

  private static Statement.@Nullable Barrier findDivergentBarrier(
      IrFunction function, Set<Array> writtenArrays) {
    if (!Trees.containsBarrier(function.body())) {
      return null;
    }
    var analysis = new Uniformity(writtenArrays);
    int passCount = 0;
    do {
      if (++passCount == MAX_PRECISE_PASS_COUNT) {
        analysis
            .headsByLabel
            .values()
            .forEach(head -> head.divergentIds.set(0, function.idCount()));
      }
      analysis.hasChanged = false;
      analysis.state = new FlowState();
      analysis.visitBody(function.body(), false);
    } while (analysis.hasChanged && analysis.divergentBarrier == null);
    return analysis.divergentBarrier;
  }

  private void visitBody(List<Statement> body, boolean isInDivergentBranch) {
    for (Statement statement : body) {
      visit(statement, isInDivergentBranch);
    }
  }

  private void visit(Statement statement, boolean isInDivergentBranch) {
    boolean isPartial = isInDivergentBranch || !state.divergentJumps.isEmpty();
    boolean readsDivergent = statement.getExpressions().stream().anyMatch(this::isDivergent);
    switch (statement) {
      case Statement.Assign(var target, _) ->
          state.divergentIds.set(target.id(), isPartial || readsDivergent);
      case Statement.Load load ->
          state.divergentIds.set(
              load.target().id(), visitLoad(load) || isPartial || readsDivergent);
      case Statement.Store store -> visitWrite(store.address().array());
      case Statement.Atomic atomic -> {
        visitWrite(atomic.address().array());
        state.divergentIds.set(atomic.target().id());
      }
      case Statement.Barrier barrier -> {
        if (isPartial && divergentBarrier == null) {
          divergentBarrier = barrier;
        }
        state.writesSinceBarrier.clear();
        state.loadsSinceBarrier.clear();
      }
      case Statement.If _, Statement.Switch _ -> {
        FlowState entry = state;
        var merged = new FlowState();
        for (List<Statement> body : statement.getBodies()) {
          state = entry.copy();
          visitBody(body, isInDivergentBranch || readsDivergent);
          merged.merge(state);
        }
        state = merged;
      }
      case Statement.Block(int label, var body) -> {
        visitBody(body, isInDivergentBranch);
        joinJumps(new Statement.Break(label));
      }
      case Statement.Loop(int label, var body, _) -> {
        FlowState head = headsByLabel.computeIfAbsent(label, _ -> new FlowState());
        state.merge(head);
        visitBody(body, isInDivergentBranch);
        joinJumps(new Statement.Continue(label));
        hasChanged |= head.merge(state);
        markUnreachable();
        joinJumps(new Statement.Break(label));
      }
      case Statement.Break _, Statement.Continue _ -> visitJump(statement, isPartial);
      case Statement.Return _ -> visitJump(RETURN, isPartial);
      // The generator keeps a work-item that has faulted on the path of its group.
      case Statement.Check _ -> {}
      case Statement.Call _ ->
          throw new IllegalArgumentException("function must have no calls, but has one.");
    }
  }

  /** Returns whether work-items may read different values at one index. */
  private boolean visitLoad(Statement.Load load) {
    Array array = load.address().array();
    if (array.space() != Array.Space.LOCAL) {
      return writtenArrays.contains(array);
    }
    state.loadsSinceBarrier.add(load);
    return state.writesSinceBarrier.contains(array) || racingLoads.contains(load);
  }

  private void visitWrite(Array array) {
    state.writesSinceBarrier.add(array);
    for (Statement.Load load : state.loadsSinceBarrier) {
      hasChanged |= load.address().array().equals(array) && racingLoads.add(load);
    }
  }

  private void visitJump(Statement jump, boolean isPartial) {
    if (isPartial) {
      state.divergentJumps.add(jump);
    }
    pendingJumps.computeIfAbsent(jump, _ -> new FlowState()).merge(state);
    markUnreachable();
  }

  /** The work-items that did not jump still miss those that did. */
  private void markUnreachable() {
    var unreachable = new FlowState();
    unreachable.divergentJumps.addAll(state.divergentJumps);
    state = unreachable;
  }

  private void joinJumps(Statement jump) {
    FlowState arriving = pendingJumps.remove(jump);
    if (arriving != null) {
      state.merge(arriving);
    }
    state.divergentJumps.remove(jump);
    pendingJumps.values().forEach(pending -> pending.divergentJumps.remove(jump));
  }

  private boolean isDivergent(Expression expression) {
    return switch (expression) {
      case Expression.Variable(int id, _) -> state.divergentIds.get(id);
      case WorkItem(var query, _) ->
          query == WorkItem.Query.GLOBAL_ID || query == WorkItem.Query.LOCAL_ID;
      default -> expression.getOperands().stream().anyMatch(this::isDivergent);
    };
  }
}
