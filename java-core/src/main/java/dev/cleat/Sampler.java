package dev.cleat;

/**
 * The argument for a {@code sampler_t} parameter, which specifies how a kernel reads an image. It
 * is a plain value, and works with any context.
 *
 * @param filter how a read between pixel centers is computed
 * @param edge what a read outside the image returns
 * @param normalized whether coordinates range from 0 to 1, instead of being in pixels
 */
public record Sampler(Filter filter, Edge edge, boolean normalized) {
  /** The filter mode: how a read between pixel centers is computed. */
  public enum Filter {
    /** Returns the nearest pixel. */
    NEAREST,
    /** Interpolates bilinearly between the four nearest pixels. */
    LINEAR
  }

  /** The addressing mode: what a read outside the image returns. */
  public enum Edge {
    /** Returns the nearest edge pixel ({@code CL_ADDRESS_CLAMP_TO_EDGE}). */
    CLAMP,
    /** Returns the border color, which is black ({@code CL_ADDRESS_CLAMP}). */
    BORDER,
    /** Tiles the image. Requires normalized coordinates. */
    REPEAT,
    /** Tiles the image, and reflects it at each edge. Requires normalized coordinates. */
    MIRROR
  }

  /**
   * Creates a sampler.
   *
   * @param filter how a read between pixel centers is computed
   * @param edge what a read outside the image returns
   * @param normalized whether coordinates range from 0 to 1
   * @throws IllegalArgumentException if {@code edge} is {@code REPEAT} or {@code MIRROR} and {@code
   *     normalized} is false, a combination that OpenCL leaves undefined
   */
  public Sampler {
    if (!normalized && (edge == Edge.REPEAT || edge == Edge.MIRROR)) {
      throw new IllegalArgumentException(
          "edge " + edge + " needs normalized coordinates, but normalized was false.");
    }
  }
}
