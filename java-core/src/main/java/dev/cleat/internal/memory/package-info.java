/** Allocates and pools device memory, and orders the commands that access it. */
@NullMarked
package dev.cleat.internal.memory;

import org.jspecify.annotations.NullMarked;
