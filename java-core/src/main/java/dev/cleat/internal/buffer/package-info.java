/** The storage behind buffers, images and mapped views. */
@NullMarked
package dev.cleat.internal.buffer;

import org.jspecify.annotations.NullMarked;
