/** Reductions of the values that share a key, and the scatter-add that builds on them. */
@NullMarked
package dev.cleat.kernels.internal.keyed;

import org.jspecify.annotations.NullMarked;
