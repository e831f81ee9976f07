"""Cutting work into parts, and running them on the cores."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

MOST_CELLS = 1 << 21

_limiting = threading.Lock()
_limits: list[Any] = []


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def slices_of_matrix(count: int, width: int) -> list[slice]:
    """Of rows that take `width` cells each, so that memory stays bounded. There is at least one."""
    return slices(count, MOST_CELLS // max(width, 1) + 1) or [slice(0, 0)]


def core_count(jobs: int | None = None) -> int:
    """`jobs` if it is given, else the cores that this process may run on."""
    return jobs or os.process_cpu_count() or 1


@cache
def keep_freed_memory() -> None:
    """Freeing one big block makes glibc keep freed memory, here and in forked workers, rather
    than hand it back and fault it in again for every batch.
    """
    bytes(31 * 2**20)


def thread_map[Item, Outcome](
    function: Callable[[Item], Outcome], items: Iterable[Item], jobs: int | None = None
) -> list[Outcome]:
    """Map in order, on threads: for work that releases the GIL."""
    items = list(items)
    threads = min(core_count(jobs), len(items))
    if threads <= 1:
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


def started[Outcome](work: Callable[[], Outcome], jobs: int | None = None) -> Callable[[], Outcome]:
    """Begin on another thread, if there is a core for it. Calling the result waits for the end."""
    if core_count(jobs) == 1:
        return work
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future.result


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads would fight ours for the cores, and round differently. And a fork
    while they work never returns.

    The limit is the whole process's, so only the last block to end lifts it.
    """
    with _limiting:
        _limits.append(None if _limits else _in_control().limit(limits=1))
    try:
        yield
    finally:
        with _limiting:
            if first := _limits.pop():
                _in_control()
                first.restore_original_limits()


def _in_control() -> Any:
    """threadpoolctl 3.8 ignores every thread but the first that set a limit, until told not to."""
    for library in _thread_pools().lib_controllers:
        if clear := getattr(library, "clear_controlling_thread", None):
            clear(force=True)
    return _thread_pools()


def _after_fork() -> None:
    """The thread that held the lock does not exist in the child."""
    global _limiting
    _limiting = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


@cache
def _thread_pools() -> Any:
    import numpy  # noqa: F401  # its BLAS must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
