"""Loops that are written once, and run compiled; or in Python, for a job too small to load numba.

Both ways give the same bits, provided that a loop converts with `float()` before it mixes kinds of
float, uses `np.uint64` on both sides of arithmetic that wraps, and calls no function of ours but an
`inlined` one. A loop allocates nothing; takes arrays, numbers and named tuples of those; and
returns a count or nothing.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Any, Literal

import numpy as np

# Where `machine_code` has been tried. Elsewhere numba itself runs the loops.
IS_NATIVE = EXTENSION_SUFFIXES[0] == ".cpython-{}{}-x86_64-linux-gnu.so".format(*sys.version_info)
IS_NATIVE = IS_NATIVE and os.path.exists("/proc/cpuinfo")  # noqa: PTH110
# What loading numba costs, in microseconds. Python is quicker for a shorter job.
BREAK_EVEN = 500_000

Loop = Callable[..., Any]
Way = Literal["compiled", "cached or in Python", "in Python"]

_way: ContextVar[Way] = ContextVar("way", default="compiled")


def use_compiled() -> bool:
    return _way.get() == "compiled"


@contextmanager
def running(way: Way) -> Iterator[None]:
    """For the loops that this thread runs in the block. Only Python checks their indices."""
    before = _way.set(way)
    try:
        yield
    finally:
        _way.reset(before)


def inlined(function: Loop) -> Loop:
    """A step that several loops share, and that is compiled into each."""
    function.is_inlined = True  # type: ignore[attr-defined]
    return function


# Tables are read ahead for at least this many uses, each of which pays for this many bytes.
MANY_USES, BYTES_A_USE, CACHE_BYTES = 5000, 128, 6 * 2**20


def read_ahead(uses: int, *tables: np.ndarray) -> None:
    """Bring tables into the processor's cache, before a loop that looks all over them. Reading one
    in order takes a tenth of the time that its scattered misses would.
    """
    if uses > MANY_USES and sum(it.nbytes for it in tables) < min(uses * BYTES_A_USE, CACHE_BYTES):
        for table in tables:
            table.max(initial=0)


TILE = 32  # floats that fit in a few of the processor's vector registers


def padded(width: int) -> int:
    return -(-width // TILE) * TILE


@inlined
def weighted_sum(
    table: np.ndarray, first: int, rows: np.ndarray, amounts: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out` with the sum of these rows of the table, each times its amount, from the `first`
    column on. Its length is `padded`. The terms are added in order, so unlike a BLAS product's,
    the result does not depend on the processor, or on what else is in a batch.
    """
    terms = amounts[: len(rows), None] * table[rows, first : first + len(out)]
    np.add.reduce(terms, axis=0, initial=np.float32(0), out=out)


@cache
def _runner(function: Loop) -> Callable[[tuple[Any, ...], bool], int | None]:
    """See `NativeLoop.run`."""
    if IS_NATIVE:
        from textcat.machine_code import NativeLoop

        return NativeLoop(function, _steps(function)).run

    @cache
    def in_numba() -> Loop:
        from textcat.compiling import compiled_loop

        return compiled_loop(function, _steps(function))

    return lambda arguments, may_compile: in_numba()(*arguments) or 0 if may_compile else None


def _steps(function: Any) -> list[Loop]:
    """The `inlined` functions that this one calls."""
    used = (function.__globals__.get(name) for name in function.__code__.co_names)
    return [one for step in used if hasattr(step, "is_inlined") for one in (step, *_steps(step))]


def loop(function: Loop) -> Loop:
    runner = None

    @wraps(function)
    def run(*arguments: Any) -> Any:
        nonlocal runner
        if (way := _way.get()) != "in Python":
            runner = runner or _runner(function)
            result = runner(arguments, way == "compiled")
            if result is not None:
                return result
        with np.errstate(over="ignore"):
            return function(*arguments)

    return run


def training_loop(function: Loop) -> Loop:
    """A loop that is always compiled, and so may reorder its sums to gain speed."""
    function.may_reorder = True  # type: ignore[attr-defined]
    return wraps(function)(lambda *arguments: _runner(function)(arguments, True))


_listeners: list[Callable[[str], None]] = []


@contextmanager
def announced(tell: Callable[[str], None]) -> Iterator[None]:
    """Explain the pause, once, if anything has to be compiled inside this block."""
    _listeners.append(tell)
    try:
        yield
    finally:
        _listeners.clear()


def announce_compiling() -> None:
    with suppress(IndexError):
        _listeners.pop()(
            "Compiling for this machine; later runs skip this if the code can be cached."
        )
