/** Boolean and GF(2) matrix products: their kernels, and the choice among them. */
@NullMarked
package dev.cleat.kernels.internal.bitmatmul;

import org.jspecify.annotations.NullMarked;
