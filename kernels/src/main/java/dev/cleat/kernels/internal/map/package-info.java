/** Writes the values of an unfiltered pipeline to a buffer. */
@NullMarked
package dev.cleat.kernels.internal.map;

import org.jspecify.annotations.NullMarked;
