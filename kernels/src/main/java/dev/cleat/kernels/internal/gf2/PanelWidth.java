package dev.cleat.kernels.internal.gf2;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.device.DeviceCapabilities;

/**
 * Selects the number of columns in a panel: 128, 256, 512 or 1,024. A wider panel makes the
 * trailing updates more efficient, and its own factorization slower. The policy is cached on the
 * context, where tests can preset it.
 *
 * @param maxSmallSize {@code largeWidth} applies if both dimensions of the matrix exceed this
 */
record PanelWidth(int smallWidth, int largeWidth, long maxSmallSize) {
  private static final PanelWidth CPU = new PanelWidth(512, 1024, 8192);
  private static final PanelWidth TENSOR_CORE_GPU = new PanelWidth(256, 512, 40_000);

  /** The width is also the work-group size, which other GPUs may limit to 256. */
  private static final PanelWidth OTHER_GPU = ofFixed(256);

  static PanelWidth ofFixed(int width) {
    return new PanelWidth(width, width, 0);
  }

  static int selectWidth(DeviceMatrix matrix) {
    Context context = matrix.getContext();
    PanelWidth policy = context.cached(PanelWidth.class, () -> getDefault(context));
    return Math.min(matrix.rows(), matrix.columns()) > policy.maxSmallSize
        ? policy.largeWidth
        : policy.smallWidth;
  }

  private static PanelWidth getDefault(Context context) {
    DeviceCapabilities capabilities = DeviceCapabilities.of(context);
    if (capabilities.prefersCpuKernels()) {
      return CPU;
    }
    return capabilities.hasBinaryMma() ? TENSOR_CORE_GPU : OTHER_GPU;
  }
}
