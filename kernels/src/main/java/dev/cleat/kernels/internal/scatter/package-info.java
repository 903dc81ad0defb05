/** Bounds-checked scatter, in which the last of several writes to one index wins. */
@NullMarked
package dev.cleat.kernels.internal.scatter;

import org.jspecify.annotations.NullMarked;
