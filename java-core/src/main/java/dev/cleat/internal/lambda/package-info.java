/** Launches Java lambdas as kernels. */
@NullMarked
package dev.cleat.internal.lambda;

import org.jspecify.annotations.NullMarked;
