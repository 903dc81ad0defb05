package dev.cleat.kernels.internal.select;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.StepChecks;
import dev.cleat.kernels.internal.map.Mapping;
import java.util.List;

/** Finds insertion points in a sorted buffer, as a map over the queries. */
public final class BinarySearch {
  /** The loop has the same trip count for every query, and stays in bounds on unsorted data. */
  @SuppressWarnings("InlineFormatString") // The function reads better as a named text block.
  private static final String SEARCH_LAMBDA =
      """
      (query, sorted, sorted_length, is_right) -> {
        long start = 0;
        for (long length = sorted_length; length > 0; length /= 2) {
          long middle = start + (length - 1) / 2;
          %s element = %s;
          int nan_order = %s;
          bool is_less = element < query || nan_order < 0;
          bool is_greater = element > query || nan_order > 0;
          start = (is_right ? !is_greater : is_less) ? middle + 1 : start;
        }
        return start;
      }\
      """;

  private BinarySearch() {}

  /**
   * Returns a new buffer with the index at which each query would be inserted. NaNs come last, and
   * -0.0 equals 0.0.
   *
   * @param isRight whether that index is after any equal elements, instead of before them
   */
  public static Buffer<?> findInsertionPoints(
      Buffer<?> sorted, Buffer<?> queries, boolean isRight) {
    Type<?> type = sorted.type();
    ElementTypes.checkScalar(type, "sorted");
    if (!queries.type().equals(type)) {
      throw new IllegalArgumentException(
          "queries must have the element type of %s, but was %s."
              .formatted(sorted.label(), queries.label()));
    }
    String lambda =
        SEARCH_LAMBDA.formatted(
            ElementTypes.getStorageName(ElementTypes.getComputeType(type)),
            ElementTypes.formatLoad(type, "sorted", "middle"),
            ElementTypes.isFloatingPoint(type) ? "isnan(element) - isnan(query)" : "0");
    Fn search = Fn.of(Type.LONG, lambda, sorted, sorted.length(), isRight ? 1 : 0);
    return Mapping.mapToBuffer(
        BoundPipeline.ofBuffers(List.of(queries)).map(StepChecks.markTrusted(search)));
  }
}
