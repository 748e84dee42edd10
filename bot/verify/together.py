"""Long pieces of work side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")


def together(
    work: Callable[[Item], Done], items: Sequence[Item], at_once: int, progress: Callable[[int, int], None]
) -> list[Done]:
    """The results in order. `progress` is called on this thread, and an interrupt does not wait."""
    pool = ThreadPoolExecutor(at_once)
    try:
        futures = [pool.submit(work, item) for item in items]
        while waiting := wait(futures, timeout=0.5).not_done:
            progress(len(futures) - len(waiting), len(futures))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [future.result() for future in futures]
