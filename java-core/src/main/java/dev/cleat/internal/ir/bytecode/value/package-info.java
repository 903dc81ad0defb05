/** Represents Java values and objects as IR scalars and arrays. */
@NullMarked
package dev.cleat.internal.ir.bytecode.value;

import org.jspecify.annotations.NullMarked;
