"""Times the tensor expressions of TensorWorkloads.java in NumPy or PyTorch.

    python3 tensor_peer.py numpy|torch|torch.compile EXPRESSION[=COUNT]:SHAPE[:SHAPE]...

A shape is written as 1000x64. For each case it prints the median seconds of a call and the seconds
of the first call, separated by a tab.
"""

import functools
import math
import sys
import time

from timing import measure_median_seconds

MIN_ROUND_COUNT = 5
HASH_MULTIPLIER = 2654435761
FRACTION_BITS = 24


def compute_softmax(xp, x):
    exponentials = xp.exp(x - xp.amax(x, 1)[:, None])
    return exponentials / exponentials.sum(1)[:, None]


def compute_stencil(_, x):
    neighbors = x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2]
    return x[1:-1, 1:-1] + 0.1 * (neighbors - 4 * x[1:-1, 1:-1])


def compute_haversine(xp, a, b):
    square = xp.sin((a - 0.7) / 2) ** 2 + 0.76 * xp.cos(a) * xp.sin((b - 0.2) / 2) ** 2
    return 12742 * xp.arcsin(xp.sqrt(square))


EXPRESSIONS = {
    "standardize": lambda xp, x: (x - x.mean(0)) / xp.std(x, 0, correction=0),
    "softmax": compute_softmax,
    "stencil": compute_stencil,
    "nearest": lambda _, x, c: ((x[:, None, :] - c[None, :, :]) ** 2).sum(2).argmin(1),
    "haversine": compute_haversine,
    "sum": lambda _, x: x.sum(),
    "sum0": lambda _, x: x.sum(0),
    "sum1": lambda _, x: x.sum(1),
    "argmax0": lambda _, x: x.argmax(0),
    "argmax1": lambda _, x: x.argmax(1),
    "cumsum0": lambda _, x: x.cumsum(0),
    "cumsum1": lambda _, x: x.cumsum(1),
    "symmetrize": lambda _, x: x + x.T,
}


def prepare_top_k(xp, count, x):
    if xp.__name__ == "torch":
        return lambda: xp.topk(x, count)
    return lambda: xp.argpartition(x, -count)[:, -count:]


def prepare_sum_by_key(xp, count, x, fractions):
    values = x[0] - 0.25
    keys = xp.asarray(fractions[0] * count, dtype=xp.int32)
    if xp.__name__ == "torch":
        return lambda: xp.zeros(count, device="cuda").index_add_(0, keys, values)
    return lambda: xp.bincount(keys, values, count)


# The cases of SelectionSuite.java. Each returns the call to time.
SELECTIONS = {"topk": prepare_top_k, "sum_by_key": prepare_sum_by_key}


def create_input(xp, device, shape, seed):
    """Returns the same floats in [0, 1) as TensorWorkloads.getElement."""
    hashes = (xp.arange(math.prod(shape), device=device) + seed) * HASH_MULTIPLIER
    fractions = ((hashes >> 8) ^ (hashes >> 29)) & ((1 << FRACTION_BITS) - 1)
    return (xp.asarray(fractions, dtype=xp.float32) / (1 << FRACTION_BITS)).reshape(shape)


def measure_case(library, case):
    name, *shapes = case.split(":")
    if library == "numpy":
        import numpy as xp

        device, synchronize = "cpu", lambda: None
    else:
        import torch as xp

        device, synchronize = "cuda", xp.cuda.synchronize
    inputs = [
        create_input(xp, device, tuple(map(int, shape.split("x"))), seed)
        for seed, shape in enumerate(shapes)
    ]
    name, _, count = name.partition("=")
    if count:
        call = SELECTIONS[name](xp, int(count), *inputs)
    else:
        expression = EXPRESSIONS[name]
        if library == "torch.compile":
            xp.compiler.reset()
            expression = xp.compile(expression, dynamic=False)
        call = functools.partial(expression, xp, *inputs)

    start = time.perf_counter()
    call()
    synchronize()
    first_seconds = time.perf_counter() - start
    seconds = measure_median_seconds(call, synchronize, MIN_ROUND_COUNT)
    print(seconds, first_seconds, sep="\t")


def main():
    for case in sys.argv[2:]:
        measure_case(sys.argv[1], case)


if __name__ == "__main__":
    main()
