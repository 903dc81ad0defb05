/** Reads graphs from delimited text, inferring the separator, header and columns. */
@NullMarked
package dev.cleat.kernels.internal.io.edgelist;

import org.jspecify.annotations.NullMarked;
