/**
 * Range analysis of the IR. It proves checks, loop bounds and the absence of overflow, either for
 * all calls of a function or for each launch of a kernel, and finds the elements that a launch
 * accesses.
 */
@NullMarked
package dev.cleat.internal.ir.range;

import org.jspecify.annotations.NullMarked;
