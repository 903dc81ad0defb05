/** The operations of the array API standard: argument checks, type promotion and composition. */
@NullMarked
package dev.cleat.kernels.internal.tensor.operation;

import org.jspecify.annotations.NullMarked;
