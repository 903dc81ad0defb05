/** Detects the format and compression of a matrix file, and dispatches to its reader or writer. */
@NullMarked
package dev.cleat.kernels.internal.io;

import org.jspecify.annotations.NullMarked;
