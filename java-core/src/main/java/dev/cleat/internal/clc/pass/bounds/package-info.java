/** The pass that adds run-time checks to a kernel, and the data that it exchanges with the host. */
@NullMarked
package dev.cleat.internal.clc.pass.bounds;

import org.jspecify.annotations.NullMarked;
