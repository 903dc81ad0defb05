package dev.cleat;

import java.util.Objects;

/** Checks that a range matches the indices of a {@link KernelBody} that runs on the host. */
final class KernelBodies {
  private KernelBodies() {}

  static void checkRange(Range range, KernelBody body) {
    int indexCount = countIndices(Objects.requireNonNull(body, "body"));
    if (range.sizes().size() != indexCount) {
      throw new IllegalArgumentException(
          "The body takes %s, so range must have as many dimensions, but was %s."
              .formatted(indexCount == 1 ? "1 index" : indexCount + " indices", range));
    }
    for (int d = 0; d < indexCount && hasIntIndices(body); d++) {
      long lastIndex = range.offsets().get(d) + range.sizes().get(d) - 1;
      if (lastIndex > Integer.MAX_VALUE) {
        throw new IllegalArgumentException(
            "The body takes int indices, but the range %s has the index %s. Use long indices."
                .formatted(range, lastIndex));
      }
    }
  }

  private static int countIndices(KernelBody body) {
    if (body instanceof KernelBody.Int1D || body instanceof KernelBody.Long1D) {
      return 1;
    }
    return body instanceof KernelBody.Int2D || body instanceof KernelBody.Long2D ? 2 : 3;
  }

  private static boolean hasIntIndices(KernelBody body) {
    return body instanceof KernelBody.Int1D
        || body instanceof KernelBody.Int2D
        || body instanceof KernelBody.Int3D;
  }
}
