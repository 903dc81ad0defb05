/** Bit matrices in host memory or mapped files, and products that stream through a device. */
@NullMarked
package dev.cleat.kernels.internal.outofcore;

import org.jspecify.annotations.NullMarked;
