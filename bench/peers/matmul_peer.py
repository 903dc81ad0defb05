"""Times products of standard normal matrices in cuBLAS, through PyTorch, or in NumPy.

    python3 matmul_peer.py cublas|numpy TYPE,BATCH,ROWS,DEPTH,COLUMNS,IS_LEFT_TRANSPOSED...

For each product it prints the median seconds and the error, separated by a tab. The error is the
root mean square difference from a double product, over the square root of the depth.
"""

import sys

from timing import measure_median_seconds

MIN_ROUND_COUNT = 5
ERROR_SAMPLE_SIDE = 64
TYPE_NAMES = {"half": "float16", "float": "float32", "double": "float64"}


class Cublas:
    """cuBLAS at full precision: floats do not use tf32."""

    def __init__(self):
        import torch

        torch.set_float32_matmul_precision("highest")
        self.torch = torch
        self.synchronize = torch.cuda.synchronize

    def create_normal(self, shape, type_name):
        return self.torch.randn(shape, device="cuda", dtype=getattr(self.torch, type_name))

    def convert_to_double(self, values):
        return values.double()


class Numpy:
    """NumPy with the BLAS that it was built with, on all cores."""

    def __init__(self):
        import numpy

        self.random = numpy.random.default_rng(0)
        self.synchronize = lambda: None

    def create_normal(self, shape, type_name):
        return self.random.standard_normal(shape, dtype=type_name)

    def convert_to_double(self, values):
        return values.astype("float64")


def compute_error(library, left, right):
    rows = slice(ERROR_SAMPLE_SIDE)
    left_rows = library.convert_to_double(left[..., rows, :])
    exact = left_rows @ library.convert_to_double(right[..., rows])
    difference = (left @ right)[..., rows, rows] - exact
    return (float((difference**2).mean()) / left.shape[-1]) ** 0.5


def measure_product(library, argument):
    element_type, *sizes, is_left_transposed = argument.split(",")
    batch_size, row_count, depth, column_count = map(int, sizes)

    def create_matrices(*shape):
        batch_shape = (batch_size,) if batch_size > 1 else ()
        return library.create_normal(batch_shape + shape, TYPE_NAMES[element_type])

    if is_left_transposed == "true":
        left = create_matrices(depth, row_count).swapaxes(-1, -2)
    else:
        left = create_matrices(row_count, depth)
    right = create_matrices(depth, column_count)
    seconds = measure_median_seconds(lambda: left @ right, library.synchronize, MIN_ROUND_COUNT)
    return seconds, compute_error(library, left, right)


def main():
    library = {"cublas": Cublas, "numpy": Numpy}[sys.argv[1]]()
    for argument in sys.argv[2:]:
        print(*measure_product(library, argument), sep="\t")


if __name__ == "__main__":
    main()
