/** Compiles OpenCL C: build requests, the disk cache, compiler probes and driver workarounds. */
@NullMarked
package dev.cleat.internal.build;

import org.jspecify.annotations.NullMarked;
