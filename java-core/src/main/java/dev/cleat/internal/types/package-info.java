/** The device layout of each element type, and the conversion of Java values to and from it. */
@NullMarked
package dev.cleat.internal.types;

import org.jspecify.annotations.NullMarked;
