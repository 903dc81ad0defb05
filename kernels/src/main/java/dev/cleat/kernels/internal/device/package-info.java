/** Device capabilities, and the cache and launch ranges of the library's own kernels. */
@NullMarked
package dev.cleat.kernels.internal.device;

import org.jspecify.annotations.NullMarked;
