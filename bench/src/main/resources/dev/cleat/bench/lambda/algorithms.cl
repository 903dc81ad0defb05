// The baseline for lambdas: the same algorithms, as an OpenCL programmer writes them. They use
// rsqrt, 32-bit indices, and the compiler's default contraction into fused multiply-adds.

#define TILE_SIZE 16
#define BIN_COUNT 256
#define MAX_ITERATION_COUNT 250
#define SOFTENING 0.01f
#define INTEREST_RATE 0.02f
#define VOLATILITY 0.3f

kernel void saxpy(int n, global const float* x, global float* y) {
  int i = get_global_id(0);
  if (i < n) y[i] = 2.5f * x[i] + y[i];
}

kernel void stencil(int n, global const float* in, global float* out) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (column > 0 && row > 0 && column < n - 1 && row < n - 1) {
    int i = row * n + column;
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  }
}

kernel void mandelbrot(int n, global int* counts) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (column >= n || row >= n) return;
  float step = 3.0f / n;
  float real = column * step - 2.0f;
  float imaginary = row * step - 1.5f;
  float x = 0.0f;
  float y = 0.0f;
  int count = 0;
  while (count < MAX_ITERATION_COUNT && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + real;
    y = 2.0f * x * y + imaginary;
    x = next;
    count++;
  }
  counts[row * n + column] = count;
}

// A body has three coordinates and a mass.
kernel void n_body(int n, global const float* bodies, global float* accelerations) {
  int i = get_global_id(0);
  if (i >= n) return;
  float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int j = 0; j < n; j++) {
    float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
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

// Abramowitz and Stegun, formula 26.2.17.
float compute_normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float series = -1.821256f + k * 1.3302745f;
  series = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * series)));
  float tail = 0.3989423f * exp(-0.5f * d * d) * series;
  return d > 0.0f ? 1.0f - tail : tail;
}

kernel void black_scholes(int n, global const float* spots, global const float* strikes,
                          global const float* years, global float* prices) {
  int i = get_global_id(0);
  if (i >= n) return;
  float spot = spots[i], strike = strikes[i], time = years[i];
  float deviation = VOLATILITY * sqrt(time);
  float drift = (INTEREST_RATE + 0.5f * VOLATILITY * VOLATILITY) * time;
  float d = (log(spot / strike) + drift) / deviation;
  prices[i] = spot * compute_normal_cdf(d) -
              strike * exp(-INTEREST_RATE * time) * compute_normal_cdf(d - deviation);
}

kernel void naive_gemm(int n, global const float* a, global const float* b, global float* c) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (column >= n || row >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

kernel void tiled_gemm(int n, global const float* a, global const float* b, global float* c) {
  local float a_tile[TILE_SIZE * TILE_SIZE];
  local float b_tile[TILE_SIZE * TILE_SIZE];
  int column = get_global_id(0);
  int row = get_global_id(1);
  int x = get_local_id(0);
  int y = get_local_id(1);
  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE_SIZE) {
    a_tile[y * TILE_SIZE + x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
    b_tile[y * TILE_SIZE + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE_SIZE; k++) {
      sum += a_tile[y * TILE_SIZE + k] * b_tile[k * TILE_SIZE + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

// A work-group has one work-item for each bin.
kernel void histogram(int n, global const float* values, global int* bins) {
  local int counts[BIN_COUNT];
  int bin = get_local_id(0);
  counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  int stride = get_global_size(0);
  for (int i = get_global_id(0); i < n; i += stride) {
    atomic_inc(&counts[(int)(values[i] * BIN_COUNT)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[bin], counts[bin]);
}
