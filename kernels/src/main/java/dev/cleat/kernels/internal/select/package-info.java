/** Order statistics: sorts and top-k of each row, and binary search. */
@NullMarked
package dev.cleat.kernels.internal.select;

import org.jspecify.annotations.NullMarked;
