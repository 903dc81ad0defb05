/**
 * Kernel fusion: describes pipelines, generates their OpenCL C and specializes kernels for them.
 */
@NullMarked
package dev.cleat.kernels.internal.fusion;

import org.jspecify.annotations.NullMarked;
