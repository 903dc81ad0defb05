/** Parses preprocessed OpenCL C into a typed syntax tree. The driver's compiler judges validity. */
@NullMarked
package dev.cleat.internal.clc.parse;

import org.jspecify.annotations.NullMarked;
