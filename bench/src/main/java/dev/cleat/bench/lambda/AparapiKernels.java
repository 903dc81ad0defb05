package dev.cleat.bench.lambda;

import static dev.cleat.bench.lambda.Algorithm.BIN_COUNT;
import static dev.cleat.bench.lambda.Algorithm.INTEREST_RATE;
import static dev.cleat.bench.lambda.Algorithm.MAX_ITERATION_COUNT;
import static dev.cleat.bench.lambda.Algorithm.SOFTENING;
import static dev.cleat.bench.lambda.Algorithm.TILE_SIZE;
import static dev.cleat.bench.lambda.Algorithm.VOLATILITY;

import com.aparapi.Kernel;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The algorithms as Aparapi kernels. Each has a guard, so that it can run on a padded range. */
final class AparapiKernels {
  private AparapiKernels() {}

  /** Returns the kernel of {@code algorithm} for its {@link Algorithm#createArrays arrays}. */
  static Kernel createKernel(Algorithm algorithm, int size, List<?> arrays) {
    float[][] floats = arrays.stream().filter(float[].class::isInstance).toArray(float[][]::new);
    return switch (algorithm) {
      case SAXPY -> createSaxpy(size, floats[0], floats[1]);
      case STENCIL -> createStencil(size, floats[0], floats[1]);
      case MANDELBROT -> createMandelbrot(size, (int[]) arrays.getLast());
      case N_BODY -> createNBody(size, floats[0], floats[1]);
      case BLACK_SCHOLES -> createBlackScholes(size, floats[0], floats[1], floats[2], floats[3]);
      case NAIVE_GEMM -> createNaiveGemm(size, floats[0], floats[1], floats[2]);
      case TILED_GEMM -> createTiledGemm(size, floats[0], floats[1], floats[2]);
      case HISTOGRAM -> createHistogram(size, floats[0], (int[]) arrays.getLast());
    };
  }

  private static Kernel createSaxpy(int n, float[] x, float[] y) {
    return new Kernel() {
      @Override
      public void run() {
        int i = getGlobalId(0);
        if (i < n) {
          y[i] = 2.5f * x[i] + y[i];
        }
      }
    };
  }

  private static Kernel createStencil(int n, float[] in, float[] out) {
    return new Kernel() {
      @Override
      public void run() {
        int column = getGlobalId(0);
        int row = getGlobalId(1);
        if (column > 0 && row > 0 && column < n - 1 && row < n - 1) {
          int i = row * n + column;
          out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
        }
      }
    };
  }

  private static Kernel createMandelbrot(int n, int[] counts) {
    float pixelSize = 3f / n;
    return new Kernel() {
      @Override
      public void run() {
        int column = getGlobalId(0);
        int row = getGlobalId(1);
        if (column < n && row < n) {
          counts[row * n + column] =
              countIterations(column * pixelSize - 2, row * pixelSize - 1.5f);
        }
      }

      int countIterations(float re, float im) {
        float x = 0;
        float y = 0;
        int count = 0;
        while (count < MAX_ITERATION_COUNT && x * x + y * y <= 4) {
          float next = x * x - y * y + re;
          y = 2 * x * y + im;
          x = next;
          count++;
        }
        return count;
      }
    };
  }

  private static Kernel createNBody(int n, float[] bodies, float[] accelerations) {
    return new Kernel() {
      @Override
      public void run() {
        int i = getGlobalId(0);
        if (i < n) {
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
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
            float scale = bodies[4 * j + 3] * inverse * inverse * inverse;
            ax += scale * dx;
            ay += scale * dy;
            az += scale * dz;
          }
          accelerations[3 * i] = ax / n;
          accelerations[3 * i + 1] = ay / n;
          accelerations[3 * i + 2] = az / n;
        }
      }
    };
  }

  private static Kernel createBlackScholes(
      int n, float[] spots, float[] strikes, float[] years, float[] prices) {
    return new Kernel() {
      @Override
      public void run() {
        int i = getGlobalId(0);
        if (i < n) {
          float spot = spots[i];
          float strike = strikes[i];
          float time = years[i];
          float deviation = VOLATILITY * sqrt(time);
          float drift = (INTEREST_RATE + 0.5f * VOLATILITY * VOLATILITY) * time;
          float d = (log(spot / strike) + drift) / deviation;
          prices[i] =
              spot * computeNormalCdf(d)
                  - strike * exp(-INTEREST_RATE * time) * computeNormalCdf(d - deviation);
        }
      }

      float computeNormalCdf(float d) {
        float k = 1 / (1 + 0.2316419f * abs(d));
        float series = -1.821256f + k * 1.3302745f;
        series = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * series)));
        float tail = 0.3989423f * exp(-0.5f * d * d) * series;
        return d > 0 ? 1 - tail : tail;
      }
    };
  }

  private static Kernel createNaiveGemm(int n, float[] a, float[] b, float[] c) {
    return new Kernel() {
      @Override
      public void run() {
        int column = getGlobalId(0);
        int row = getGlobalId(1);
        if (column < n && row < n) {
          float sum = 0;
          for (int k = 0; k < n; k++) {
            sum += a[row * n + k] * b[k * n + column];
          }
          c[row * n + column] = sum;
        }
      }
    };
  }

  private static Kernel createTiledGemm(int n, float[] a, float[] b, float[] c) {
    return new Kernel() {
      @Local final float[] aTile = new float[TILE_SIZE * TILE_SIZE];
      @Local final float[] bTile = new float[TILE_SIZE * TILE_SIZE];

      @Override
      public void run() {
        int column = getGlobalId(0);
        int row = getGlobalId(1);
        int x = getLocalId(0);
        int y = getLocalId(1);
        float sum = 0;
        for (int start = 0; start < n; start += TILE_SIZE) {
          float aElement = 0;
          if (row < n && start + x < n) {
            aElement = a[row * n + start + x];
          }
          float bElement = 0;
          if (column < n && start + y < n) {
            bElement = b[(start + y) * n + column];
          }
          aTile[y * TILE_SIZE + x] = aElement;
          bTile[y * TILE_SIZE + x] = bElement;
          localBarrier();
          for (int k = 0; k < TILE_SIZE; k++) {
            sum += aTile[y * TILE_SIZE + k] * bTile[k * TILE_SIZE + x];
          }
          localBarrier();
        }
        if (row < n && column < n) {
          c[row * n + column] = sum;
        }
      }
    };
  }

  private static Kernel createHistogram(int n, float[] values, int[] bins) {
    return new Kernel() {
      @Local final AtomicInteger[] counts = createCounters();

      @Override
      public void run() {
        int bin = getLocalId(0);
        atomicSet(counts[bin], 0);
        localBarrier();
        int stride = getGlobalSize(0);
        for (int i = getGlobalId(0); i < n; i += stride) {
          atomicInc(counts[(int) (values[i] * BIN_COUNT)]);
        }
        localBarrier();
        atomicAdd(bins, bin, atomicGet(counts[bin]));
      }
    };
  }

  /** Aparapi's atomics reach local memory only through {@link AtomicInteger}. */
  private static AtomicInteger[] createCounters() {
    return Stream.generate(AtomicInteger::new).limit(BIN_COUNT).toArray(AtomicInteger[]::new);
  }
}
