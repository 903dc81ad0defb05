/** Reads tables of numbers from delimited text. */
@NullMarked
package dev.cleat.kernels.internal.io.csv;

import org.jspecify.annotations.NullMarked;
