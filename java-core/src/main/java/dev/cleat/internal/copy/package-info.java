/** Copies and fills buffers and images on the device. */
@NullMarked
package dev.cleat.internal.copy;

import org.jspecify.annotations.NullMarked;
