package dev.cleat.kernels.internal.tensor.schedule;

import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import dev.cleat.kernels.internal.tensor.graph.PendingWork;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Evaluates parts of a graph as it grows. That bounds its memory, the size of its kernels, and the
 * depth of any recursion over it. The cuts depend on the structure, so a loop's kernels repeat.
 */
public final class GraphLimiter {
  private static final int MAX_OPERATION_COUNT = 64;

  /** A graph may keep this fraction of the context's memory limit from the garbage collector. */
  private static final int RETAINED_MEMORY_DIVISOR = 4;

  /** Smaller graphs are never cut for their memory, since their inputs are probably in use. */
  private static final int MIN_OPERATION_COUNT_FOR_MEMORY_LIMIT = 16;

  /** Spares small graphs the query of the limit. */
  private static final long MIN_BYTES_FOR_MEMORY_LIMIT = 1 << 20;

  private GraphLimiter() {}

  /** Evaluates nodes below a new node, or the node itself, if too much work is pending. */
  public static void limitPendingWork(Node node) {
    if (exceedsLimits(node, node.getPendingWork())
        && exceedsLimits(node, node.recountPendingWork())) {
      findMostSharedNode(node)
          .ifPresent(state -> Evaluator.evaluateAll(listStateNodes(node, state)));
      if (exceedsLimits(node, node.recountPendingWork())) {
        Evaluator.evaluateAll(listCutNodes(node, _ -> true));
      }
      if (exceedsLimits(node, node.recountPendingWork())) {
        Evaluator.evaluateStrided(node);
        node.recountPendingWork();
      }
    }
  }

  private static boolean exceedsLimits(Node node, PendingWork work) {
    return work.operationCount() > MAX_OPERATION_COUNT
        || (work.operationCount() >= MIN_OPERATION_COUNT_FOR_MEMORY_LIMIT
            && work.retainedBytes() > MIN_BYTES_FOR_MEMORY_LIMIT
            && work.retainedBytes() > node.getContext().memory().limit() / RETAINED_MEMORY_DIVISOR);
  }

  /**
   * Returns the topmost of the nodes with the most uses, among those that hold half of the pending
   * work. In a loop that is usually its state, so each cut is at the same point of its body.
   */
  private static Optional<Node> findMostSharedNode(Node root) {
    Map<Node, Integer> useCounts = new LinkedHashMap<>();
    Deque<Node> queue = new ArrayDeque<>(List.of(root));
    while (!queue.isEmpty()) {
      for (Node input : queue.remove().getOperation().inputs()) {
        if (useCounts.merge(input, 1, Integer::sum) == 1) {
          queue.add(input);
        }
      }
    }
    long minOperationCount = root.getPendingWork().operationCount() / 2;
    return useCounts.keySet().stream()
        .filter(node -> useCounts.getOrDefault(node, 0) > 1 && isWorthStoring(node))
        .sorted(Comparator.comparing(useCounts::get, Comparator.reverseOrder()))
        .filter(node -> node.recountPendingWork().operationCount() >= minOperationCount)
        .findFirst();
  }

  /**
   * Returns {@code state}, after the nodes below it that {@code root} also reaches without it.
   * Those are the other variables of a loop, such as a momentum, which would stay pending
   * otherwise.
   */
  private static List<Node> listStateNodes(Node root, Node state) {
    Set<Node> stateInputs = new HashSet<>();
    visitNodes(state, stateInputs::add);
    List<Node> stateNodes = listCutNodes(root, stateInputs::contains);
    stateNodes.sort(Comparator.comparingLong(node -> node.recountPendingWork().operationCount()));
    return stateNodes;
  }

  /** Visits each node once, breadth first. The visitor returns whether to visit a node's inputs. */
  private static void visitNodes(Node root, Predicate<Node> visitor) {
    Set<Node> visited = new HashSet<>();
    Deque<Node> queue = new ArrayDeque<>(List.of(root));
    while (!queue.isEmpty()) {
      Node node = queue.remove();
      if (visitor.test(node)) {
        node.getOperation().inputs().stream().filter(visited::add).forEach(queue::add);
      }
    }
  }

  private static boolean isWorthStoring(Node node) {
    return !(node.getOperation() instanceof Operation.View) && !node.isExpanded();
  }

  /**
   * Returns the topmost pending candidates that are neither views nor larger than their sources.
   */
  private static List<Node> listCutNodes(Node root, Predicate<Node> isCandidate) {
    List<Node> cutNodes = new ArrayList<>();
    visitNodes(
        root,
        node -> {
          boolean isCut = isCandidate.test(node) && isWorthStoring(node);
          if (isCut && !node.getOperation().inputs().isEmpty()) {
            cutNodes.add(node);
          }
          return !isCut;
        });
    return cutNodes;
  }
}
