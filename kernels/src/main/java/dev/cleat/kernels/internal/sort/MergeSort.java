package dev.cleat.kernels.internal.sort;

import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;

/** Launches merge_sort.cl, a multiway merge sort for small inputs on a GPU. */
final class MergeSort {
  /** Up to this length it beats the radix sort, with fewer launches and no wait for the device. */
  static final int MAX_LENGTH = 400_000;

  /** The number of sorted runs that a pass merges into one. */
  private static final int FAN_IN = 8;

  private static final int FIRST_PASS_FAN_IN = 32;

  /** Up to this length the GPU has idle cores, so the first pass can do more work. */
  private static final int MAX_TINY_LENGTH = 1 << 14;

  private static final int TINY_FIRST_PASS_FAN_IN = 256;

  private MergeSort() {}

  /** Returns the sorted input, in new buffers that belong to the caller's scope. */
  static SortBuffers sort(
      KernelSpec spec, SpanLayout layout, SortBuffers input, boolean hasPayload) {
    long length = input.keys().length();
    Kernel kernel = spec.withFile("merge_sort.cl").getKernel(input.keys().context(), "merge_runs");
    Range range = layout.createRange(Math.ceilDiv(length, layout.groupSize()));
    int firstFanIn = length > MAX_TINY_LENGTH ? FIRST_PASS_FAN_IN : TINY_FIRST_PASS_FAN_IN;
    SortBuffers current = input;
    long runLength = 1;
    do {
      boolean isFirstPass = runLength == 1;
      int fanIn = isFirstPass ? firstFanIn : FAN_IN;
      SortBuffers merged = input.allocateLike(hasPayload);
      kernel.run(range, current.createArguments(merged, length, runLength, fanIn));
      if (!isFirstPass) {
        current.close();
      }
      current = merged;
      runLength *= fanIn;
    } while (runLength < length);
    return current;
  }
}
