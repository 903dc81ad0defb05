/** Builds each kind of table and plot from buffers, images, devices and profiles. */
@NullMarked
package dev.cleat.kernels.internal.plot;

import org.jspecify.annotations.NullMarked;
