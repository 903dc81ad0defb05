/** Copies bytes between the host and device memory. */
@NullMarked
package dev.cleat.internal.transfer;

import org.jspecify.annotations.NullMarked;
