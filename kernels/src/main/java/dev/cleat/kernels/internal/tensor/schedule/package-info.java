/** Partitions a tensor graph into fused kernels and opaque steps, and runs them. */
@NullMarked
package dev.cleat.kernels.internal.tensor.schedule;

import org.jspecify.annotations.NullMarked;
