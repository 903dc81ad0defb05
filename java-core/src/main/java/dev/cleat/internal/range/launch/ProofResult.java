package dev.cleat.internal.range.launch;

import java.util.BitSet;

/**
 * What a proof says about one launch.
 *
 * @param unprovenSites the indices of the sites that need a check; shared, so it must not be
 *     modified
 * @param isFaultExpected whether the launch's range or arguments probably take an index out of
 *     bounds. This is an estimate, unlike the proofs.
 */
public record ProofResult(BitSet unprovenSites, boolean isFaultExpected) {}
