package dev.cleat.kernels.internal.tensor.schedule;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.kernels.internal.tensor.graph.AffineMap;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.graph.StridedBuffer;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * Evaluates nodes. Results are cached on their nodes, outside all scopes, and released by the
 * garbage collector. Each context's evaluations are serialized by one lock, and only enqueue work.
 */
public final class Evaluator {
  /** {@link #readElements} does not store a larger node that is larger than its sources. */
  private static final long MAX_SIZE_STORED_FOR_READING = 1 << 22;

  private Evaluator() {}

  /** Returns the row-major elements, which the caller must neither write nor close. */
  public static Buffer<?> evaluate(Node node) {
    if (!node.isEvaluated()) {
      synchronized (getLock(node)) {
        if (node.getOperation() instanceof Operation.View view && isContiguousRange(node, view)) {
          Buffer<?> source = evaluate(view.input());
          long offset = view.map().getOffset(view.input().getRowMajorStrides());
          // A snapshot copies a small slice, which would otherwise keep its whole source alive.
          node.setBuffer(
              node.getSize() == source.length()
                  ? source
                  : node.getContext()
                      .unscoped(() -> source.slice(offset, offset + node.getSize()).snapshot()));
        } else {
          runSteps(Scheduler.commitSteps(List.of(node)), 0);
        }
      }
    }
    return node.getBuffer();
  }

  /** Evaluates nodes of one context, with sibling reductions in one pass. */
  public static void evaluateAll(List<Node> nodes) {
    if (!nodes.isEmpty()) {
      synchronized (getLock(nodes.getFirst())) {
        runSteps(Scheduler.commitSteps(nodes), 0);
      }
    }
  }

  /**
   * Returns the row-major elements in a writable buffer that the caller owns. The first time, a
   * pending node is computed straight into it, so that closing it frees the memory at once.
   */
  public static Buffer<?> evaluateToNewBuffer(Node node) {
    synchronized (getLock(node)) {
      Node target = getReshapedNode(node);
      boolean isShared =
          target.isEvaluated()
              || target.getComputeCount() > 0
              || (target.getOperation() instanceof Operation.View view
                  && isContiguousRange(target, view));
      if (isShared) {
        try (Buffer<?> snapshot = evaluate(target).snapshot()) {
          return snapshot.copy();
        }
      }
      Deque<Step> steps = Scheduler.commitSteps(List.of(target));
      runSteps(steps, 1);
      return steps
          .remove()
          .run(output -> output.getContext().uninitialized(output.getType(), output.getSize()))
          .getFirst();
    }
  }

  /** Returns the elements as a view of a buffer, which the caller must neither write nor close. */
  public static StridedBuffer evaluateStrided(Node node) {
    if (node.getOperation() instanceof Operation.View(Node input, AffineMap map, _)
        && input.equals(getViewedNode(node))) {
      long[] inputStrides = input.getRowMajorStrides();
      return new StridedBuffer(
          evaluate(input),
          map.getOffset(inputStrides),
          node.getShape(),
          map.getStrides(inputStrides, node.getRank()));
    }
    return new StridedBuffer(evaluate(node), 0, node.getShape(), node.getRowMajorStrides());
  }

  /** Downloads the elements at the given row-major positions, boxed as by {@link Buffer#get}. */
  public static List<Object> readElements(Node node, long[] positions) {
    Node viewed = getViewedNode(node);
    if (viewed.isExpanded() && viewed.getSize() > MAX_SIZE_STORED_FOR_READING) {
      return computeElements(node, positions);
    }
    StridedBuffer view = evaluateStrided(node);
    long[] strides = view.getStrides();
    long[] addresses = new long[positions.length];
    for (int i = 0; i < positions.length; i++) {
      long[] indices = splitPosition(node, positions[i]);
      addresses[i] = view.getOffset();
      for (int axis = 0; axis < indices.length; axis++) {
        addresses[i] += indices[axis] * strides[axis];
      }
    }
    List<Object> elements = new ArrayList<>();
    // Each run of consecutive addresses takes one transfer.
    for (int start = 0, end = 1; start < addresses.length; start = end++) {
      while (end < addresses.length && addresses[end] == addresses[end - 1] + 1) {
        end++;
      }
      try (Buffer<?> run = view.getBuffer().slice(addresses[start], addresses[end - 1] + 1)) {
        elements.addAll(run);
      }
    }
    return elements;
  }

  /** Returns the steps that {@link #evaluate} would run, one on each line. */
  public static String explain(Node node) {
    StringJoiner lines = new StringJoiner("\n").setEmptyValue("No steps: the elements are stored.");
    int stepNumber = 1;
    for (Step step : previewSteps(node)) {
      StringJoiner outputs = new StringJoiner(", ");
      for (Node output : step.outputs()) {
        outputs.add(output.getType() + " " + Shapes.format(output.getShape()));
      }
      lines.add(stepNumber++ + ". " + step.describe() + " -> " + outputs);
    }
    return lines.toString();
  }

  /** Returns the number of steps that {@link #evaluate} would run. */
  public static int countSteps(Node node) {
    return previewSteps(node).size();
  }

  /** Returns the node to store for strided access: a view's input, unless that takes more work. */
  static Node getViewedNode(Node node) {
    return node.getOperation() instanceof Operation.View view
            && (view.input().isEvaluated() || view.input().getSize() <= node.getSize())
        ? view.input()
        : node;
  }

  private static Deque<Step> previewSteps(Node node) {
    synchronized (getLock(node)) {
      boolean isRange =
          node.getOperation() instanceof Operation.View view && isContiguousRange(node, view);
      return Scheduler.previewSteps(List.of(isRange ? getViewedNode(node) : node));
    }
  }

  /** Runs all but the last steps. Each is dropped once it has run, and with it its inputs. */
  private static void runSteps(Deque<Step> steps, int remainingCount) {
    while (steps.size() > remainingCount) {
      Step step = steps.remove();
      List<Buffer<?>> buffers =
          step.outputs()
              .getFirst()
              .getContext()
              .unscoped(() -> step.run(ResultAllocator::allocate));
      for (int i = 0; i < buffers.size(); i++) {
        step.outputs().get(i).setBuffer(buffers.get(i));
      }
    }
  }

  /** Computes each element by itself, as a view of rank 0. */
  private static List<Object> computeElements(Node node, long[] positions) {
    List<Object> elements = new ArrayList<>();
    for (long position : positions) {
      AffineMap map = new AffineMap(splitPosition(node, position), new long[node.getRank()][0]);
      Operation view = new Operation.View(node, map, false);
      Node element = new Node(node.getContext(), node.getType(), new long[0], view);
      try (Buffer<?> buffer = evaluateToNewBuffer(element)) {
        elements.add(buffer.get(0));
      }
    }
    return elements;
  }

  private static long[] splitPosition(Node node, long position) {
    long remainder = Objects.checkIndex(position, node.getSize());
    long[] indices = new long[node.getRank()];
    for (int axis = indices.length - 1; axis >= 0; axis--) {
      indices[axis] = remainder % node.getAxisSize(axis);
      remainder /= node.getAxisSize(axis);
    }
    return indices;
  }

  /** Returns the input of a view that only changes the shape, or else the node itself. */
  private static Node getReshapedNode(Node node) {
    return node.getOperation() instanceof Operation.View view
            && view.input().getSize() == node.getSize()
            && isContiguousRange(node, view)
        ? view.input()
        : node;
  }

  /** Whether a view can share the buffer of its input, which it needs whole or finds stored. */
  private static boolean isContiguousRange(Node node, Operation.View view) {
    Node input = view.input();
    long[] strides = view.map().getStrides(input.getRowMajorStrides(), node.getRank());
    long[] rowMajorStrides = node.getRowMajorStrides();
    for (int axis = 0; axis < strides.length; axis++) {
      if (node.getAxisSize(axis) > 1 && strides[axis] != rowMajorStrides[axis]) {
        return false;
      }
    }
    return input.isEvaluated() || input.getSize() == node.getSize();
  }

  private static Object getLock(Node node) {
    Context context = node.getContext();
    return context.cached(Evaluator.class, Object::new);
  }
}
