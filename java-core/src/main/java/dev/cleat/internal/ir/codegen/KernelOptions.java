package dev.cleat.internal.ir.codegen;

/**
 * The variant of a kernel to generate.
 *
 * @param name the kernel's name in OpenCL C
 * @param hasOffsets whether each global array has a byte offset from the start of its memory object
 * @param paddedDimensionCount the number of leading dimensions in which the launch may have excess
 *     work-items, which return at once
 * @param testsGroupFirst whether only the work-items of a partial group test if they are in excess
 */
public record KernelOptions(
    String name, boolean hasOffsets, int paddedDimensionCount, boolean testsGroupFirst) {
  /** Creates the options for a kernel with no offsets and no excess work-items. */
  public KernelOptions(String name) {
    this(name, false, 0, false);
  }
}
