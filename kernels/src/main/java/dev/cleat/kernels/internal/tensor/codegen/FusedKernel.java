package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Scope;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.KernelLaunches;
import dev.cleat.kernels.internal.fusion.Faults;
import dev.cleat.kernels.internal.tensor.graph.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A fused kernel with its sizes, inputs and scalars, which can be launched into output buffers. */
public final class FusedKernel {
  private static final int MAX_GPU_GROUP_SIZE = 256;

  /** NVIDIA's global IDs have 32 bits. */
  private static final long MAX_GLOBAL_SIZE = 1L << 31;

  /** OpenCL guarantees 1,024 bytes of parameters, and the grid and the partials take some. */
  private static final int MAX_OPERAND_BYTES = 880;

  private final Context context;
  private final LoopNest nest;
  private final KernelStructure structure;
  private final List<Constant> scalars;

  /** {@code scalars} has the value of each {@link Instruction.Scalar}, in order. */
  public FusedKernel(
      Context context, LoopNest nest, List<Instruction> instructions, List<Constant> scalars) {
    this.context = context;
    this.nest = nest;
    this.structure = KernelStructure.create(nest, instructions);
    this.scalars = scalars;
  }

  /** Whether every device accepts this many parameters. */
  public boolean fitsParameterLimit() {
    LoopLayout layout = structure.layout();
    int indexBytes = layout.getIndexType().getBitCount() / Byte.SIZE;
    int bytes = (scalars.size() + layout.getDimensionCount()) * Long.BYTES;
    for (KernelStructure.StrideClass strides : structure.strideClasses()) {
      int strideBytes = Long.bitCount(strides.dimensionMask()) * indexBytes;
      bytes += (2 + Math.ceilDiv(strideBytes, Long.BYTES)) * Long.BYTES;
    }
    return bytes <= MAX_OPERAND_BYTES;
  }

  /** Enqueues the kernel. {@code outputs} has a buffer for each output access. */
  public void launch(List<Buffer<?>> outputs) {
    List<Object> operands = createOperandArguments(outputs);
    if (!structure.canFault()) {
      launchStages(operands);
      return;
    }
    try (Scope _ = context.scope()) {
      Faults.throwIfFault(
          Faults.launchAndGetFault(
              context,
              true,
              (flags, nonce) -> {
                Collections.addAll(operands, flags, nonce);
                launchStages(operands);
              }));
    }
  }

  /** Launches the kernel, and again to combine the partial results if a reduction is split. */
  private void launchStages(List<Object> operands) {
    int groupSize = selectGroupSize(context);
    Kernel kernel =
        KernelLaunches.getKernel(
            context, structure, () -> createSource(groupSize), KernelWriter.KERNEL_NAME);
    LaunchGrid grid = new LaunchGrid(nest, groupSize, context.device().computeUnits());
    LoopLayout layout = structure.layout();
    long chunkCount = grid.getChunkCount();
    if (!layout.form().canSplitReductions()) {
      runGrid(kernel, grid, groupSize, List.of(), operands);
    } else if (chunkCount == 1) {
      Buffer<?> unused = context.cached(FusedKernel.class, () -> context.buffer(Type.ULONG, 1));
      runGrid(kernel, grid, groupSize, createPartialsArguments(unused, 0, 0), operands);
    } else {
      boolean hasVectorFields = layout.form() == LoopLayout.Form.COLUMN_REDUCTION;
      long fieldLength =
          chunkCount * grid.getRowCount() * (hasVectorFields ? layout.laneCount() : 1);
      try (Buffer<?> partials = context.uninitialized(Type.ULONG, fieldLength * countFields())) {
        runGrid(
            kernel, grid, groupSize, createPartialsArguments(partials, fieldLength, 0), operands);
        grid.switchToCombiningPartials();
        List<Object> finalArguments = createPartialsArguments(partials, fieldLength, chunkCount);
        runGrid(kernel, grid, groupSize, finalArguments, operands);
      }
    }
  }

  /** Returns the form, the extents and the operations, for a plan. */
  @Override
  public String toString() {
    Set<String> names = new LinkedHashSet<>();
    for (Instruction instruction : structure.instructions()) {
      switch (instruction) {
        case Instruction.Apply apply -> names.add(apply.function().getName());
        case Instruction.Call _ -> names.add("user function");
        case Instruction.Reduce reduce ->
            names.add(
                reduce
                    .accumulator()
                    .operator()
                    .name()
                    .toLowerCase(Locale.ROOT)
                    .replace("widened_", ""));
        default -> {}
      }
    }
    String form =
        switch (structure.layout().form()) {
          case MAP -> "elementwise kernel";
          case ROW_REDUCTION -> "row reduction";
          case COLUMN_REDUCTION -> "column reduction";
          case ROW_PASSES, ROW_IN_REGISTERS -> "row kernel";
        };
    return "%s over %s (%s)"
        .formatted(form, nest, names.isEmpty() ? "copy" : String.join(", ", names));
  }

  /** Returns the work-group size of the tensor kernels, which is 1 for the CPU variants. */
  static int selectGroupSize(Context context) {
    return DeviceCapabilities.of(context).prefersCpuKernels()
        ? 1
        : (int) Long.highestOneBit(Math.min(MAX_GPU_GROUP_SIZE, context.device().maxGroupSize()));
  }

  private Source createSource(int groupSize) {
    boolean hasWarpShuffle = DeviceCapabilities.of(context).hasWarpBallot();
    Source source = Source.of(KernelWriter.write(structure, groupSize, hasWarpShuffle));
    return context.device().roundsDivision()
        ? source.options("-cl-fp32-correctly-rounded-divide-sqrt")
        : source;
  }

  private static void runGrid(
      Kernel kernel, LaunchGrid grid, int groupSize, List<Object> partials, List<Object> operands) {
    long groupCount = grid.getGroupCount();
    long maxGroupCount = MAX_GLOBAL_SIZE / MAX_GPU_GROUP_SIZE;
    for (long firstGroup = 0; firstGroup < groupCount; firstGroup += maxGroupCount) {
      List<Object> arguments = new ArrayList<>();
      grid.addArguments(arguments, firstGroup);
      arguments.addAll(partials);
      arguments.addAll(operands);
      kernel.run(
          KernelLaunches.createRange(Math.min(maxGroupCount, groupCount - firstGroup), groupSize),
          arguments.toArray());
    }
  }

  private List<Object> createPartialsArguments(Buffer<?> partials, long fieldLength, long count) {
    return List.of(partials, fieldLength, LaunchGrid.encodeIndex(structure.layout(), count));
  }

  private int countFields() {
    int count = 0;
    for (Instruction instruction : structure.instructions()) {
      if (instruction instanceof Instruction.Reduce reduce
          && reduce.innerLoop() == Instruction.Reduce.NO_INNER_LOOP) {
        count += reduce.accumulator().getFieldTypes(structure.layout().getIndexType()).size();
      }
    }
    return count;
  }

  /** Returns the arguments for the parameters that {@link ValueWriter} declares. */
  private List<Object> createOperandArguments(List<Buffer<?>> outputs) {
    LoopLayout layout = structure.layout();
    List<Object> arguments = new ArrayList<>();
    for (int dimension = 0; dimension < layout.getDimensionCount(); dimension++) {
      if (layout.isDivisor(dimension)) {
        arguments.add(LaunchGrid.encodeDivisor(layout, nest.getExtent(dimension)));
      } else if (dimension >= layout.getInnerDimension(0)) {
        arguments.add(LaunchGrid.encodeIndex(layout, nest.getExtent(dimension)));
      }
    }
    Iterator<Buffer<?>> remainingOutputs = outputs.iterator();
    for (int i = 0; i < nest.getAccesses().size(); i++) {
      Access access = nest.getAccesses().get(i);
      if (access.getKind() == Access.Kind.POSITION) {
        arguments.add(access.getOffset());
      } else {
        Node source = access.getSource();
        Buffer<?> buffer = source != null ? source.getBuffer() : remainingOutputs.next();
        Buffer.Placement placement = buffer.placement();
        arguments.add(placement);
        arguments.add(placement.offset() + access.getOffset() * buffer.type().bytes());
      }
      for (int dimension = 0; dimension < layout.getDimensionCount(); dimension++) {
        if (structure.strideClasses().get(i).hasParameter(dimension)) {
          arguments.add(LaunchGrid.encodeIndex(layout, access.getStride(dimension)));
        }
      }
    }
    for (Constant scalar : scalars) {
      arguments.add(scalar.bits());
    }
    return arguments;
  }
}
