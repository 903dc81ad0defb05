/** Counter-based uniform and normal random numbers from Philox4x32-10. */
@NullMarked
package dev.cleat.kernels.internal.random;

import org.jspecify.annotations.NullMarked;
