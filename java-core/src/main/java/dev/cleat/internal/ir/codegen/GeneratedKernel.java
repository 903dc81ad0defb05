package dev.cleat.internal.ir.codegen;

import java.util.List;

/**
 * The source of one kernel, and how to build and call it.
 *
 * @param source the OpenCL C text
 * @param arguments the kernel's parameters, without those of the fault strategy. Unused ones are
 *     omitted.
 * @param usesFaultStrategy whether the strategy's parameters follow
 * @param needsCorrectRounding whether to build with {@code -cl-fp32-correctly-rounded-divide-sqrt}
 * @param usesDouble whether the device needs {@code cl_khr_fp64}
 */
public record GeneratedKernel(
    String source,
    List<KernelArgument> arguments,
    boolean usesFaultStrategy,
    boolean needsCorrectRounding,
    boolean usesDouble) {
  public GeneratedKernel {
    arguments = List.copyOf(arguments);
  }
}
