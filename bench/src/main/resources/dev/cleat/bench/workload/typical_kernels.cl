// Kernels in the styles of tutorials and research code. They measure the cost of the bounds checks,
// so they must not be rewritten to suit the range analysis.

#define TILE 16
#define BIN_COUNT 256

__kernel void saxpy(const float a, __global const float* x, __global float* y, const int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

__kernel void stencil(__global const float* in, __global float* out, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  int center = y * width + x;
  out[center] = 0.2f * (in[center] + in[center - 1] + in[center + 1] + in[center - width] +
                        in[center + width]);
}

__kernel void naive_gemm(int m, int n, int k, __global const float* a, __global const float* b,
                         __global float* c) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  if (row < m && column < n) {
    float sum = 0.0f;
    for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
  }
}

__kernel void tiled_gemm(int m, int n, int k, __global const float* a, __global const float* b,
                         __global float* c) {
  __local float a_tile[TILE][TILE];
  __local float b_tile[TILE][TILE];
  int tx = get_local_id(0);
  int ty = get_local_id(1);
  int column = get_group_id(0) * TILE + tx;
  int row = get_group_id(1) * TILE + ty;
  float sum = 0.0f;
  for (int t = 0; t < (k + TILE - 1) / TILE; t++) {
    a_tile[ty][tx] = (row < m && t * TILE + tx < k) ? a[row * k + t * TILE + tx] : 0.0f;
    b_tile[ty][tx] = (column < n && t * TILE + ty < k) ? b[(t * TILE + ty) * n + column] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < TILE; i++) sum += a_tile[ty][i] * b_tile[i][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

float4 compute_acceleration(float4 body, float4 other) {
  float3 r = other.xyz - body.xyz;
  float inverse = rsqrt(r.x * r.x + r.y * r.y + r.z * r.z + 0.01f);
  return (float4)(r * (other.w * inverse * inverse * inverse), 0.0f);
}

__kernel void n_body(__global const float4* bodies, __global float4* accelerations,
                     __local float4* block) {
  uint id = get_global_id(0);
  uint lane = get_local_id(0);
  uint group_size = get_local_size(0);
  float4 body = bodies[id];
  float4 sum = (float4)(0.0f);
  for (uint tile = 0; tile < get_global_size(0) / group_size; tile++) {
    block[lane] = bodies[tile * group_size + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < group_size; j++) sum += compute_acceleration(body, block[j]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[id] = sum;
}

__kernel void reduce(__global const float* in, __global float* out, __local float* partial,
                     unsigned int n) {
  unsigned int lane = get_local_id(0);
  unsigned int i = get_global_id(0);
  float sum = 0.0f;
  while (i < n) {
    sum += in[i];
    i += get_global_size(0);
  }
  partial[lane] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (unsigned int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
    if (lane < stride) partial[lane] += partial[lane + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0) out[get_group_id(0)] = partial[0];
}

__kernel void histogram(__global const float* values, int n, __global int* bins) {
  __local int counts[BIN_COUNT];
  for (int b = get_local_id(0); b < BIN_COUNT; b += get_local_size(0)) counts[b] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    atomic_inc(&counts[(int)(values[i] * BIN_COUNT)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int b = get_local_id(0); b < BIN_COUNT; b += get_local_size(0)) {
    atomic_add(&bins[b], counts[b]);
  }
}

__kernel void sparse_product(int row_count, __global const int* row_starts,
                             __global const int* columns, __global const float* values,
                             __global const float* x, __global float* y) {
  int row = get_global_id(0);
  if (row < row_count) {
    float sum = 0.0f;
    int end = row_starts[row + 1];
    for (int j = row_starts[row]; j < end; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
  }
}

typedef struct {
  int firstEdge;
  int edgeCount;
} Node;

__kernel void expand_frontier(__global const Node* nodes, __global const int* edges,
                              __global const int* levels, __global int* next_levels, int level,
                              int node_count) {
  int id = get_global_id(0);
  if (id < node_count && levels[id] == level) {
    for (int e = nodes[id].firstEdge; e < nodes[id].firstEdge + nodes[id].edgeCount; e++) {
      int neighbor = edges[e];
      if (levels[neighbor] == 0) next_levels[neighbor] = level + 1;
    }
  }
}

__kernel void convolve(__global const uchar4* in, __global uchar4* out, __constant float* weights,
                       int radius, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float4 sum = (float4)(0.0f);
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    int row = clamp(y + dy, 0, height - 1);
    for (int dx = -radius; dx <= radius; dx++) {
      int column = min(max(x + dx, 0), width - 1);
      sum += convert_float4(in[row * width + column]) * weights[tap++];
    }
  }
  out[y * width + x] = convert_uchar4_sat(sum / (float)tap);
}

__kernel void transpose(__global const float* in, __global float* out, int width, int height) {
  __local float tile[TILE * (TILE + 1)];
  unsigned int x = get_global_id(0);
  unsigned int y = get_global_id(1);
  if (x < width && y < height) {
    tile[get_local_id(1) * (TILE + 1) + get_local_id(0)] = in[y * width + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  x = get_group_id(1) * TILE + get_local_id(0);
  y = get_group_id(0) * TILE + get_local_id(1);
  if (x < height && y < width) {
    out[y * height + x] = tile[get_local_id(0) * (TILE + 1) + get_local_id(1)];
  }
}

__kernel void gather(__global const float* table, __global const int* indices,
                     __global float* out) {
  size_t i = get_global_id(0);
  out[i] = table[indices[i]];
}

float compute_distance(__global const float* a, __global const float* b, int dimension_count) {
  float sum = 0.0f;
  for (int d = 0; d < dimension_count; d++) {
    float difference = *a++ - *b++;
    sum += difference * difference;
  }
  return sum;
}

__kernel void assign_clusters(__global const float* points, __global const float* centers,
                              __global int* assignments, int point_count, int cluster_count,
                              int dimension_count) {
  unsigned int id = get_global_id(0);
  if (id >= point_count) return;
  __global const float* point = points + id * dimension_count;
  float min_distance = FLT_MAX;
  int nearest = 0;
  for (int c = 0; c < cluster_count; c++) {
    float squared = compute_distance(point, &centers[c * dimension_count], dimension_count);
    if (squared < min_distance) {
      min_distance = squared;
      nearest = c;
    }
  }
  assignments[id] = nearest;
}

__kernel void binary_search(__global const int* sorted, int n, __global const int* keys,
                            __global int* positions) {
  int id = get_global_id(0);
  int key = keys[id];
  int low = 0;
  int high = n;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  positions[id] = low;
}
