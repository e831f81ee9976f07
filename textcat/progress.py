"""Telling a caller how far long work has come."""

import threading
from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and the total if that is known."""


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
