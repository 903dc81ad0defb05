/** Bounds-checked gather, and the error for an index that is out of bounds. */
@NullMarked
package dev.cleat.kernels.internal.gather;

import org.jspecify.annotations.NullMarked;
