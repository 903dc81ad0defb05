/**
 * Proves on the host which check sites of a kernel are safe for a launch. {@link
 * dev.cleat.internal.clc.range.RangeProof} is the entry point. It interprets the syntax tree once,
 * on the symbolic integers of {@link dev.cleat.internal.range}.
 */
@NullMarked
package dev.cleat.internal.clc.range;

import org.jspecify.annotations.NullMarked;
