/** Inclusive and exclusive prefix scans, by reduce-then-scan or decoupled look-back. */
@NullMarked
package dev.cleat.kernels.internal.scan;

import org.jspecify.annotations.NullMarked;
