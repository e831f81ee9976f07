"""Keep the output from harming an input, and from becoming one."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from textcat.errors import OutputError


class OwnFiles:
    """The output and its working files, under whatever name or link an input may hold them."""

    def __init__(self, files: Iterable[Path], foreign: Path | None = None) -> None:
        """`foreign` is the target, if it is a file that `label` did not write."""
        # Standard output and error may be redirected into a folder that is being read.
        self._keys = _keys([*files, 1, 2])
        self._foreign = dict.fromkeys(_keys([foreign]), foreign) if foreign else {}

    def holds(self, about: os.stat_result) -> bool:
        key = about.st_dev, about.st_ino
        if key in self._foreign:
            raise _is_input(self._foreign[key])
        return key in self._keys


def check_target(target: Path, replaceable: bool, inputs: Iterable[Path]) -> None:
    """Refuse at once what `OwnFiles.holds` would find only on reaching it."""
    if not target.exists():
        return
    for path in inputs:
        inside = path.is_dir() and target.resolve().is_relative_to(path.resolve())
        if _keys([path]) == _keys([target]) or (inside and not replaceable):
            raise _is_input(target)


def _keys(files: Iterable[Path | int]) -> set[tuple[int, int]]:
    keys = set()
    for file in files:
        with suppress(OSError):
            about = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
            keys.add((about.st_dev, about.st_ino))
    return keys


def _is_input(target: Path) -> OutputError:
    return OutputError(f"{target} is also an input, and would be lost; choose another name")
