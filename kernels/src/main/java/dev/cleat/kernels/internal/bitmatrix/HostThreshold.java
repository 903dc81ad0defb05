package dev.cleat.kernels.internal.bitmatrix;

/**
 * Decides whether an elimination or a closure is small enough to run on the host, which avoids the
 * overhead of launches and of building kernels. The threshold is cached on the context, where tests
 * can preset it.
 *
 * @param wordOperations the host runs problems that take fewer word additions than this
 */
public record HostThreshold(double wordOperations) {
  private static final double DEFAULT_WORD_OPERATIONS = 1 << 16;

  /** Whether the host is faster at adding {@code addedRowCount} rows to each row of the matrix. */
  public static boolean isHostFaster(DeviceMatrix matrix, long addedRowCount) {
    HostThreshold threshold =
        matrix
            .getContext()
            .cached(HostThreshold.class, () -> new HostThreshold(DEFAULT_WORD_OPERATIONS));
    return (double) matrix.buffer().length() * (double) (addedRowCount + 1)
        < threshold.wordOperations;
  }
}
