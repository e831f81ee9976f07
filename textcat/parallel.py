"""How many cores to use, and running work on them."""

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and the total if that is known."""


def no_progress(activity: str, done: int, total: int | None) -> None:
    pass


def core_count(jobs: int | None = None) -> int:
    """`jobs` if it is given, else the cores that this process may run on."""
    if jobs:
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map(
    function: Callable[[Item], Outcome], items: Iterable[Item], jobs: int | None = None
) -> list[Outcome]:
    """Map in order, on threads: for work that releases the GIL."""
    items = list(items)
    threads = min(core_count(jobs), len(items))
    if threads <= 1:
        return [function(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        # Ctrl-C must not wait for the queue.
        pool.shutdown(wait=False, cancel_futures=True)
