/** Splits text into lines and delimited fields, without allocating for each line. */
@NullMarked
package dev.cleat.kernels.internal.io.text;

import org.jspecify.annotations.NullMarked;
