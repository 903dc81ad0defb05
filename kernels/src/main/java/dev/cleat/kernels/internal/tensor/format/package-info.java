/** The text form of tensors, in the layout of NumPy. */
@NullMarked
package dev.cleat.kernels.internal.tensor.format;

import org.jspecify.annotations.NullMarked;
