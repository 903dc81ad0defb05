/** Collects the faults of checked launches, and stops those launches on an interrupt. */
@NullMarked
package dev.cleat.internal.fault;

import org.jspecify.annotations.NullMarked;
