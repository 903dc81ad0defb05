/** Fused tensor kernels: their instructions, loop layout, OpenCL C and launch. */
@NullMarked
package dev.cleat.kernels.internal.tensor.codegen;

import org.jspecify.annotations.NullMarked;
