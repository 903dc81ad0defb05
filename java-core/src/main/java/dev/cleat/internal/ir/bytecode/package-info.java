/** The Java front end, which translates the bytecode of a lambda and its callees to the IR. */
@NullMarked
package dev.cleat.internal.ir.bytecode;

import org.jspecify.annotations.NullMarked;
