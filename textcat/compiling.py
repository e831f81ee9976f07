"""The one way hot loops are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache


class _Cache(FunctionCache):
    """What `cache=True` installs, but a damaged file, as a power cut leaves, is only a miss."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling can raise any
            self.flush()
            return None


def kernel(function: Callable[..., Any], exact: bool = False, **options: Any) -> Any:
    """Compile on first call, release the GIL, and cache the code where there is room to.

    Unless `exact`, sums may be reordered. A kernel may call only an `inner_kernel` in its own
    file: numba misses changes to any other file.
    """
    options.update(nogil=True, fastmath=not exact, error_model="numpy", no_cfunc_wrapper=True)
    compiled = numba.njit(**options)(function)
    # Refused where neither the installation nor the home folder is writable.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


def inner_kernel(function: Callable[..., Any]) -> Any:
    """One that another kernel calls, and that is compiled into its caller.

    Left apart, it would exist twice and round in two ways: the run that compiles would call one
    copy, and runs that load the cache the other, so the seed would not fix the model.
    """
    return kernel(function, forceinline=True)


@contextmanager
def announced(tell: Callable[[str], None]) -> Iterator[None]:
    """Explain the pause, once, if anything has to be compiled inside this block."""
    messages = ["Compiling for this machine; later runs skip this if the code can be cached."]

    class Announcer(event.Listener):
        def on_start(self, event: object) -> None:
            if messages:
                tell(messages.pop())

        def on_end(self, event: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
