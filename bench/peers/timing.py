"""The timer of the Python peers."""

import statistics
import time

BUDGET_SECONDS = 0.05
SINGLE_ROUND_MIN_SECONDS = 0.5


def measure_median_seconds(call, synchronize, min_round_count):
    """Returns the median time of call() followed by synchronize(), after one warm-up round."""

    def measure_once():
        start = time.perf_counter()
        call()
        synchronize()
        return time.perf_counter() - start

    measure_once()
    first_seconds = measure_once()
    if first_seconds > SINGLE_ROUND_MIN_SECONDS:
        return first_seconds
    round_count = max(min_round_count, int(BUDGET_SECONDS / first_seconds))
    return statistics.median(measure_once() for _ in range(round_count))
