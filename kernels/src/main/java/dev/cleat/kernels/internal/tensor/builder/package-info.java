/** Creates the nodes of tensor graphs: elementwise steps, views and reductions. */
@NullMarked
package dev.cleat.kernels.internal.tensor.builder;

import org.jspecify.annotations.NullMarked;
