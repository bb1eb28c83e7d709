"""One pool of threads for kernels that release the GIL.

Numba's own `prange` kills a forked child or aborts under two callers, and trainers do both.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

from liarsarena.core.checks import whole_number

MAX_THREADS = 256


def thread_count(threads: int | None) -> int:
    """`threads`, checked, or the number of cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def run_together(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Call `function` with each tuple of arguments at once, the first on this thread, and return the results."""
    others = [_pool().submit(function, *arguments) for arguments in calls[1:]]
    try:
        return [function(*calls[0]), *(other.result() for other in others)]
    finally:
        wait(others)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="liarsarena")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # A child inherits the pool but not its threads.
