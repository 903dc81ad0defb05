/**
 * Immutable n-dimensional arrays on a device, with the names and semantics of the Python array API
 * standard. Start with {@link dev.cleat.tensor.Tensor}.
 */
@NullMarked
package dev.cleat.tensor;

import org.jspecify.annotations.NullMarked;
