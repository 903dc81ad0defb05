package dev.cleat.internal.launch;

/**
 * What a launch needs to know when its range is one partition of a larger one.
 *
 * @param shareCount the number of work-item shares in the buffer of each partitioned parameter
 */
public record Partition(NdRange wholeRange, long shareCount) {
  /** The fault of a work-item that has accessed a partitioned parameter outside its own share. */
  public static final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int parameterIndex;
    private final long[] globalId;

    Violation(int parameterIndex, long[] globalId) {
      this.parameterIndex = parameterIndex;
      this.globalId = globalId;
    }

    public int getParameterIndex() {
      return parameterIndex;
    }

    /** Returns the work-item's global ID in one dimension. */
    public long getGlobalId(int dimension) {
      return globalId[dimension];
    }
  }
}
