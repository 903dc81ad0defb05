/** The typed syntax tree of OpenCL C, with its types, symbols, traversal, rewriter and printer. */
@NullMarked
package dev.cleat.internal.clc.ast;

import org.jspecify.annotations.NullMarked;
