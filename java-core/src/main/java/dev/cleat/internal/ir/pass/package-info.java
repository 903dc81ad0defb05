/** The passes that inline, simplify and normalize an IR function, and their ordered list. */
@NullMarked
package dev.cleat.internal.ir.pass;

import org.jspecify.annotations.NullMarked;
