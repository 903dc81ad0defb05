/** Launches kernels: argument binding, local size selection, range padding and printf. */
@NullMarked
package dev.cleat.internal.launch;

import org.jspecify.annotations.NullMarked;
