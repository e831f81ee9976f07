"""Loops that are written once, and run in Python for a small job and compiled for any other.

Loading numba takes half a second, far longer than Python needs for one document. Both ways give
the same bits, provided that a loop converts with `float()` before it mixes kinds of float, uses
`np.uint64` on both sides of arithmetic that wraps, and calls no function of ours.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any

import numpy as np

# What loading the compiled loops costs, in microseconds. Python is quicker for a shorter job.
BREAK_EVEN = 500_000

Loop = Callable[..., Any]

_compiled = ContextVar("compiled", default=True)
use_compiled = _compiled.get


@contextmanager
def in_python(chosen: bool = True) -> Iterator[None]:
    """Leave the loops that this thread runs in the block uncompiled."""
    before = _compiled.set(use_compiled() and not chosen)
    try:
        yield
    finally:
        _compiled.reset(before)


@cache
def compiled(function: Loop) -> Loop:
    from textcat.compiling import kernel

    return kernel(function, exact=True)


def loop(function: Loop) -> Loop:
    @wraps(function)
    def run(*arguments: Any) -> Any:
        if use_compiled():
            return compiled(function)(*arguments)
        with np.errstate(over="ignore"):
            return function(*arguments)

    return run
