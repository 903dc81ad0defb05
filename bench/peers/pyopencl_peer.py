"""Times PyOpenCL's array primitives on the first CPU device.

    python3 pyopencl_peer.py LENGTH...

Each output line has a length, a workload name and the median seconds, separated by tabs. The
inputs are on the device and have the same distributions as Cleat's. Results are allocated from
PyOpenCL's memory pool.
"""

import sys

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, tools

from timing import measure_median_seconds

MIN_ROUND_COUNT = 7


def create_cpu_queue():
    devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
    cpu = next(device for device in devices if device.type & cl.device_type.CPU)
    return cl.CommandQueue(cl.Context([cpu]))


def create_calls(queue, pool, radix_sort, length):
    """Returns the calls by the workload names of ArrayPrimitives.java."""
    random = np.random.default_rng(1)
    x = array.to_device(queue, random.random(length, np.float32), pool)
    y = array.to_device(queue, random.random(length, np.float32), pool)
    ints = array.to_device(queue, random.integers(0, 2**32, length, np.uint32), pool)
    small_ints = array.to_device(queue, random.integers(0, 4, length, np.int32), pool)
    return {
        "copy": x.copy,
        "sum of floats": lambda: array.sum(x).get(),
        "sum of squared differences": lambda: array.dot(difference := x - y, difference).get(),
        "scan of ints": lambda: array.cumsum(small_ints),
        "scan of ints to longs": lambda: array.cumsum(small_ints, np.int64),
        "scan of floats": lambda: array.cumsum(x),
        "filter half": lambda: algorithm.copy_if(x, "ary[i] > 0.5f")[1].get(),
        "sort of ints": lambda: radix_sort(ints, key_bits=32),
    }


def main():
    queue = create_cpu_queue()
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    radix_sort = algorithm.RadixSort(queue.context, "uint *a", "a[i]", ["a"], key_dtype=np.uint32)
    for length in map(int, sys.argv[1:]):
        for name, call in create_calls(queue, pool, radix_sort, length).items():
            seconds = measure_median_seconds(call, queue.finish, MIN_ROUND_COUNT)
            print(length, name, seconds, sep="\t")


if __name__ == "__main__":
    main()
