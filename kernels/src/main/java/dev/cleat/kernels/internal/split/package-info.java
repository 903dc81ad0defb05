/** Partitions a launch and its host arrays across devices, and balances the load between them. */
@NullMarked
package dev.cleat.kernels.internal.split;

import org.jspecify.annotations.NullMarked;
