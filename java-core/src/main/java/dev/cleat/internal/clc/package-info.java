/** Reads OpenCL C: tokens, includes, source locations and build logs. */
@NullMarked
package dev.cleat.internal.clc;

import org.jspecify.annotations.NullMarked;
