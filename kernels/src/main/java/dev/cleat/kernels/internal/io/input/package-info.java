/** Opens users' files as streams, and recognizes the formats that no reader supports. */
@NullMarked
package dev.cleat.kernels.internal.io.input;

import org.jspecify.annotations.NullMarked;
