/**
 * Evaluates the conditions that an analysis has derived for the range and the arguments of each
 * launch. It is independent of any source language.
 */
@NullMarked
package dev.cleat.internal.range.launch;

import org.jspecify.annotations.NullMarked;
