/** The generator of OpenCL C from IR functions. */
@NullMarked
package dev.cleat.internal.ir.codegen;

import org.jspecify.annotations.NullMarked;
