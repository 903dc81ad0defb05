"""Times cuBLAS, through PyTorch, on products of random 0/1 matrices.

    python3 cublas_peer.py ROWS,DEPTH,COLUMNS,DENSITY...

For each product it prints the faster of int8 and fp8 and its median seconds, separated by a tab.
cuBLAS runs in its best form: the operands are already on the device as bytes, with the layout and
padding that it requires, and the resulting counts are not converted back to bits.
"""

import sys

import torch

from timing import measure_median_seconds

DIMENSION_ALIGNMENT = 32
MIN_ROUND_COUNT = 9
MIN_FP8_COMPUTE_CAPABILITY = (8, 9)


def align_dimension(size):
    return (size + DIMENSION_ALIGNMENT - 1) // DIMENSION_ALIGNMENT * DIMENSION_ALIGNMENT


def measure_product(dimensions, density):
    """Returns the median seconds by element type."""
    row_count, depth, column_count = map(align_dimension, dimensions)
    left = torch.rand(row_count, depth, device="cuda") < density
    right_transposed = torch.rand(column_count, depth, device="cuda") < density

    left_int8 = left.to(torch.int8)
    right_int8 = right_transposed.to(torch.int8).t()
    calls = {"int8": lambda: torch._int_mm(left_int8, right_int8)}

    if torch.cuda.get_device_capability() >= MIN_FP8_COMPUTE_CAPABILITY:
        left_fp8 = left.half().to(torch.float8_e4m3fn)
        right_fp8 = right_transposed.half().to(torch.float8_e4m3fn).t()
        scale = torch.ones((), device="cuda")
        calls["fp8"] = lambda: torch._scaled_mm(
            left_fp8, right_fp8, scale, scale, out_dtype=torch.bfloat16, use_fast_accum=True
        )

    return {
        element_type: measure_median_seconds(call, torch.cuda.synchronize, MIN_ROUND_COUNT)
        for element_type, call in calls.items()
    }


def main():
    for argument in sys.argv[1:]:
        *dimensions, density = argument.split(",")
        seconds_by_type = measure_product(map(int, dimensions), float(density))
        fastest_type = min(seconds_by_type, key=seconds_by_type.get)
        print(fastest_type, seconds_by_type[fastest_type], sep="\t")


if __name__ == "__main__":
    main()
