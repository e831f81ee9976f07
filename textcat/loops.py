"""Loops that are written once, and run in Python for a little work and compiled for a lot.

Loading numba takes half a second, far longer than Python needs for one document. Both ways give
the same bits, provided that a loop converts with `float()` before it mixes kinds of float, uses
`np.uint64` on both sides of arithmetic that wraps, and calls no function of ours.
"""

import sys
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np

# Python runs loops until they have cost about as much as loading their compiled code would.
BREAK_EVEN = 500_000  # microseconds

Loop = Callable[..., Any]

_spent = 0.0


def wants_compiled(microseconds: float) -> bool:
    """Book work that would take Python this long, and say whether compiled code should do it."""
    global _spent
    _spent += microseconds
    # Training has loaded numba already, and then there is nothing to save.
    return _spent > BREAK_EVEN or "numba" in sys.modules


def expect(microseconds: float) -> None:
    """Tell of work that is coming in many calls, so that Python does not start on it in vain."""
    if microseconds > BREAK_EVEN:
        wants_compiled(microseconds)


@cache
def compiled(function: Loop) -> Loop:
    from textcat.compiling import kernel

    return kernel(function, exact=True)


def loop(microseconds: float) -> Callable[[Loop], Loop]:
    """`microseconds` is about what Python takes for each element of the loop's first argument."""

    def decorate(function: Loop) -> Loop:
        @wraps(function)
        def run(first: np.ndarray, *rest: Any) -> Any:
            if wants_compiled(microseconds * first.size):
                return compiled(function)(first, *rest)
            with np.errstate(over="ignore"):
                return function(first, *rest)

        return run

    return decorate
