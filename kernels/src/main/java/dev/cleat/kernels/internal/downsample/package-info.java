/** Reduces large buffers and bit matrices on the device to the few values that a plot shows. */
@NullMarked
package dev.cleat.kernels.internal.downsample;

import org.jspecify.annotations.NullMarked;
