/** Streams bit matrices between a device and Matrix Market or PNG files. */
@NullMarked
package dev.cleat.kernels.internal.io.matrix;

import org.jspecify.annotations.NullMarked;
