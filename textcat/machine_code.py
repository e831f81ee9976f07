"""Running a loop from cached machine code with llvmlite alone, which loads far sooner than numba.

numba compiles the loop behind an entry point that takes its arguments as a tuple. Its object file
is kept, and later processes link that and call it through ctypes, which releases the GIL.
"""

import ctypes
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from textcat.atomic import replacing
from textcat.errors import TextcatError
from textcat.installation import __version__

# An entry point takes the arguments, and the classes that it was compiled for.
ENTRY_NAME, ENTRY = "entry", ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.py_object, ctypes.py_object)
REFUSED, FAILED = -1, -2  # what it returns for arguments of other kinds, and for an exception


class NativeLoop:
    def __init__(self, function: Callable[..., Any], steps: list[Callable[..., Any]]) -> None:
        self._function, self._steps = function, steps
        self._entries: list[tuple[Any, tuple[type, ...], Any]] = []

    def run(self, *arguments: Any) -> int:
        # The entry point checks its arguments itself, far sooner than Python could.
        for entry, classes, _ in self._entries:
            if (result := entry(arguments, classes)) >= 0:
                return result
            if result == FAILED:
                raise RuntimeError(f"{self._function.__name__} failed")
        arrays = [it for it in _flattened(arguments) if isinstance(it, np.ndarray)]
        if not all(it.flags.c_contiguous and it.dtype.isnative for it in arrays):
            return self._in_numba(*arguments)
        self._entries.append(self._link(arguments))
        return self.run(*arguments)

    @cached_property
    def _in_numba(self) -> Any:
        from textcat.compiling import compiled_loop

        return compiled_loop(self._function, self._steps)

    def _link(self, arguments: tuple[Any, ...]) -> tuple[Any, tuple[type, ...], Any]:
        """The entry point, the classes that it takes, and what keeps the code alive."""
        import llvmlite.binding as llvm

        code = self._object_file(arguments)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        classes = tuple(map(type, _flattened(arguments)))
        return ENTRY(engine.get_function_address(ENTRY_NAME)), classes, engine

    def _object_file(self, arguments: tuple[Any, ...]) -> bytes:
        """From the cache, unless that copy is damaged."""
        facts = [
            __version__,
            ENTRY_NAME,
            _processor(),
            list(map(_kind, _flattened(arguments))),
            *map(_definition, (self._function, *self._steps)),
        ]
        digest = hashlib.sha256(repr(facts).encode()).hexdigest()[:20]
        paths = [folder / f"{self._function.__name__}-{digest}.o" for folder in self._folders()]
        for path in paths:
            with suppress(OSError):
                stored = path.read_bytes()
                if stored[:32] == hashlib.sha256(stored[32:]).digest():
                    return stored[32:]
        from textcat.compiling import object_file

        made = object_file(self._function, self._steps, arguments, target_machine())
        for path in paths:
            with suppress(OSError, TextcatError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as draft:
                    draft.write_bytes(hashlib.sha256(made).digest() + made)
                break
        return made

    def _folders(self) -> list[Path]:
        """Where numba would cache it."""
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            return [Path(chosen, "textcat")]
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        beside = Path(self._function.__code__.co_filename).with_name("__pycache__")
        return [beside, *[Path(home, "numba", "textcat")] * Path(home).is_absolute()]


def _flattened(value: Any) -> Iterator[Any]:
    """A tuple comes before its items."""
    yield value
    for item in value if isinstance(value, tuple) else ():
        yield from _flattened(item)


def _kind(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_fields", len(value))
    return (value.dtype.num, value.ndim) if isinstance(value, np.ndarray) else type(value).__name__


def _definition(function: Any) -> list[Any]:
    """All that its machine code depends on: its own code, and the constants that it names."""
    code = function.__code__
    named = (function.__globals__.get(name) for name in code.co_names)
    constants = [it for it in named if isinstance(it, int | float | np.generic | np.ndarray)]
    return [
        code.co_code,
        code.co_consts,
        code.co_names,
        [np.array(it).tobytes() for it in constants],
    ]


@cache
def _processor() -> tuple[str, ...]:
    import llvmlite
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features().flatten()
    return llvm.get_host_cpu_name(), features, llvmlite.__version__, sys.implementation.cache_tag


def target_machine() -> Any:
    import llvmlite.binding as llvm

    name, features, *_ = _processor()
    target = llvm.Target.from_default_triple()
    return target.create_target_machine(name, features, opt=3, codemodel="jitdefault", jit=True)
