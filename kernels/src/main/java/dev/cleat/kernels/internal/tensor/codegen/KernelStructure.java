package dev.cleat.kernels.internal.tensor.codegen;

import java.util.ArrayList;
import java.util.List;

/** Everything that determines the source of a fused kernel, and so the key of its program. */
record KernelStructure(
    LoopLayout layout, List<Instruction> instructions, List<StrideClass> strideClasses) {
  /**
   * What a kernel knows about the strides of an access. The others are arguments.
   *
   * @param dimensionMask has a bit for each dimension whose stride is not 0
   * @param unitMask has a bit for each dimension whose stride is 1
   */
  record StrideClass(long dimensionMask, long unitMask) {
    boolean dependsOn(int dimension) {
      return ((dimensionMask >>> dimension) & 1) != 0;
    }

    boolean isContiguous(int dimension) {
      return ((unitMask >>> dimension) & 1) != 0;
    }

    /** Whether the stride along a dimension is an argument. */
    boolean hasParameter(int dimension) {
      return dependsOn(dimension) && !isContiguous(dimension);
    }
  }

  static KernelStructure create(LoopNest nest, List<Instruction> instructions) {
    LoopLayout layout = nest.getLayout();
    List<StrideClass> strideClasses = new ArrayList<>();
    for (Access access : nest.getAccesses()) {
      long dimensionMask = 0;
      long unitMask = 0;
      for (int dimension = 0; dimension < layout.getDimensionCount(); dimension++) {
        dimensionMask |= access.getStride(dimension) == 0 ? 0 : 1L << dimension;
        unitMask |= access.getStride(dimension) == 1 ? 1L << dimension : 0;
      }
      strideClasses.add(new StrideClass(dimensionMask, unitMask));
    }
    return new KernelStructure(layout, instructions, strideClasses);
  }

  /** Whether the kernel has {@code FAULT_PARAMETERS}, so that the host must wait for it. */
  boolean canFault() {
    for (Instruction instruction : instructions) {
      if (instruction instanceof Instruction.Call call && call.function().canFault()) {
        return true;
      }
    }
    return false;
  }
}
