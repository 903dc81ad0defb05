package dev.cleat.kernels.internal.keyed;

import dev.cleat.Buffer;

/**
 * A result for each key of a {@link KeyRange}.
 *
 * @param presence a nonzero byte for each key that occurs; the other totals are meaningless
 */
record DenseTotals(Buffer<?> totals, Buffer<byte[]> presence) {}
