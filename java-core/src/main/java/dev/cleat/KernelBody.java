package dev.cleat;

import dev.cleat.internal.util.HostWorkItem;
import java.io.Serializable;

/**
 * A lambda or method reference that {@link Context#parallelFor} runs once for each index of a
 * range.
 *
 * <p>The interfaces are serializable only because that lets Cleat find a lambda's bytecode. Nothing
 * is serialized, so a lambda may capture values that are not serializable.
 */
public sealed interface KernelBody extends Serializable {
  /** A body with one {@code int} index. */
  @FunctionalInterface
  non-sealed interface Int1D extends KernelBody {
    /**
     * Runs one work-item.
     *
     * @param x the index in dimension 0
     */
    void run(int x);
  }

  /** A body with two {@code int} indices. */
  @FunctionalInterface
  non-sealed interface Int2D extends KernelBody {
    /**
     * Runs one work-item.
     *
     * @param x the index in dimension 0
     * @param y the index in dimension 1
     */
    void run(int x, int y);
  }

  /** A body with three {@code int} indices. */
  @FunctionalInterface
  non-sealed interface Int3D extends KernelBody {
    /**
     * Runs one work-item.
     *
     * @param x the index in dimension 0
     * @param y the index in dimension 1
     * @param z the index in dimension 2
     */
    void run(int x, int y, int z);
  }

  /** A body with one {@code long} index. */
  @FunctionalInterface
  non-sealed interface Long1D extends KernelBody {
    /**
     * Runs one work-item.
     *
     * @param x the index in dimension 0
     */
    void run(long x);
  }

  /** A body with two {@code long} indices. */
  @FunctionalInterface
  non-sealed interface Long2D extends KernelBody {
    /**
     * Runs one work-item.
     *
     * @param x the index in dimension 0
     * @param y the index in dimension 1
     */
    void run(long x, long y);
  }

  /** A body with three {@code long} indices. */
  @FunctionalInterface
  non-sealed interface Long3D extends KernelBody {
    /**
     * Runs one work-item.
     *
     * @param x the index in dimension 0
     * @param y the index in dimension 1
     * @param z the index in dimension 2
     */
    void run(long x, long y, long z);
  }

  /**
   * Runs a body as {@link #runOnHost(Range, KernelBody)} does.
   *
   * @param range a range of one dimension
   * @param body the code of one work-item
   */
  static void runOnHost(Range range, Int1D body) {
    runOnHost(range, (KernelBody) body);
  }

  /**
   * Runs a body as {@link #runOnHost(Range, KernelBody)} does.
   *
   * @param range a range of two dimensions
   * @param body the code of one work-item
   */
  static void runOnHost(Range range, Int2D body) {
    runOnHost(range, (KernelBody) body);
  }

  /**
   * Runs a body as {@link #runOnHost(Range, KernelBody)} does.
   *
   * @param range a range of three dimensions
   * @param body the code of one work-item
   */
  static void runOnHost(Range range, Int3D body) {
    runOnHost(range, (KernelBody) body);
  }

  /**
   * Runs a body on this thread for each index in turn, with dimension 0 in the innermost loop, so
   * that a debugger can step through it. Unlike in a plain loop, the IDs of {@link WorkItem} are
   * available. A range with no local size has work-groups of one work-item.
   *
   * @param range the indices
   * @param body the code of one work-item
   * @throws IllegalArgumentException if {@code range} has another number of dimensions than {@code
   *     body} has indices, or an index does not fit its type
   * @throws UnsupportedOperationException if {@code body} uses a barrier or local memory
   */
  static void runOnHost(Range range, KernelBody body) {
    KernelBodies.checkRange(range, body);
    HostWorkItem.runEach(
        range.offsets(),
        range.sizes(),
        range.localSizes(),
        id -> {
          switch (body) {
            case Int1D code -> code.run((int) id[0]);
            case Int2D code -> code.run((int) id[0], (int) id[1]);
            case Int3D code -> code.run((int) id[0], (int) id[1], (int) id[2]);
            case Long1D code -> code.run(id[0]);
            case Long2D code -> code.run(id[0], id[1]);
            case Long3D code -> code.run(id[0], id[1], id[2]);
          }
        });
  }
}
