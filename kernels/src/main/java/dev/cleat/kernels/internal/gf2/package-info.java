/** Gaussian elimination over GF(2), and the linear algebra that is built on it. */
@NullMarked
package dev.cleat.kernels.internal.gf2;

import org.jspecify.annotations.NullMarked;
