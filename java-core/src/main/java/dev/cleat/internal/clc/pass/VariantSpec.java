package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.analysis.CheckSites;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects the passes that produce a kernel variant. It is a value, so it can key a cache.
 *
 * @param checks null if the bounds pass does not run
 * @param capturesPrintf whether printf writes to a buffer instead of calling the driver
 * @param partitionedParameters the indices of the parameters that a split divides, or null if the
 *     variant runs a whole range. A partition needs {@code checks}.
 * @param padding null if the range is not padded
 */
public record VariantSpec(
    @Nullable Checks checks,
    boolean capturesPrintf,
    @Nullable List<Integer> partitionedParameters,
    @Nullable Padding padding) {
  /** Selects no pass. */
  public static final VariantSpec ORIGINAL = new VariantSpec(null, false, null, null);

  /**
   * The inputs of the bounds pass.
   *
   * @param checkedSites the indices of the sites to instrument, which nothing may modify
   * @param hasOffsets whether each global or constant pointer argument has a byte offset
   * @param targetsCpu whether the variant runs on a CPU
   */
  public record Checks(
      CheckSites sites, BitSet checkedSites, boolean hasOffsets, boolean targetsCpu) {}

  /**
   * The form of the range guard.
   *
   * @param testsGroupFirst whether the guard first tests if the whole work-group is in the range.
   *     That lets PoCL keep full groups free of masks. On a GPU it only adds work, and it hides the
   *     test that Intel's compiler turns into a loop bound.
   */
  public record Padding(int dimensionCount, boolean testsGroupFirst) {}

  public VariantSpec withChecks(@Nullable Checks newChecks) {
    return new VariantSpec(newChecks, capturesPrintf, partitionedParameters, padding);
  }

  public VariantSpec withPrintfCapture(boolean isCaptured) {
    return new VariantSpec(checks, isCaptured, partitionedParameters, padding);
  }

  public VariantSpec withPartitionedParameters(List<Integer> indices) {
    return new VariantSpec(checks, capturesPrintf, List.copyOf(indices), padding);
  }

  public VariantSpec withPadding(@Nullable Padding newPadding) {
    return new VariantSpec(checks, capturesPrintf, partitionedParameters, newPadding);
  }
}
