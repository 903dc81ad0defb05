/** The lazy expression graph of tensors: nodes, their operations, and the index maps of views. */
@NullMarked
package dev.cleat.kernels.internal.tensor.graph;

import org.jspecify.annotations.NullMarked;
