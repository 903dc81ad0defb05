/** Decodes and verifies image files, and converts between Java 2D pixels and device pixels. */
@NullMarked
package dev.cleat.internal.image;

import org.jspecify.annotations.NullMarked;
