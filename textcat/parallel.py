"""How many cores to use, and running work on them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and the total if that is known."""

_limiting = threading.Lock()
_limits: list[Any] = []


def no_progress(activity: str, done: int, total: int | None) -> None:
    pass


def counting(progress: Progress, activity: str, total: int) -> Callable[[int], None]:
    """A function by which any thread adds to the work done."""
    done, lock = 0, threading.Lock()

    def advance(amount: int) -> None:
        nonlocal done
        with lock:
            done += amount
            progress(activity, done, total)

    advance(0)
    return advance


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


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
    if len(items) <= 1:
        return list(map(function, items))
    if threads == 1:
        with one_blas_thread():
            return list(map(function, items))
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        with one_blas_thread():
            return list(pool.map(function, items))
    finally:
        # Ctrl-C must not wait for the queue.
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads would fight ours for the cores, and round differently.

    The limit is the whole process's, so only the last block to end lifts it.
    """
    with _limiting:
        _limits.append(None if _limits else _thread_pools().limit(limits=1))
    try:
        yield
    finally:
        with _limiting:
            if first := _limits.pop():
                first.restore_original_limits()


@cache
def _thread_pools() -> Any:
    import numpy  # noqa: F401  # its BLAS must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
