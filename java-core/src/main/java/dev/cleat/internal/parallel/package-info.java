/** Builds, caches and launches the kernels that a front end has compiled to the IR. */
@NullMarked
package dev.cleat.internal.parallel;

import org.jspecify.annotations.NullMarked;
