/** Progress reporting and interrupt checks for long operations. */
@NullMarked
package dev.cleat.kernels.internal.progress;

import org.jspecify.annotations.NullMarked;
