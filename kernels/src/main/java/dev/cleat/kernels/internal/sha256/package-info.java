/** Batched SHA-256 and Merkle trees: message sources, kernel launches and the host fallback. */
@NullMarked
package dev.cleat.kernels.internal.sha256;

import org.jspecify.annotations.NullMarked;
