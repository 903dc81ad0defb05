/** Reads and writes NumPy's .npy files. */
@NullMarked
package dev.cleat.kernels.internal.io.npy;

import org.jspecify.annotations.NullMarked;
