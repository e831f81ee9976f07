"""The one way hot loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, release the GIL, and cache the code where there is room to.

    A kernel may call only kernels in its own file: numba misses changes to any other.
    """
    options = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        # Neither the installation nor the home folder is writable.
        return numba.njit(**options)(function)
