"""Running a loop from cached machine code, with no compiler to load.

numba compiles the loop behind an entry point that takes its arguments as a tuple. Its object file
is kept, and later processes map that and call it through ctypes, which releases the GIL.
"""

import ctypes
import mmap
import os
import struct
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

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
        self._entries: list[tuple[Any, tuple[type, ...], object]] = []
        self._linkable = True

    def run(self, arguments: tuple[Any, ...], may_compile: bool = True) -> int | None:
        """None if it would have to compile, and may not."""
        # The entry point checks its arguments itself, far sooner than Python could.
        for entry, classes, _ in self._entries:
            if (result := entry(arguments, classes)) != REFUSED:
                return result if result >= 0 else self._fail()
        parts = list(_flattened(arguments))
        arrays = [it for it in parts if isinstance(it, np.ndarray)]
        if self._linkable and all(it.flags.c_contiguous and it.dtype.isnative for it in arrays):
            if not (code := self._object_file(arguments, may_compile)):
                return None
            try:
                address, memory = _linked(code)
            except OSError, LookupError, AttributeError:
                self._linkable = False
            else:
                entry, classes = ENTRY(address), tuple(map(type, parts))
                if (result := entry(arguments, classes)) != REFUSED:
                    self._entries.append((entry, classes, memory))
                    return result if result >= 0 else self._fail()
                self._linkable = False  # this Python or NumPy lays its objects out otherwise
        return self._in_numba(*arguments) or 0 if may_compile else None

    def _fail(self) -> NoReturn:
        raise RuntimeError(f"{self._function.__name__} failed")

    @cached_property
    def _in_numba(self) -> Any:
        from textcat.compiling import compiled_loop

        return compiled_loop(self._function, self._steps)

    def _object_file(self, arguments: tuple[Any, ...], may_compile: bool) -> bytes | None:
        """A cached file is a checksum, all that the code depends on, and the code."""
        definitions = map(_definition, (self._function, *self._steps))
        kinds = map(_kind, _flattened(arguments))
        facts = repr([__version__, _processor(), *kinds, *definitions]).encode()
        name = f"{self._function.__name__}-{zlib.crc32(facts):08x}.o"
        paths = [folder / name for folder in self._folders()]
        for path in paths:
            with suppress(OSError):
                stored = path.read_bytes()
                if stored.startswith(zlib.crc32(stored[4:]).to_bytes(4) + facts):
                    return stored[4 + len(facts) :]
        if not may_compile:
            return None
        from textcat.compiling import object_file

        made = object_file(self._function, self._steps, arguments)
        for path in paths:
            with suppress(OSError, TextcatError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as draft:
                    draft.write_bytes(zlib.crc32(facts + made).to_bytes(4) + facts + made)
                break
        return made

    def _folders(self) -> list[Path]:
        """Where numba would cache it."""
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            return [Path(chosen, "textcat")]
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        beside = Path(self._function.__code__.co_filename).with_name("__pycache__")
        return [beside, *[Path(home, "numba", "textcat")] * Path(home).is_absolute()]


# The few parts of the ELF format that are needed.
SECTION, SYMBOL, RELOCATION = map(struct.Struct, ("<4xI16xQQII16x", "<I2xHQ8x", "<QIIq"))
CODE_OR_DATA, SYMBOLS, RELOCATIONS, ABSOLUTE = 1, 2, 4, 1
ALIGNMENT = 64


def _linked(code: bytes) -> tuple[int, mmap.mmap]:
    """The entry point's address, and the memory that holds it. Loading LLVM's linker would take
    longer than the rest of a short job, and these files need only addresses filled in.
    """
    table, count = struct.unpack_from("<40xQ12xH", code)
    sections = [SECTION.unpack_from(code, table + n * SECTION.size) for n in range(count)]
    contents = [code[start : start + size] for _, start, size, _, _ in sections]
    memory, places = mmap.mmap(-1, len(code) + count * ALIGNMENT, mmap.MAP_PRIVATE), {}
    base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    for number, (kind, _, _, strings, _) in enumerate(sections):
        if kind == CODE_OR_DATA:
            memory.seek(-memory.tell() % ALIGNMENT, os.SEEK_CUR)
            places[number] = memory.tell()
            memory.write(contents[number])
        elif kind == SYMBOLS:
            names, symbols = contents[strings], list(SYMBOL.iter_unpack(contents[number]))

    def address(name: int, section: int, offset: int) -> Any:
        if section:
            return base + places[section] + offset
        function = getattr(_process(), names[name : names.index(0, name)].decode())
        return ctypes.cast(function, ctypes.c_void_p).value

    for (kind, _, _, _, target), content in zip(sections, contents, strict=True):
        if kind == RELOCATIONS and target in places:
            for offset, how, symbol, addend in RELOCATION.iter_unpack(content):
                if how != ABSOLUTE:
                    raise LookupError(f"a relocation of type {how}")
                place, value = places[target] + offset, address(*symbols[symbol]) + addend
                struct.pack_into("<Q", memory, place, value)
    span = ctypes.c_void_p(base), ctypes.c_size_t(len(memory))
    if _process().mprotect(*span, mmap.PROT_READ | mmap.PROT_EXEC):
        raise OSError("the system allows no new code")
    [entry] = (it for it in symbols if names.startswith(ENTRY_NAME.encode() + b"\0", it[0]))
    return address(*entry), memory


@cache
def _process() -> ctypes.CDLL:
    return ctypes.CDLL(None)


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
    """Code is made for this one's instructions, and this Python's objects."""
    with Path("/proc/cpuinfo").open() as lines:
        flags = next(line for line in lines if line.startswith("flags"))
    return flags, sys.implementation.cache_tag, np.__version__
