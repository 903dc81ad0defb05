/** Stream compaction: collects the values that pass a pipeline's filters, in order. */
@NullMarked
package dev.cleat.kernels.internal.compact;

import org.jspecify.annotations.NullMarked;
