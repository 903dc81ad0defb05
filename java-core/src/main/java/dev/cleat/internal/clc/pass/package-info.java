/** Checks and rewrites OpenCL C before the driver compiles it, with one class for each pass. */
@NullMarked
package dev.cleat.internal.clc.pass;

import org.jspecify.annotations.NullMarked;
