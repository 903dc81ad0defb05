package dev.cleat.bench.lambda;

import static dev.cleat.bench.lambda.Algorithm.BIN_COUNT;
import static dev.cleat.bench.lambda.Algorithm.SOFTENING;
import static dev.cleat.bench.lambda.Algorithm.TILE_SIZE;

import dev.cleat.Atomics;
import dev.cleat.Buffer;
import dev.cleat.DeviceMath;
import dev.cleat.KernelBody;
import dev.cleat.LocalMemory;
import dev.cleat.WorkItem;
import java.util.List;

/** The algorithms as Java lambdas that capture buffers. */
@SuppressWarnings({"IntLongMath", "NarrowCalculation"}) // All implementations use int indices.
public final class BufferLambdas {
  private BufferLambdas() {}

  /**
   * Returns the lambda of {@code algorithm} for copies of its {@link Algorithm#createArrays
   * arrays}.
   */
  @SuppressWarnings("unchecked") // The algorithm determines the element types.
  public static KernelBody createBody(Algorithm algorithm, int size, List<?> buffers) {
    return switch (algorithm) {
      case SAXPY ->
          createSaxpy(2.5f, (Buffer<float[]>) buffers.get(0), (Buffer<float[]>) buffers.get(1));
      case STENCIL ->
          createStencil(size, (Buffer<float[]>) buffers.get(0), (Buffer<float[]>) buffers.get(1));
      case MANDELBROT -> createMandelbrot(size, (Buffer<int[]>) buffers.get(0));
      case N_BODY ->
          createNBody(size, (Buffer<float[]>) buffers.get(0), (Buffer<float[]>) buffers.get(1));
      case BLACK_SCHOLES ->
          createBlackScholes(
              (Buffer<float[]>) buffers.get(0),
              (Buffer<float[]>) buffers.get(1),
              (Buffer<float[]>) buffers.get(2),
              (Buffer<float[]>) buffers.get(3));
      case NAIVE_GEMM ->
          createNaiveGemm(
              size,
              (Buffer<float[]>) buffers.get(0),
              (Buffer<float[]>) buffers.get(1),
              (Buffer<float[]>) buffers.get(2));
      case TILED_GEMM ->
          createTiledGemm(
              size,
              (Buffer<float[]>) buffers.get(0),
              (Buffer<float[]>) buffers.get(1),
              (Buffer<float[]>) buffers.get(2));
      case HISTOGRAM ->
          createHistogram(size, (Buffer<float[]>) buffers.get(0), (Buffer<int[]>) buffers.get(1));
    };
  }

  private static KernelBody.Int1D createSaxpy(float a, Buffer<float[]> x, Buffer<float[]> y) {
    return i -> y.setFloat(i, a * x.getFloat(i) + y.getFloat(i));
  }

  private static KernelBody.Int2D createStencil(int n, Buffer<float[]> in, Buffer<float[]> out) {
    return (column, row) -> {
      if (column > 0 && row > 0 && column < n - 1 && row < n - 1) {
        int i = row * n + column;
        out.setFloat(
            i,
            0.2f
                * (in.getFloat(i)
                    + in.getFloat(i - 1)
                    + in.getFloat(i + 1)
                    + in.getFloat(i - n)
                    + in.getFloat(i + n)));
      }
    };
  }

  private static KernelBody.Int2D createMandelbrot(int n, Buffer<int[]> counts) {
    float step = 3f / n;
    return (column, row) ->
        counts.setInt(
            row * n + column, Formulas.countIterations(column * step - 2, row * step - 1.5f));
  }

  private static KernelBody.Int1D createNBody(
      int n, Buffer<float[]> bodies, Buffer<float[]> accelerations) {
    return i -> {
      float x = bodies.getFloat(4 * i);
      float y = bodies.getFloat(4 * i + 1);
      float z = bodies.getFloat(4 * i + 2);
      float ax = 0;
      float ay = 0;
      float az = 0;
      for (int j = 0; j < n; j++) {
        float dx = bodies.getFloat(4 * j) - x;
        float dy = bodies.getFloat(4 * j + 1) - y;
        float dz = bodies.getFloat(4 * j + 2) - z;
        float inverse = DeviceMath.rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
        float scale = bodies.getFloat(4 * j + 3) * inverse * inverse * inverse;
        ax += scale * dx;
        ay += scale * dy;
        az += scale * dz;
      }
      accelerations.setFloat(3 * i, ax / n);
      accelerations.setFloat(3 * i + 1, ay / n);
      accelerations.setFloat(3 * i + 2, az / n);
    };
  }

  private static KernelBody.Int1D createBlackScholes(
      Buffer<float[]> spots,
      Buffer<float[]> strikes,
      Buffer<float[]> years,
      Buffer<float[]> prices) {
    return i ->
        prices.setFloat(
            i, Formulas.priceCall(spots.getFloat(i), strikes.getFloat(i), years.getFloat(i)));
  }

  private static KernelBody.Int2D createNaiveGemm(
      int n, Buffer<float[]> a, Buffer<float[]> b, Buffer<float[]> c) {
    return (column, row) -> {
      float sum = 0;
      for (int k = 0; k < n; k++) {
        sum += a.getFloat(row * n + k) * b.getFloat(k * n + column);
      }
      c.setFloat(row * n + column, sum);
    };
  }

  private static KernelBody.Int2D createTiledGemm(
      int n, Buffer<float[]> a, Buffer<float[]> b, Buffer<float[]> c) {
    return (column, row) -> {
      float[] aTile = LocalMemory.allocateFloats(TILE_SIZE * TILE_SIZE);
      float[] bTile = LocalMemory.allocateFloats(TILE_SIZE * TILE_SIZE);
      int x = WorkItem.getLocalId(0);
      int y = WorkItem.getLocalId(1);
      float sum = 0;
      for (int start = 0; start < n; start += TILE_SIZE) {
        aTile[y * TILE_SIZE + x] = row < n && start + x < n ? a.getFloat(row * n + start + x) : 0;
        bTile[y * TILE_SIZE + x] =
            column < n && start + y < n ? b.getFloat((start + y) * n + column) : 0;
        WorkItem.barrier();
        for (int k = 0; k < TILE_SIZE; k++) {
          sum += aTile[y * TILE_SIZE + k] * bTile[k * TILE_SIZE + x];
        }
        WorkItem.barrier();
      }
      if (row < n && column < n) {
        c.setFloat(row * n + column, sum);
      }
    };
  }

  private static KernelBody.Int1D createHistogram(
      int n, Buffer<float[]> values, Buffer<int[]> bins) {
    return first -> {
      int[] counts = LocalMemory.allocateInts(BIN_COUNT);
      int bin = WorkItem.getLocalId(0);
      counts[bin] = 0;
      WorkItem.barrier();
      int stride = (int) WorkItem.getGlobalSize(0);
      for (int i = first; i < n; i += stride) {
        Atomics.getAndAdd(counts, (int) (values.getFloat(i) * BIN_COUNT), 1);
      }
      WorkItem.barrier();
      Atomics.getAndAdd(bins, bin, counts[bin]);
    };
  }
}
