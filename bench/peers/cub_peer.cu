// Times NVIDIA's CUB on the workloads of ArrayPrimitives.java.
//
//   nvcc -O3 -std=c++17 -arch=native cub_peer.cu -o cub_peer && ./cub_peer LENGTH...
//
// Each output line has a length, a workload name and the median seconds, separated by tabs.
// The inputs have the same distributions as Cleat's, and the timing method is the same: a host
// clock, with a wait for the device after each call. CUB runs in its best form. Its outputs and
// temporary storage are allocated beforehand, and a scalar result is copied to page-locked memory.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>
#include <functional>

namespace {

constexpr int WARM_UP_ROUND_COUNT = 2;
constexpr int ROUND_COUNT = 11;
constexpr int ELEMENTS_PER_BATCH = 1'000'000;
constexpr int MAX_BATCH_SIZE = 200;
constexpr int BIN_COUNT = 256;
constexpr int BLOCK_SIZE = 256;

void check_status(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "cub_peer: a CUDA call failed: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

// Owns an array in device memory.
template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t length) { check_status(cudaMalloc(&data_, length * sizeof(T))); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* get() const { return data_; }

  T read_element(size_t index) const {
    T element;
    check_status(cudaMemcpy(&element, data_ + index, sizeof(T), cudaMemcpyDeviceToHost));
    return element;
  }

 private:
  T* data_ = nullptr;
};

// A counter-based generator: the 64-bit finalizer of MurmurHash3, applied to (stream, index).
__device__ uint64_t generate_bits(uint32_t stream, uint32_t index) {
  uint64_t bits = uint64_t{stream} << 32 | index;
  bits = (bits ^ bits >> 33) * 0xff51afd7ed558ccdULL;
  bits = (bits ^ bits >> 33) * 0xc4ceb9fe1a85ec53ULL;
  return bits ^ bits >> 33;
}

// Returns a multiple of 2^-24 in [0, 1).
__device__ float generate_uniform(uint32_t stream, uint32_t index) {
  return (generate_bits(stream, index) >> 40) * 0x1p-24f;
}

__global__ void generate_inputs(int length, float* x, float* y, float* normal_floats, int* ints,
                                int* small_ints, int64_t* longs) {
  uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < length) {
    x[index] = generate_uniform(1, index);
    y[index] = generate_uniform(2, index);
    ints[index] = static_cast<int>(generate_bits(3, index));
    small_ints[index] = ints[index] & 3;
    longs[index] = static_cast<int64_t>(generate_bits(4, index));
    // The inverse of the normal distribution function, at an odd multiple of 2^-33.
    normal_floats[index] = normcdfinv(((generate_bits(5, index) >> 32) + 0.5) * 0x1p-32);
  }
}

template <typename T>
__global__ void count_descents(int length, const T* keys, int* descent_count) {
  uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index + 1 < length && keys[index] > keys[index + 1]) {
    atomicAdd(descent_count, 1);
  }
}

int get_block_count(int length) { return (length - 1) / BLOCK_SIZE + 1; }

// Returns whether the keys ascend and are not all equal.
template <typename T>
bool is_sorted(int length, const DeviceArray<T>& keys) {
  DeviceArray<int> descent_count(1);
  check_status(cudaMemset(descent_count.get(), 0, sizeof(int)));
  count_descents<<<get_block_count(length), BLOCK_SIZE>>>(length, keys.get(), descent_count.get());
  return descent_count.read_element(0) == 0 &&
         keys.read_element(0) < keys.read_element(length - 1);
}

// Returns whether `total` is a plausible sum of `length` random terms with this mean. The standard
// deviation of a term is at most 1.2 means here, so the tolerance is over 8 standard errors.
bool is_near_expectation(double total, int length, double mean) {
  return std::abs(total / (length * mean) - 1) < 10 / std::sqrt(length) + 1e-3;
}

// A CUB call. With null storage, it only sets storage_bytes to the size that it requires.
using CubCall = std::function<cudaError_t(void* storage, size_t& storage_bytes)>;

// Times the workloads at one length.
class Benchmark {
 public:
  explicit Benchmark(int length) : length_(length) {
    check_status(cudaMallocHost(&host_scalar_, sizeof(int)));
  }
  ~Benchmark() { cudaFreeHost(host_scalar_); }

  // Prints the median time of `call` if `is_correct` then accepts its result. A non-null
  // `device_scalar` is a 4-byte result that is copied to the host as part of each call.
  void measure(const char* name, const CubCall& call, const std::function<bool()>& is_correct,
               const void* device_scalar = nullptr) const {
    size_t storage_bytes = 0;
    check_status(call(nullptr, storage_bytes));
    DeviceArray<char> storage(storage_bytes + 1);
    int batch_size = std::clamp(ELEMENTS_PER_BATCH / length_, 1, MAX_BATCH_SIZE);
    std::array<double, ROUND_COUNT> seconds;
    for (int round = -WARM_UP_ROUND_COUNT; round < ROUND_COUNT; round++) {
      auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < batch_size; i++) {
        check_status(call(storage.get(), storage_bytes));
        if (device_scalar != nullptr) {
          check_status(
              cudaMemcpyAsync(host_scalar_, device_scalar, sizeof(int), cudaMemcpyDeviceToHost));
        }
        check_status(cudaStreamSynchronize(nullptr));
      }
      std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      seconds[std::max(round, 0)] = elapsed.count() / batch_size;
    }
    std::sort(seconds.begin(), seconds.end());
    if (is_correct()) {
      std::printf("%d\t%s\t%.9f\n", length_, name, seconds[ROUND_COUNT / 2]);
    } else {
      std::fprintf(stderr, "cub_peer: wrong result of '%s' at length %d\n", name, length_);
    }
  }

 private:
  int length_;
  void* host_scalar_ = nullptr;
};

struct SquareDifferenceAt {
  const float* x;
  const float* y;
  __device__ float operator()(int index) const {
    return (x[index] - y[index]) * (x[index] - y[index]);
  }
};

struct WidenToLong {
  __host__ __device__ int64_t operator()(int value) const { return value; }
};

struct IsAboveHalf {
  __device__ bool operator()(float value) const { return value > 0.5f; }
};

void measure_workloads(int n) {
  DeviceArray<float> x(n), y(n), normal_floats(n), float_output(n), sum(1);
  DeviceArray<int> ints(n), small_ints(n), int_output(n), kept_count(1), bins(BIN_COUNT);
  DeviceArray<int64_t> longs(n), long_output(n);
  generate_inputs<<<get_block_count(n), BLOCK_SIZE>>>(n, x.get(), y.get(), normal_floats.get(),
                                                      ints.get(), small_ints.get(), longs.get());
  check_status(cudaGetLastError());
  Benchmark benchmark(n);

  benchmark.measure(
      "copy",
      [&](void*, size_t&) {
        return cudaMemcpyAsync(float_output.get(), x.get(), n * sizeof(float),
                               cudaMemcpyDeviceToDevice);
      },
      [&] { return float_output.read_element(n - 1) == x.read_element(n - 1); });
  benchmark.measure(
      "sum of floats",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceReduce::Sum(storage, bytes, x.get(), sum.get(), n);
      },
      [&] { return is_near_expectation(sum.read_element(0), n, 0.5); }, sum.get());
  benchmark.measure(
      "sum of squared differences",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceReduce::TransformReduce(
            storage, bytes, thrust::make_counting_iterator(0), sum.get(), n,
            cuda::std::plus<float>(), SquareDifferenceAt{x.get(), y.get()}, 0.0f);
      },
      [&] { return is_near_expectation(sum.read_element(0), n, 1.0 / 6); }, sum.get());
  benchmark.measure(
      "scan of ints",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(storage, bytes, small_ints.get(), int_output.get(), n);
      },
      [&] { return is_near_expectation(int_output.read_element(n - 1), n, 1.5); });
  benchmark.measure(
      "scan of ints to longs",
      [&](void* storage, size_t& bytes) {
        auto widened = thrust::make_transform_iterator(small_ints.get(), WidenToLong());
        return cub::DeviceScan::InclusiveSum(storage, bytes, widened, long_output.get(), n);
      },
      [&] { return long_output.read_element(n - 1) == int_output.read_element(n - 1); });
  benchmark.measure(
      "scan of floats",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(storage, bytes, x.get(), float_output.get(), n);
      },
      [&] { return is_near_expectation(float_output.read_element(n - 1), n, 0.5); });
  benchmark.measure(
      "filter half",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceSelect::If(storage, bytes, x.get(), float_output.get(), kept_count.get(),
                                     n, IsAboveHalf());
      },
      [&] { return is_near_expectation(kept_count.read_element(0), n, 0.5); }, kept_count.get());
  benchmark.measure(
      "histogram of 256 bins",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceHistogram::HistogramEven(storage, bytes, x.get(), bins.get(),
                                                   BIN_COUNT + 1, 0.0f, 1.0f, n);
      },
      [&] {
        int total = 0;
        for (int bin = 0; bin < BIN_COUNT; bin++) {
          total += bins.read_element(bin);
        }
        return total == n;
      });
  benchmark.measure(
      "sort of ints",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, ints.get(), int_output.get(), n);
      },
      [&] { return is_sorted(n, int_output); });
  benchmark.measure(
      "sort of normal floats",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, normal_floats.get(),
                                              float_output.get(), n);
      },
      [&] { return is_sorted(n, float_output); });
  benchmark.measure(
      "sort of longs",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, longs.get(), long_output.get(), n);
      },
      [&] { return is_sorted(n, long_output); });
  check_status(cudaMemset(int_output.get(), 0, n * sizeof(int)));
  benchmark.measure(
      "sort of floats by int keys",
      [&](void* storage, size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, ints.get(), int_output.get(),
                                               x.get(), float_output.get(), n);
      },
      [&] { return is_sorted(n, int_output); });
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; i++) {
    int length = std::atoi(argv[i]);
    if (length < 2) {
      std::fprintf(stderr, "cub_peer: LENGTH must be at least 2, but was %s\n", argv[i]);
      return 2;
    }
    measure_workloads(length);
  }
}
