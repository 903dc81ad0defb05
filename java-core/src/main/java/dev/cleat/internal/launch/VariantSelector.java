package dev.cleat.internal.launch;

import dev.cleat.BuildException;
import dev.cleat.Diagnostic;
import dev.cleat.Range;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.analysis.ArgumentAccesses;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.pass.VariantSpec;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.launch.KernelArgument.MemoryArgument;
import dev.cleat.internal.range.launch.ProofResult;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects the variant for each launch of one kernel: the one that checks the sites which are not
 * proven safe for its range and arguments. It caches the last selection, and is thread-safe.
 */
final class VariantSelector {
  /**
   * How to run a launch, and the inputs for which that holds.
   *
   * @param proof null if the kernel is not checked
   * @param hasOffsets whether an argument is a slice for which no sub-buffer can be created
   */
  record Selection(
      LaunchPlan plan, @Nullable ProofResult proof, boolean hasOffsets, KernelVariant variant) {
    /** Returns whether the launch call must wait, so that it can throw the fault. */
    boolean isFaultExpected() {
      return proof != null && proof.isFaultExpected();
    }
  }

  private static final BitSet NO_SITES = new BitSet();

  private final NativeDevice device;
  private final ParameterBinder[] binders;
  private final LaunchPlanner planner;
  private final KernelVariants variants;
  private final KernelChecks checks;
  private volatile @Nullable Selection lastSelection;

  VariantSelector(
      NativeDevice device,
      ParameterBinder[] binders,
      LaunchPlanner planner,
      KernelVariants variants,
      KernelChecks checks) {
    this.device = device;
    this.binders = binders;
    this.planner = planner;
    this.variants = variants;
    this.checks = checks;
  }

  /**
   * Returns the selection for a range that is not empty, and builds its variant if necessary.
   *
   * @param values the user's values, of which {@code arguments} are the converted forms
   * @param partition null unless {@code range} is a part of a split range
   */
  @SuppressWarnings("ReferenceEquality") // The planner and the prover reuse unchanged results.
  Selection selectVariant(
      Range range,
      KernelArgument[] arguments,
      @Nullable Object[] values,
      @Nullable Partition partition) {
    boolean hasOffsets = checkPointerOffsets(arguments, values);
    LaunchPlan plan = planner.getPlan(range);
    LaunchProver prover = checks.findProver();
    // The work-item functions of a partition return the values of the whole range.
    NdRange provenRange = partition == null ? plan.range() : partition.wholeRange();
    ProofResult proof =
        prover == null ? null : prover.evaluate(provenRange, plan.localSize(), arguments, values);
    Selection last = lastSelection;
    if (last != null && last.plan == plan && last.proof == proof && last.hasOffsets == hasOffsets) {
      return last;
    }
    KernelVariant variant = findVariant(plan, proof, hasOffsets);
    if (variant == null) {
      return selectVariant(range, arguments, values, partition);
    }
    planner.checkCanLoad(plan, variant.handle());
    Selection selection = new Selection(plan, proof, hasOffsets, variant);
    lastSelection = selection;
    return selection;
  }

  /** Returns null if the padding or the checks have just been disabled, so that a retry differs. */
  private @Nullable KernelVariant findVariant(
      LaunchPlan plan, @Nullable ProofResult proof, boolean hasOffsets) {
    BitSet checkedSites = proof == null ? NO_SITES : proof.unprovenSites();
    List<Integer> partitioned = plan.spec().partitionedParameters();
    if (checkedSites.isEmpty() && !hasOffsets && partitioned == null && !checks.needsVariant()) {
      return tryBuildVariant(plan.spec(), plan);
    }
    CheckSites sites = checks.findSites();
    if (sites == null) {
      return null;
    }
    if (partitioned != null) {
      // The proof knows nothing of the shares.
      BitSet shareSites = new ArgumentAccesses(sites).findPossibleSites(partitioned);
      shareSites.or(checkedSites);
      checkedSites = shareSites;
    }
    VariantSpec.Checks selected =
        new VariantSpec.Checks(sites, checkedSites, hasOffsets, device.isCpu);
    return tryBuildVariant(plan.spec().withChecks(selected), plan);
  }

  private @Nullable KernelVariant tryBuildVariant(VariantSpec spec, LaunchPlan plan) {
    long groupSize = LocalSizeSelector.countWorkItems(plan.localSize());
    boolean isOptional =
        spec.padding() != null || (spec.checks() != null && spec.partitionedParameters() == null);
    RuntimeException failure = null;
    try {
      KernelVariant variant = variants.getOrBuild(spec, groupSize);
      if (!isOptional || groupSize <= variant.handle().maxAttemptedWorkGroupSize) {
        return variant;
      }
    } catch (UnsupportedSourceException | BuildException e) {
      failure = e;
      if (!isOptional) {
        throw e;
      }
    }
    if (spec.padding() != null) {
      planner.disablePadding();
    } else if (spec.checks() != null) {
      checks.disable(explainFailure(failure, spec.checks().sites(), groupSize));
    }
    return null;
  }

  /**
   * A null {@code failure} means that the variant was built, but cannot run groups of that size.
   */
  private static UnsupportedSourceException explainFailure(
      @Nullable RuntimeException failure, CheckSites sites, long groupSize) {
    if (failure instanceof UnsupportedSourceException unsupported) {
      return unsupported;
    }
    String problem =
        failure instanceof BuildException rejection
            ? rejection.diagnostics().stream()
                .filter(diagnostic -> diagnostic.severity().equals("error"))
                .map(Diagnostic::message)
                .findFirst()
                .map(message -> "does not build: " + message)
                .orElse("does not build")
            : "cannot run in groups of " + groupSize + " work-items";
    return new UnsupportedSourceException(
        "its checked variant " + problem, sites.getKernel().location());
  }

  /** Returns whether an argument has a pointer offset, and throws if the kernel cannot take it. */
  private boolean checkPointerOffsets(KernelArgument[] arguments, @Nullable Object[] values) {
    boolean hasOffsets = false;
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof MemoryArgument memory && memory.pointerOffset() != 0) {
        CheckSites sites = checks.findSites();
        if (sites == null) {
          throw binders[i].createAlignmentError(values[i], device.alignmentBytes, "on this device");
        }
        long alignment = checks.getSliceAlignment(sites, i);
        if (memory.pointerOffset() % alignment != 0) {
          throw binders[i].createAlignmentError(
              values[i], alignment, "for the types that the kernel accesses");
        }
        hasOffsets = true;
      }
    }
    return hasOffsets;
  }
}
