/** Finds the bytecode of methods, and derives their structured control flow. */
@NullMarked
package dev.cleat.internal.ir.bytecode.classfile;

import org.jspecify.annotations.NullMarked;
