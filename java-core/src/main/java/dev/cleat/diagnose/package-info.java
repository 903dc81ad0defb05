/** Tools that check, profile and tune kernels, list live memory, and examine the drivers. */
@NullMarked
package dev.cleat.diagnose;

import org.jspecify.annotations.NullMarked;
