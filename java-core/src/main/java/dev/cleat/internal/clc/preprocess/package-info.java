/**
 * The C preprocessor. It evaluates conditions on the host, and asks the driver only for its macros.
 */
@NullMarked
package dev.cleat.internal.clc.preprocess;

import org.jspecify.annotations.NullMarked;
