"""Every entry under a folder, in a fixed order."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from textcat.corpus.extract.extracted import Extracted, failed, skipped

FileKey = tuple[int, int] | str
SPECIAL_FILE = skipped("it is a pipe, socket or device")


class Entry(NamedTuple):
    path: str  # a str: making a Path takes as long as reading a small file
    name: str  # relative to the root, with `/` on every system
    problem: Extracted | None = None  # if set, do not open the path: this says why


def walk(root: str | os.PathLike[str]) -> Iterator[Entry]:
    """Files, and whatever else cannot be entered, depth first and sorted by name in each folder.

    Links are followed, unless they lead to a folder that holds them. Hidden files are included.
    """
    above = frozenset(path_key(folder) for folder in Path(root).resolve().parents)
    # A stack, since folders may nest deeper than Python recurses.
    stack = [_listing(Entry(os.fspath(root), ""), above)]
    while stack:
        for entry, ancestors in stack[-1]:
            if ancestors is not None:
                stack.append(_listing(entry, ancestors))
                break
            yield entry
        else:
            stack.pop()


def _listing(
    folder: Entry, above: frozenset[FileKey]
) -> Iterator[tuple[Entry, frozenset[FileKey] | None]]:
    """A folder's entries. Each subfolder comes with the folders above it."""
    try:
        key = path_key(folder.path)
        if key in above:
            yield folder._replace(problem=skipped("it links to a folder that holds it")), None
            return
        # Only names are kept, so that a folder of millions stays small.
        with os.scandir(folder.path) as scan:
            names = sorted((item.name, item.is_file(follow_symlinks=False)) for item in scan)
    except OSError as error:
        problem = failed(f"cannot list this folder: {error.strerror}")
        yield Entry(folder.path, folder.name or ".", problem), None
        return
    path = folder.path.rstrip(os.sep) + os.sep
    prefix = folder.name and folder.name + "/"
    for name, regular in names:
        entry = Entry(path + name, prefix + name)
        if regular:
            yield entry, None
            continue
        try:
            mode = Path(entry.path).stat().st_mode
        except OSError as error:
            yield entry._replace(problem=failed(f"cannot reach it: {error.strerror}")), None
            continue
        if stat.S_ISDIR(mode):
            yield entry, above | {key}
        elif stat.S_ISREG(mode):
            yield entry, None
        else:
            yield entry._replace(problem=SPECIAL_FILE), None


def file_key(path: str, about: os.stat_result) -> FileKey:
    """Equal for one file under any name or link. Some network drives number every file 0."""
    return (about.st_dev, about.st_ino) if about.st_ino else os.path.realpath(path)


def path_key(path: str | Path) -> FileKey:
    return file_key(str(path), Path(path).stat())
