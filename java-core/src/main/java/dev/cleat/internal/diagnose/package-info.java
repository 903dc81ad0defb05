/** Implements the tuner, the checker and the doctor, as clients of the public API. */
@NullMarked
package dev.cleat.internal.diagnose;

import org.jspecify.annotations.NullMarked;
