"""Times calls as timing.ts does on the other side."""

import statistics
import time
from collections.abc import Callable


def time_calls(call: Callable[[], object], seconds: float, at_least: int) -> list[float]:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < at_least or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times


def median_ms(call: Callable[[], object]) -> float:
    """The median milliseconds of a call in one turn, after a warm-up."""
    time_calls(call, seconds=0.15, at_least=2)
    return 1000 * statistics.median(time_calls(call, seconds=0.5, at_least=5))
