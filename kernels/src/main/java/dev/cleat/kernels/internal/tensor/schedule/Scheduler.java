package dev.cleat.kernels.internal.tensor.schedule;

import dev.cleat.kernels.internal.tensor.codegen.FusedKernel;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Plans the steps that evaluate nodes, without running anything or changing the graph. */
final class Scheduler {
  private final Deque<Step> steps = new ArrayDeque<>();
  private final Set<Node> scheduledNodes = new HashSet<>();

  /** The nodes that the planned kernels compute, with the number of those kernels. */
  private final Map<Node, Integer> computeCounts = new HashMap<>();

  /** The results of {@link #findPendingReduction}, which hold until another node is scheduled. */
  private final Map<Node, Operation.@Nullable Reduce> pendingReductions = new HashMap<>();

  private Scheduler() {}

  /** Returns the steps that store the nodes, and leaves the graph as it is. */
  static Deque<Step> previewSteps(List<Node> nodes) {
    Scheduler scheduler = new Scheduler();
    scheduler.scheduleRequested(nodes);
    return scheduler.steps;
  }

  /** Returns the steps that store the nodes, and counts the computations that they will do. */
  static Deque<Step> commitSteps(List<Node> nodes) {
    Scheduler scheduler = new Scheduler();
    scheduler.scheduleRequested(nodes);
    scheduler.computeCounts.forEach(Node::addComputeCount);
    return scheduler.steps;
  }

  /** Whether a node's elements are in a buffer once the steps so far have run. */
  boolean isStored(Node node) {
    return node.isEvaluated() || (!scheduledNodes.isEmpty() && scheduledNodes.contains(node));
  }

  int getComputeCount(Node node) {
    return node.getComputeCount() + computeCounts.getOrDefault(node, 0);
  }

  /** Returns the first reduction that a kernel would reach from a node, or null. */
  Operation.@Nullable Reduce findPendingReduction(Node node) {
    if (!node.mayContainReduction() || isStored(node)) {
      return null;
    }
    if (!pendingReductions.containsKey(node)) {
      Operation operation = node.getOperation();
      Operation.Reduce reduction = operation instanceof Operation.Reduce own ? own : null;
      for (Node input : operation.inputs()) {
        reduction = reduction != null ? reduction : findPendingReduction(input);
      }
      pendingReductions.put(node, reduction);
    }
    return pendingReductions.get(node);
  }

  /**
   * Schedules nodes in order. Elementwise ones of one shape share a kernel, and so their inputs.
   */
  private void scheduleRequested(List<Node> nodes) {
    for (Node node : nodes) {
      if (nodes.size() > 1 && isPendingElementwise(node)) {
        List<Node> siblings = new ArrayList<>(nodes);
        siblings.removeIf(other ->
            !isPendingElementwise(other) || !Arrays.equals(node.getShape(), other.getShape()));
        scheduleKernel(siblings);
      }
    }
    scheduleAll(nodes);
  }

  private boolean isPendingElementwise(Node node) {
    return node.getOperation() instanceof Operation.Elementwise
        && !isStored(node)
        && findPendingReduction(node) == null;
  }

  /** Schedules nodes in order, with sibling reductions in one kernel. */
  private void scheduleAll(Collection<Node> nodes) {
    for (Node node : nodes) {
      if (isStored(node)) {
        continue;
      }
      switch (node.getOperation()) {
        case Operation.Opaque opaque -> {
          scheduleAll(opaque.inputs().stream().map(Evaluator::getViewedNode).toList());
          addStep(new Step.Opaque(node, opaque));
        }
        case Operation.Concat concat -> scheduleConcat(node, concat);
        default -> scheduleKernel(listSiblings(node, nodes));
      }
    }
  }

  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  private List<Node> listSiblings(Node node, Collection<Node> candidates) {
    List<Node> siblings = new ArrayList<>(List.of(node));
    Operation.Reduce reduction = candidates.size() > 1 ? findPendingReduction(node) : null;
    if (reduction == null) {
      return siblings;
    }
    for (Node candidate : candidates) {
      if (!siblings.contains(candidate)
          && findPendingReduction(candidate) instanceof Operation.Reduce other
          && LoopSpace.areSiblings(reduction, other)
          && Arrays.equals(squeeze(node), squeeze(candidate))) {
        siblings.add(candidate);
      }
    }
    return siblings;
  }

  private void scheduleKernel(List<Node> roots) {
    while (!roots.isEmpty()) {
      KernelLowering lowering = new KernelLowering(this, roots.getFirst());
      for (Node root : roots) {
        lowering.addOutput(root, 0, root.getRowMajorStrides());
      }
      FusedKernel kernel = finishKernel(lowering, roots);
      if (kernel != null) {
        addStep(new Step.Kernels(roots, List.of(kernel)));
        return;
      }
      roots.removeIf(this::isStored);
    }
  }

  private void scheduleConcat(Node node, Operation.Concat concat) {
    long[] strides = node.getRowMajorStrides();
    long offset = 0;
    List<FusedKernel> kernels = new ArrayList<>();
    for (Node part : concat.inputs()) {
      FusedKernel kernel = null;
      while (kernel == null) {
        KernelLowering lowering = new KernelLowering(this, part);
        lowering.addOutput(part, offset, strides);
        kernel = finishKernel(lowering, List.of(part));
      }
      kernels.add(kernel);
      offset += part.getAxisSize(concat.axis()) * strides[concat.axis()];
    }
    addStep(new Step.Kernels(List.of(node), kernels));
  }

  /** Returns the kernel, or else schedules at least one node that it needs and returns null. */
  private @Nullable FusedKernel finishKernel(KernelLowering lowering, List<Node> roots) {
    Set<Node> required = lowering.getRequiredNodes();
    if (!required.isEmpty()) {
      // A sibling that another one depends on, or that does not fit beside it, goes alone.
      Optional<Node> root = roots.stream().filter(required::contains).findFirst();
      scheduleAll(root.isPresent() ? List.of(root.get()) : required);
      return null;
    }
    FusedKernel kernel = lowering.createKernel();
    List<Node> computed = lowering.getComputedNodes();
    if (!kernel.fitsParameterLimit() && computed.size() > 1) {
      scheduleAll(List.of(computed.get((computed.size() - 1) / 2)));
      return null;
    }
    scheduleAll(lowering.getPackedInputs());
    computed.forEach(node -> computeCounts.merge(node, 1, Integer::sum));
    return kernel;
  }

  private void addStep(Step step) {
    steps.add(step);
    scheduledNodes.addAll(step.outputs());
    pendingReductions.clear();
  }

  private static long[] squeeze(Node node) {
    return Arrays.stream(node.getShape()).filter(size -> size != 1).toArray();
  }
}
