/** Lays out tables and figures as terminal text, HTML and SVG, without using a device. */
@NullMarked
package dev.cleat.kernels.internal.render;

import org.jspecify.annotations.NullMarked;
