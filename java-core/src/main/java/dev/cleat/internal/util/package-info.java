/** Small utilities that all layers share, and that depend on no other internal package. */
@NullMarked
package dev.cleat.internal.util;

import org.jspecify.annotations.NullMarked;
