/** Stable sorting of numeric keys: radix sort, with a merge sort for small inputs on GPUs. */
@NullMarked
package dev.cleat.kernels.internal.sort;

import org.jspecify.annotations.NullMarked;
