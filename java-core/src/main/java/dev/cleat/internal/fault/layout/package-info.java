/** The record through which a kernel reports faults: its device code and its decoder. */
@NullMarked
package dev.cleat.internal.fault.layout;

import org.jspecify.annotations.NullMarked;
