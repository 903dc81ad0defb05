package dev.cleat.bench.lambda;

import static dev.cleat.bench.lambda.Algorithm.BIN_COUNT;
import static dev.cleat.bench.lambda.Algorithm.SOFTENING;
import static dev.cleat.bench.lambda.Algorithm.TILE_SIZE;

import dev.cleat.Atomics;
import dev.cleat.DeviceMath;
import dev.cleat.KernelBody;
import dev.cleat.LocalMemory;
import dev.cleat.WorkItem;
import java.util.List;

/** The algorithms as Java lambdas that capture Java arrays. */
public final class ArrayLambdas {
  private ArrayLambdas() {}

  /** Returns the lambda of {@code algorithm} for its {@link Algorithm#createArrays arrays}. */
  public static KernelBody createBody(Algorithm algorithm, int size, List<?> arrays) {
    return switch (algorithm) {
      case SAXPY -> createSaxpy(2.5f, (float[]) arrays.get(0), (float[]) arrays.get(1));
      case STENCIL -> createStencil(size, (float[]) arrays.get(0), (float[]) arrays.get(1));
      case MANDELBROT -> createMandelbrot(size, (int[]) arrays.get(0));
      case N_BODY -> createNBody(size, (float[]) arrays.get(0), (float[]) arrays.get(1));
      case BLACK_SCHOLES ->
          createBlackScholes(
              (float[]) arrays.get(0),
              (float[]) arrays.get(1),
              (float[]) arrays.get(2),
              (float[]) arrays.get(3));
      case NAIVE_GEMM ->
          createNaiveGemm(
              size, (float[]) arrays.get(0), (float[]) arrays.get(1), (float[]) arrays.get(2));
      case TILED_GEMM ->
          createTiledGemm(
              size, (float[]) arrays.get(0), (float[]) arrays.get(1), (float[]) arrays.get(2));
      case HISTOGRAM -> createHistogram(size, (float[]) arrays.get(0), (int[]) arrays.get(1));
    };
  }

  private static KernelBody.Int1D createSaxpy(float a, float[] x, float[] y) {
    return i -> y[i] = a * x[i] + y[i];
  }

  private static KernelBody.Int2D createStencil(int n, float[] in, float[] out) {
    return (column, row) -> {
      if (column > 0 && row > 0 && column < n - 1 && row < n - 1) {
        int i = row * n + column;
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
      }
    };
  }

  private static KernelBody.Int2D createMandelbrot(int n, int[] counts) {
    float step = 3f / n;
    return (column, row) ->
        counts[row * n + column] = Formulas.countIterations(column * step - 2, row * step - 1.5f);
  }

  private static KernelBody.Int1D createNBody(int n, float[] bodies, float[] accelerations) {
    return i -> {
      float x = bodies[4 * i];
      float y = bodies[4 * i + 1];
      float z = bodies[4 * i + 2];
      float ax = 0;
      float ay = 0;
      float az = 0;
      for (int j = 0; j < n; j++) {
        float dx = bodies[4 * j] - x;
        float dy = bodies[4 * j + 1] - y;
        float dz = bodies[4 * j + 2] - z;
        float inverse = DeviceMath.rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
        float scale = bodies[4 * j + 3] * inverse * inverse * inverse;
        ax += scale * dx;
        ay += scale * dy;
        az += scale * dz;
      }
      accelerations[3 * i] = ax / n;
      accelerations[3 * i + 1] = ay / n;
      accelerations[3 * i + 2] = az / n;
    };
  }

  private static KernelBody.Int1D createBlackScholes(
      float[] spots, float[] strikes, float[] years, float[] prices) {
    return i -> prices[i] = Formulas.priceCall(spots[i], strikes[i], years[i]);
  }

  private static KernelBody.Int2D createNaiveGemm(int n, float[] a, float[] b, float[] c) {
    return (column, row) -> {
      float sum = 0;
      for (int k = 0; k < n; k++) {
        sum += a[row * n + k] * b[k * n + column];
      }
      c[row * n + column] = sum;
    };
  }

  private static KernelBody.Int2D createTiledGemm(int n, float[] a, float[] b, float[] c) {
    return (column, row) -> {
      float[] aTile = LocalMemory.allocateFloats(TILE_SIZE * TILE_SIZE);
      float[] bTile = LocalMemory.allocateFloats(TILE_SIZE * TILE_SIZE);
      int x = WorkItem.getLocalId(0);
      int y = WorkItem.getLocalId(1);
      float sum = 0;
      for (int start = 0; start < n; start += TILE_SIZE) {
        aTile[y * TILE_SIZE + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        bTile[y * TILE_SIZE + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        WorkItem.barrier();
        for (int k = 0; k < TILE_SIZE; k++) {
          sum += aTile[y * TILE_SIZE + k] * bTile[k * TILE_SIZE + x];
        }
        WorkItem.barrier();
      }
      if (row < n && column < n) {
        c[row * n + column] = sum;
      }
    };
  }

  private static KernelBody.Int1D createHistogram(int n, float[] values, int[] bins) {
    return first -> {
      int[] counts = LocalMemory.allocateInts(BIN_COUNT);
      int bin = WorkItem.getLocalId(0);
      counts[bin] = 0;
      WorkItem.barrier();
      int stride = (int) WorkItem.getGlobalSize(0);
      for (int i = first; i < n; i += stride) {
        Atomics.getAndAdd(counts, (int) (values[i] * BIN_COUNT), 1);
      }
      WorkItem.barrier();
      Atomics.getAndAdd(bins, bin, counts[bin]);
    };
  }
}
