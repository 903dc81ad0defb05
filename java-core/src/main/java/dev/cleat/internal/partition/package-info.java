/** Runs one partition of a range on the matching slices of a kernel's arguments. */
@NullMarked
package dev.cleat.internal.partition;

import org.jspecify.annotations.NullMarked;
