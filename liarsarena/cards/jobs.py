"""Work cut into pieces of a fixed size, so that the number of threads never changes a result."""

from collections import deque
from collections.abc import Callable

from liarsarena.core.threads import run_together


def run_in_slices(work: Callable[[slice], None], total: int, size: int, threads: int) -> None:
    """Call `work` on each slice of `size` items out of `total`. A thread takes the next slice when it is free."""
    starts = iter(range(0, total, size))

    def take_turns() -> None:
        try:
            for start in starts:
                work(slice(start, min(start + size, total)))
        finally:
            deque(starts, maxlen=0)  # After an error or Ctrl-C, leave the other threads nothing to start.

    if threads == 1 or total <= size:
        take_turns()
    else:
        run_together(take_turns, [()] * min(threads, -(-total // size)))
