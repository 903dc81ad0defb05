/** Sequences, dot products and pairwise GCD and LCM, all built from pipelines. */
@NullMarked
package dev.cleat.kernels.internal.arithmetic;

import org.jspecify.annotations.NullMarked;
