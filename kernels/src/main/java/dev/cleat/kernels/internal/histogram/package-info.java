/** Histograms of integers, and of numbers in equal-width bins. */
@NullMarked
package dev.cleat.kernels.internal.histogram;

import org.jspecify.annotations.NullMarked;
