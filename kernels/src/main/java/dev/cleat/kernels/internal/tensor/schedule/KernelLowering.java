package dev.cleat.kernels.internal.tensor.schedule;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.tensor.codegen.Access;
import dev.cleat.kernels.internal.tensor.codegen.Accumulator;
import dev.cleat.kernels.internal.tensor.codegen.FusedKernel;
import dev.cleat.kernels.internal.tensor.codegen.Instruction;
import dev.cleat.kernels.internal.tensor.codegen.LoopNest;
import dev.cleat.kernels.internal.tensor.graph.AffineMap;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to fuse nodes of equal shape into a kernel. It pushes the kernel's loop counters down
 * through the views to the stored nodes, and lists the nodes that must be stored first. {@link
 * GraphLimiter} bounds the depth of its recursion.
 */
final class KernelLowering {
  /** A node that is needed at more distinct indices than this is stored, as in a stencil. */
  private static final int MAX_INDICES_PER_NODE = 3;

  /** A node that this many kernels have computed is stored. A reduction is stored after one. */
  private static final int MAX_COMPUTE_COUNT = 2;

  private static final ElementFunction WRAP_AND_SCALE_INDEX = createIndexFunction();

  /** The value of a node at an index, as the position of an instruction. */
  private record Entry(AffineMap index, int value) {}

  private final Context context;
  private final Scheduler scheduler;
  private final LoopSpace loops;
  private final List<Instruction> instructions = new ArrayList<>();
  private final List<Access> accesses = new ArrayList<>();
  private final List<Constant> scalars = new ArrayList<>();
  private final Map<Node, List<Entry>> entries = new HashMap<>();
  private final List<Node> computedNodes = new ArrayList<>();
  private final Set<Node> requiredNodes = new LinkedHashSet<>();
  private @Nullable Node topmostRepeatedNode;
  private List<Node> packedInputs = List.of();

  /** Starts a kernel whose outputs have the axes of {@code firstRoot}, but for those of size 1. */
  KernelLowering(Scheduler scheduler, Node firstRoot) {
    this.context = firstRoot.getContext();
    this.scheduler = scheduler;
    this.loops = new LoopSpace(firstRoot);
  }

  /** Adds an output, whose element at each index of {@code root} has the given address. */
  void addOutput(Node root, long offset, long[] axisStrides) {
    AffineMap index = loops.createRootIndex(root);
    int value = lower(root, index, loops.getRootMask(), true);
    int access = addAccess(Access.Kind.OUTPUT, null, offset, index, axisStrides);
    add(new Instruction.Store(root.getType(), access, value));
  }

  /** Returns the nodes that must be stored before another attempt. If none, this one succeeded. */
  Set<Node> getRequiredNodes() {
    return topmostRepeatedNode != null ? Set.of(topmostRepeatedNode) : requiredNodes;
  }

  /** Returns the nodes that the kernel computes, with each after its inputs. */
  List<Node> getComputedNodes() {
    return computedNodes;
  }

  /** Returns the copies that the result of {@link #createKernel} reads instead of its inputs. */
  List<Node> getPackedInputs() {
    return packedInputs;
  }

  FusedKernel createKernel() {
    LoopNest nest = loops.buildNest(accesses);
    packedInputs = nest.packInputs(instructions);
    return new FusedKernel(context, nest, instructions, scalars);
  }

  /**
   * Returns the instruction that gives the element of {@code node} at {@code index}.
   *
   * @param loopMask the loop variables that enclose this use of the node
   */
  private int lower(Node node, AffineMap index, long loopMask, boolean isRoot) {
    Operation operation = node.getOperation();
    boolean isStored = scheduler.isStored(node);
    if (!isStored && operation instanceof Operation.View view) {
      return view.mergesAxes() && !view.input().isFlat() && !scheduler.isStored(view.input())
          ? require(view.input())
          : lower(view.input(), view.map().compose(index), loopMask, false);
    }
    boolean isComputed = !isStored && !operation.inputs().isEmpty();
    long innerMask = loopMask;
    if (isComputed) {
      Operation.Reduce reduction = scheduler.findPendingReduction(node);
      if (reduction != null) {
        innerMask = loops.getDependencyMask(index);
        if (innerMask != loopMask && !loops.tryFuseRow(reduction, innerMask, loopMask)) {
          return require(node);
        }
      }
      int maxComputeCount = reduction == null ? MAX_COMPUTE_COUNT : 1;
      if (!isRoot && !node.isExpanded() && scheduler.getComputeCount(node) >= maxComputeCount) {
        return require(node);
      }
    }
    List<Entry> nodeEntries = entries.computeIfAbsent(node, _ -> new ArrayList<>(1));
    for (Entry entry : nodeEntries) {
      if (node.getSize() == 1 || entry.index.equals(index)) {
        return entry.value;
      }
    }
    if (isComputed && nodeEntries.size() == MAX_INDICES_PER_NODE) {
      // Once the topmost such node is stored, those below it may be needed at fewer indices.
      if (computedNodes.indexOf(node) > computedNodes.indexOf(topmostRepeatedNode)) {
        topmostRepeatedNode = node;
      }
      return nodeEntries.getFirst().value;
    }
    int value =
        isStored
            ? add(new Instruction.Load(node.getType(), addInput(node, index)))
            : lowerOperation(node, operation, index, innerMask);
    if (isComputed && nodeEntries.isEmpty()) {
      computedNodes.add(node);
    }
    nodeEntries.add(new Entry(index, value));
    return value;
  }

  private int lowerOperation(Node node, Operation operation, AffineMap index, long loopMask) {
    return switch (operation) {
      case Operation.Scalar(Constant value) -> addScalar(value);
      case Operation.Iota _ -> {
        long[] strides = node.getRowMajorStrides();
        yield add(
            new Instruction.Position(addAccess(Access.Kind.POSITION, null, 0, index, strides)));
      }
      case Operation.Elementwise(ElementFunction function, List<Node> inputs) ->
          roundToHalf(
              node, add(new Instruction.Apply(function, lowerAll(inputs, index, loopMask))));
      case Operation.UserStep(var function, List<Node> inputs) ->
          roundToHalf(node, add(new Instruction.Call(function, lowerAll(inputs, index, loopMask))));
      case Operation.Gather gather -> lowerGather(node, gather, index, loopMask);
      case Operation.Reduce reduction -> lowerReduction(node, reduction, index, loopMask);
      default -> require(node);
    };
  }

  private List<Integer> lowerAll(List<Node> inputs, AffineMap index, long loopMask) {
    List<Integer> operands = new ArrayList<>(inputs.size());
    for (Node input : inputs) {
      operands.add(lower(input, index, loopMask, false));
    }
    return operands;
  }

  private int lowerGather(Node node, Operation.Gather gather, AffineMap index, long loopMask) {
    Node source = gather.source();
    AffineMap sourceIndex = gather.map().compose(index);
    int rank = source.getRank();
    long stride = source.getRowMajorStrides()[gather.axis()];
    if (!scheduler.isStored(source)
        && source.getOperation() instanceof Operation.View view
        && view.input().equals(Evaluator.getViewedNode(source))) {
      source = view.input();
      sourceIndex = view.map().compose(sourceIndex);
      stride = view.map().getStrides(source.getRowMajorStrides(), rank)[gather.axis()];
    }
    if (!scheduler.isStored(source)) {
      return require(source);
    }
    List<Integer> operands =
        List.of(
            lower(gather.indices(), index, loopMask, false),
            addScalar(Constant.ofLong(gather.source().getAxisSize(gather.axis()))),
            addScalar(Constant.ofLong(stride)));
    int displacement = add(new Instruction.Apply(WRAP_AND_SCALE_INDEX, operands));
    return add(new Instruction.Gather(node.getType(), addInput(source, sourceIndex), displacement));
  }

  private int lowerReduction(
      Node node, Operation.Reduce reduction, AffineMap index, long loopMask) {
    LoopSpace.ReductionLoop loop = loops.tryAddReduction(reduction, loopMask);
    if (loop == null) {
      return require(node);
    }
    Node input = reduction.input();
    AffineMap inputIndex = loop.createInputIndex(reduction, index);
    int element = lower(input, inputIndex, loopMask | loop.getMask(), false);
    Accumulator accumulator =
        Accumulator.select(
            reduction.operator(),
            ElementFunction.getComputeType(input.getType()),
            loop.isInner(),
            DeviceCapabilities.of(context).usesFp64());
    int positionAccess = -1;
    if (reduction.operator().findsPosition()) {
      long[] positionStrides = new long[input.getRank()];
      long stride = 1;
      for (int axis : reduction.axes().reversed()) {
        positionStrides[axis] = stride;
        stride *= input.getAxisSize(axis);
      }
      positionAccess = addAccess(Access.Kind.POSITION, null, 0, inputIndex, positionStrides);
    }
    int operand = convert(element, Type.named(accumulator.type().getTypeName()));
    int result =
        add(new Instruction.Reduce(accumulator, operand, positionAccess, loop.innerLoop()));
    return convert(result, node.getType());
  }

  /** Rounds after each step, so that fusion does not change a half's value. */
  private int roundToHalf(Node node, int value) {
    return node.getType().equals(Type.HALF) ? convert(value, Type.HALF) : value;
  }

  private int convert(int value, Type<?> type) {
    ScalarType sourceType = instructions.get(value).getType();
    if (sourceType == ElementFunction.getComputeType(type) && !type.equals(Type.HALF)) {
      return value;
    }
    return add(
        new Instruction.Apply(ElementFunction.createConversion(sourceType, type), List.of(value)));
  }

  /** Fails this attempt, and returns a placeholder so that it can find other required nodes. */
  private int require(Node node) {
    requiredNodes.add(node);
    return add(new Instruction.Scalar(ElementFunction.getComputeType(node.getType())));
  }

  private int addScalar(Constant value) {
    scalars.add(value);
    return add(new Instruction.Scalar(value.type()));
  }

  private int addInput(Node node, AffineMap index) {
    return addAccess(Access.Kind.INPUT, node, 0, index, node.getRowMajorStrides());
  }

  private int addAccess(
      Access.Kind kind, @Nullable Node source, long offset, AffineMap index, long[] axisStrides) {
    long[] strides = index.getStrides(axisStrides, loops.getVariableCount());
    accesses.add(new Access(kind, source, offset + index.getOffset(axisStrides), strides));
    return accesses.size() - 1;
  }

  private int add(Instruction instruction) {
    instructions.add(instruction);
    return instructions.size() - 1;
  }

  /** Returns {@code (index < 0 ? index + size : index) * stride}. */
  private static ElementFunction createIndexFunction() {
    Expression index = new Expression.ScalarParameter(0, ScalarType.LONG);
    Expression size = new Expression.ScalarParameter(1, ScalarType.LONG);
    Expression stride = new Expression.ScalarParameter(2, ScalarType.LONG);
    Expression wrapped =
        new Expression.Select(
            new Expression.Compare(Comparison.LESS, index, Constant.ofLong(0)),
            new Expression.Binary(BinaryOperator.ADD, index, size),
            index);
    return new ElementFunction(
        "take", new Expression.Binary(BinaryOperator.MULTIPLY, wrapped, stride));
  }
}
