/** Transitive closure and reachability for directed graphs that are stored as bit matrices. */
@NullMarked
package dev.cleat.kernels.internal.graph;

import org.jspecify.annotations.NullMarked;
