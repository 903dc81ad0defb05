package dev.cleat.bench.lambda;

import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.bench.harness.Formats;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * An algorithm with its sizes and inputs. Each implementation takes a size and the arrays of {@link
 * #createArrays}, and writes the last array. No size is a power of two.
 */
public enum Algorithm {
  SAXPY("SAXPY, %,d floats", 30_000_000, 3_000_000),
  STENCIL("5-point stencil, %1$,d × %1$,d", 6000, 1500),
  MANDELBROT("Mandelbrot, %1$,d × %1$,d", 4000, 300),
  N_BODY("N-body, %,d bodies", 100_000, 1500),
  BLACK_SCHOLES("Black-Scholes, %,d options", 20_000_000, 100_000),
  NAIVE_GEMM("Naive GEMM, %1$,d × %1$,d", 2000, 200),
  TILED_GEMM("Tiled GEMM, %1$,d × %1$,d", 1999, 199),
  HISTOGRAM("Histogram, %,d floats", 30_000_000, 1_000_000);

  static final int TILE_SIZE = 16;
  static final int BIN_COUNT = 256;
  static final int MAX_ITERATION_COUNT = 250;
  static final float SOFTENING = 0.01f;
  static final float INTEREST_RATE = 0.02f;
  static final float VOLATILITY = 0.3f;

  private static final int GROUP_SIZE = 256;
  private static final int VALUES_PER_WORK_ITEM = 64;
  private static final double RELATIVE_TOLERANCE = 1e-3;

  /** Fused multiply-adds change the iteration counts of some pixels at the edge of the set. */
  private static final double MAX_MANDELBROT_MISMATCH_FRACTION = 0.01;

  private final String labelPattern;
  private final int gpuSize;
  private final int cpuSize;

  Algorithm(String labelPattern, int gpuSize, int cpuSize) {
    this.labelPattern = labelPattern;
    this.gpuSize = gpuSize;
    this.cpuSize = cpuSize;
  }

  /** Returns the hand-written OpenCL C of all algorithms. */
  public static Source getSource() {
    return Source.resource(Algorithm.class, "algorithms.cl");
  }

  /** Returns the name of the kernel in {@link #getSource}. */
  public String getKernelName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the size for a GPU, or else for a few CPU cores. */
  public int getSize(boolean isGpu) {
    return isGpu ? gpuSize : cpuSize;
  }

  /** Returns the workload and its size, as a table shows them. */
  public String formatLabel(int size) {
    return Formats.format(labelPattern, size);
  }

  /** Returns the range of a lambda, which has a local size only if the algorithm needs one. */
  public Range createRange(int size) {
    return switch (this) {
      case SAXPY, N_BODY, BLACK_SCHOLES -> Range.of(size);
      case STENCIL, MANDELBROT, NAIVE_GEMM -> Range.of(size, size);
      case TILED_GEMM, HISTOGRAM -> createPaddedRange(size);
    };
  }

  /** Returns a range of whole work-groups of the customary size, for kernels with a guard. */
  public Range createPaddedRange(int size) {
    return switch (this) {
      case SAXPY, N_BODY, BLACK_SCHOLES -> Range.of(roundUp(size, GROUP_SIZE)).local(GROUP_SIZE);
      case HISTOGRAM -> SAXPY.createPaddedRange(Math.ceilDiv(size, VALUES_PER_WORK_ITEM));
      case STENCIL, MANDELBROT, NAIVE_GEMM, TILED_GEMM ->
          Range.of(roundUp(size, TILE_SIZE), roundUp(size, TILE_SIZE)).local(TILE_SIZE, TILE_SIZE);
    };
  }

  /** Returns the seeded inputs, followed by an output of zeros. */
  public List<Object> createArrays(int size) {
    SplittableRandom random = new SplittableRandom(1);
    return switch (this) {
      case SAXPY -> List.of(createFloats(random, size, 0), new float[size]);
      case STENCIL -> List.of(createFloats(random, size * size, 0), new float[size * size]);
      case MANDELBROT -> List.of((Object) new int[size * size]);
      case N_BODY -> List.of(createFloats(random, 4 * size, 0), new float[3 * size]);
      case BLACK_SCHOLES ->
          List.of(
              createFloats(random, size, 1),
              createFloats(random, size, 1),
              createFloats(random, size, 1),
              new float[size]);
      case NAIVE_GEMM, TILED_GEMM ->
          List.of(
              createFloats(random, size * size, 0),
              createFloats(random, size * size, 0),
              new float[size * size]);
      case HISTOGRAM -> List.of(createFloats(random, size, 0), new int[BIN_COUNT]);
    };
  }

  /** Returns whether two outputs agree in all elements, up to rounding, and are not all zeros. */
  public boolean areOutputsClose(Object expected, Object actual) {
    int length = Array.getLength(expected);
    int mismatchCount = 0;
    boolean hasNonzero = false;
    for (int i = 0; i < length; i++) {
      double value = getElement(expected, i);
      double tolerance = this == HISTOGRAM ? 0 : RELATIVE_TOLERANCE * (1 + Math.abs(value));
      mismatchCount += Math.abs(value - getElement(actual, i)) <= tolerance ? 0 : 1;
      hasNonzero |= value != 0;
    }
    return hasNonzero
        && mismatchCount <= (this == MANDELBROT ? MAX_MANDELBROT_MISMATCH_FRACTION * length : 0);
  }

  private static double getElement(Object array, int index) {
    return array instanceof float[] floats ? floats[index] : (double) ((int[]) array)[index];
  }

  /** Returns {@code length} floats in [{@code min}, {@code min} + 1). */
  private static float[] createFloats(SplittableRandom random, int length, float min) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = min + random.nextFloat();
    }
    return values;
  }

  private static int roundUp(int value, int multiple) {
    return Math.ceilDiv(value, multiple) * multiple;
  }
}
