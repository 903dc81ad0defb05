/** Batched products of strided numeric matrices. {@code Gemm} is the entry point. */
@NullMarked
package dev.cleat.kernels.internal.gemm;

import org.jspecify.annotations.NullMarked;
