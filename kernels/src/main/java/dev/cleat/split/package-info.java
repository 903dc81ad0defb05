/** Runs one range on several devices concurrently. The entry point is {@link SplitKernel}. */
@NullMarked
package dev.cleat.split;

import org.jspecify.annotations.NullMarked;
