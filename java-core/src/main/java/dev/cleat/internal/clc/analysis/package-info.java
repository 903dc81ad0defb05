/** Analyses of OpenCL C syntax trees. */
@NullMarked
package dev.cleat.internal.clc.analysis;

import org.jspecify.annotations.NullMarked;
