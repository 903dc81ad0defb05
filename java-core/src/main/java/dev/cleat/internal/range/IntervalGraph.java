package dev.cleat.internal.range;

import static dev.cleat.internal.range.IntervalOperation.CHECK_DISJOINT;
import static dev.cleat.internal.range.IntervalOperation.CHECK_SUBSET;
import static dev.cleat.internal.range.IntervalOperation.CHECK_WITHIN;
import static dev.cleat.internal.range.IntervalOperation.HULL;
import static dev.cleat.internal.range.IntervalOperation.INTERSECT;

import dev.cleat.internal.range.IntervalNode.Definition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Creates the interval nodes of one analysis, folding constants and sharing equal nodes. */
public final class IntervalGraph {
  private static final Interval ONE = Interval.of(1);
  private static final Interval MINUS_ONE = Interval.of(-1);

  private final List<IntervalNode> nodes = new ArrayList<>();
  private final Map<Interval, IntervalNode> constants = new HashMap<>();
  private final Map<Definition, IntervalNode> results = new HashMap<>();
  private long operationCount;

  /** Returns the node that is {@code interval} for all inputs. */
  public IntervalNode getConstant(Interval interval) {
    IntervalNode node = constants.get(interval);
    if (node == null) {
      node = addNode(interval, true, null);
      constants.put(interval, node);
    }
    return node;
  }

  /** Returns the check that always passes. */
  public IntervalNode getPassedCheck() {
    return getConstant(Interval.ZERO);
  }

  /** Returns the check that never passes. */
  public IntervalNode getFailedCheck() {
    return getConstant(Interval.UNBOUNDED);
  }

  /** Creates an input, which each launch must set to an interval within {@code envelope}. */
  public IntervalNode createInput(Interval envelope) {
    return addNode(envelope, false, null);
  }

  /** Returns the result of {@code operation} for a node and a constant. */
  public IntervalNode apply(IntervalOperation operation, IntervalNode left, Interval right) {
    return apply(operation, left, getConstant(right));
  }

  /** Returns the result of {@code operation} for two nodes. */
  public IntervalNode apply(IntervalOperation operation, IntervalNode left, IntervalNode right) {
    operationCount++;
    IntervalNode simplified = simplify(operation, left, right);
    if (simplified != null) {
      return simplified;
    }
    if (operation == IntervalOperation.SOLVE_PRODUCT && right.isConstant(MINUS_ONE)) {
      return apply(IntervalOperation.SUBTRACT, getConstant(Interval.ZERO), left);
    }
    var definition = new Definition(operation, left, right);
    IntervalNode node = results.get(definition);
    if (node == null) {
      Interval envelope =
          (operation == CHECK_WITHIN || operation == CHECK_SUBSET) && !right.constant
              ? Interval.UNBOUNDED
              : operation.apply(left.envelope, right.envelope);
      boolean decided = isCheck(operation) && envelope.equals(Interval.ZERO);
      node =
          decided || (left.constant && right.constant) || envelope.equals(Interval.EMPTY)
              ? getConstant(envelope)
              : addNode(envelope, false, definition);
      results.put(definition, node);
    }
    return node;
  }

  /** Returns the check that passes if both checks do. */
  public IntervalNode requireBoth(IntervalNode first, IntervalNode second) {
    if (first.isConstant(Interval.ZERO) || second.isConstant(Interval.UNBOUNDED)) {
      return second;
    }
    if (second.isConstant(Interval.ZERO) || first.isConstant(Interval.UNBOUNDED)) {
      return first;
    }
    return apply(HULL, first, second);
  }

  /** Returns the check that passes if either check does. */
  public IntervalNode requireEither(IntervalNode first, IntervalNode second) {
    return apply(INTERSECT, first, second);
  }

  /** Returns the number of operations requested so far, which measures the work of an analysis. */
  public long getOperationCount() {
    return operationCount;
  }

  /** Returns the program that computes {@code outputs}, without the nodes that they do not use. */
  public IntervalProgram compile(List<IntervalNode> outputs) {
    return new IntervalProgram(nodes, outputs);
  }

  private static boolean isCheck(IntervalOperation operation) {
    return operation == CHECK_WITHIN || operation == CHECK_SUBSET || operation == CHECK_DISJOINT;
  }

  /** Returns the operand that can stand for the result, or null if neither can. */
  private static @Nullable IntervalNode simplify(
      IntervalOperation operation, IntervalNode left, IntervalNode right) {
    return switch (operation) {
      case ADD -> removeIdentity(left, right, Interval.ZERO);
      case MULTIPLY -> removeIdentity(left, right, ONE);
      case HULL -> left == right ? left : removeIdentity(left, right, Interval.EMPTY);
      case INTERSECT ->
          left == right || contains(right, left) ? left : contains(left, right) ? right : null;
      case SUBTRACT -> right.isConstant(Interval.ZERO) ? left : null;
      case SOLVE_PRODUCT -> right.isConstant(ONE) ? left : null;
      default -> null;
    };
  }

  private static @Nullable IntervalNode removeIdentity(
      IntervalNode left, IntervalNode right, Interval identity) {
    return right.isConstant(identity) ? left : left.isConstant(identity) ? right : null;
  }

  private static boolean contains(IntervalNode outer, IntervalNode inner) {
    return outer.constant && HULL.apply(outer.envelope, inner.envelope).equals(outer.envelope);
  }

  private IntervalNode addNode(
      Interval envelope, boolean constant, @Nullable Definition definition) {
    var node = new IntervalNode(nodes.size(), envelope, constant, definition);
    nodes.add(node);
    return node;
  }
}
