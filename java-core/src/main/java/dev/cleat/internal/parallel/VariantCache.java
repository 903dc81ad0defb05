package dev.cleat.internal.parallel;

import dev.cleat.internal.clc.LargeStack;
import dev.cleat.internal.ir.range.RangeProver;
import dev.cleat.internal.range.launch.ProofResult;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Selects the variant for the proof of a launch. A kernel has few variants, so that new arguments
 * practically never cause a build. Thread-safe.
 *
 * <p>The first launch gets a variant with all the goals that it proves, and later launches reuse it
 * if they prove those too. One that does not gets a second variant, with the goals common to both.
 * Any further launch, and one that is expected to fault, gets the general variant, which has only
 * the goals that hold in every launch.
 */
final class VariantCache {
  private static final int MAX_SPECIALIZED_COUNT = 2;

  private record Selection(ProofResult proof, Variant variant) {}

  private final RangeProver prover;
  private final KernelTraits traits;

  /** The unproven goals of the specialized variants. Each set contains the previous one. */
  private final List<BitSet> specializations = new ArrayList<>();

  private final Map<BitSet, Variant> variantsByUnprovenGoals = new HashMap<>();
  private volatile @Nullable Selection lastSelection;

  VariantCache(RangeProver prover, KernelTraits traits) {
    this.prover = prover;
    this.traits = traits;
  }

  @SuppressWarnings("ReferenceEquality") // The prover reuses an unchanged result.
  Variant selectVariant(ProofResult proof) {
    Selection last = lastSelection;
    if (last == null || last.proof != proof) {
      last = new Selection(proof, findOrCreateVariant(proof));
      lastSelection = last;
    }
    return last.variant;
  }

  private synchronized Variant findOrCreateVariant(ProofResult proof) {
    return variantsByUnprovenGoals.computeIfAbsent(
        selectUnprovenGoals(proof),
        unproven -> new Variant(LargeStack.call(() -> prover.specialize(unproven)), traits));
  }

  /** Returns a superset of the goals that {@code proof} leaves unproven. */
  private BitSet selectUnprovenGoals(ProofResult proof) {
    BitSet unproven = (BitSet) proof.unprovenSites().clone();
    if (!proof.isFaultExpected()) {
      for (BitSet specialization : specializations) {
        unproven.or(specialization);
        if (unproven.equals(specialization)) {
          return specialization;
        }
      }
      if (specializations.size() < MAX_SPECIALIZED_COUNT) {
        specializations.add(unproven);
        return unproven;
      }
    }
    unproven.or(prover.getConditionalGoals());
    return unproven;
  }
}
