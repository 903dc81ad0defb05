package dev.cleat.internal.ir.range;

import dev.cleat.internal.range.Interval;

/**
 * The elements of an array parameter that one launch may access. The intervals can exceed the
 * array, since checks keep the kernel within it.
 *
 * @param reads contains each index that is read
 * @param writes contains each index that is written
 * @param isOverwritten whether a launch without a fault reads no element, and writes all of those
 *     in {@code writes}
 */
public record Footprint(Interval reads, Interval writes, boolean isOverwritten) {}
