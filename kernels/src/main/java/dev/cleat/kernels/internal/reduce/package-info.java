/** Deterministic two-level reduction of a pipeline, and the operators that scans share with it. */
@NullMarked
package dev.cleat.kernels.internal.reduce;

import org.jspecify.annotations.NullMarked;
