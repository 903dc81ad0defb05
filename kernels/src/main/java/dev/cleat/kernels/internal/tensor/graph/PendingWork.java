package dev.cleat.kernels.internal.tensor.graph;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The size of the unevaluated graph below a node.
 *
 * @param operationCount the unevaluated nodes that have inputs
 * @param retainedBytes the bytes of the buffers that those keep from the garbage collector
 */
public record PendingWork(long operationCount, long retainedBytes) {
  /** Returns an upper bound in constant time, which counts a shared node once for each use. */
  static PendingWork estimate(Operation operation) {
    long operationCount = operation.inputs().isEmpty() ? 0 : 1;
    long retainedBytes = getStoredBytes(operation);
    for (Node input : operation.inputs()) {
      PendingWork work = input.getPendingWork();
      operationCount += work.operationCount;
      retainedBytes += work.retainedBytes;
    }
    return new PendingWork(operationCount, retainedBytes);
  }

  /** Traverses the graph, and counts each node once. */
  static PendingWork count(Node root) {
    long operationCount = 0;
    long retainedBytes = 0;
    Set<Node> visited = new HashSet<>();
    Deque<Node> stack = new ArrayDeque<>(List.of(root));
    while (!stack.isEmpty()) {
      Operation operation = stack.pop().getOperation();
      operationCount += operation.inputs().isEmpty() ? 0 : 1;
      retainedBytes += getStoredBytes(operation);
      for (Node input : operation.inputs()) {
        if (visited.add(input)) {
          stack.push(input);
        }
      }
    }
    return new PendingWork(operationCount, retainedBytes);
  }

  private static long getStoredBytes(Operation operation) {
    return operation instanceof Operation.Stored stored ? stored.buffer().bytes() : 0;
  }
}
