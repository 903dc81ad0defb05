/**
 * Interval and symbolic arithmetic on the integers of a kernel, independent of any source language.
 *
 * <p>An analysis runs once. It represents each integer as a {@link
 * dev.cleat.internal.range.Polynomial}, collects the conditions of each path in {@link
 * dev.cleat.internal.range.Constraints}, and states what it needs to know as nodes of an {@link
 * dev.cleat.internal.range.IntervalGraph}. Those nodes compile to an {@link
 * dev.cleat.internal.range.IntervalProgram}, which is evaluated for the inputs of each launch.
 */
@NullMarked
package dev.cleat.internal.range;

import org.jspecify.annotations.NullMarked;
