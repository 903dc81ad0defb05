/** Reads the host values that a lambda uses: its captures, their fields, and static fields. */
@NullMarked
package dev.cleat.internal.ir.bytecode.capture;

import org.jspecify.annotations.NullMarked;
