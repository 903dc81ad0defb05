/** The device representation of a bit matrix, and its linear-time operations and transfers. */
@NullMarked
package dev.cleat.kernels.internal.bitmatrix;

import org.jspecify.annotations.NullMarked;
