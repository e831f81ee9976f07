"""The file that `label` or `audit` writes, which never replaces anything that a person made.

Each output ends in a seal: a checksum of the rest, written as 32 spaces and tabs where no reader
minds them. Only an empty file, or one whose seal still fits, is replaced.
"""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import BinaryIO

from zlib_ng.zlib_ng import crc32  # ten times as quick as zlib's

from textcat.atomic import check_writable, writing
from textcat.corpus.walk import path_key
from textcat.errors import OutputError

SEAL_BYTES = 32
BLOCK_BYTES = 2**20
# How each format ends, without a seal and with one. A workbook's is the comment of its ZIP file,
# which follows its length.
ENDINGS = {
    ".csv": (b"\r\n", b"%s\r\n"),
    ".json": (b"\n", b"%s\n"),
    ".jsonl": (b"\n", b"%s\n"),
    ".xlsx": (b"\0\0", SEAL_BYTES.to_bytes(2, "little") + b"%s"),
}


class Destination:
    """Making one checks it, so that a bad one is refused before the work."""

    def __init__(self, path: Path, command: str, inputs: Iterable[Path]) -> None:
        self.path, self.command = path, command
        self._ending, self._sealed_ending = ENDINGS[path.suffix.lower()]
        self._diverted: str | None = None
        check_writable(path)
        if path.exists() and path_key(path) in map(path_key, filter(Path.exists, inputs)):
            raise OutputError(f"{path} is also an input, and would be lost; choose another name")
        with writing(path):
            self._version = self._current_version()
            if not self._is_replaceable():
                raise OutputError(
                    f"{path} is not an untouched output of `textcat {command}`, and any "
                    "corrections or other work in it would be lost; choose another name, "
                    "or delete it"
                )

    def seal(self, draft: Path, crc: int | None = None) -> None:
        """Seal a whole draft. Its CRC-32, if known, saves reading it."""
        with writing(self.path), draft.open("r+b") as file:
            if size := draft.stat().st_size:
                ending = self._sealed(checksum(file, size) if crc is None else crc)
                file.seek(size - len(self._ending))
                file.write(ending)

    def rename(self, draft: Path, target: Path) -> None:
        """The last step of an `atomic` write. If the target must stay, the draft goes beside it."""
        try:
            seen = self._current_version()
            # A large file takes a while to check, and may be saved meanwhile.
            if seen == self._version or (
                self._is_replaceable() and seen == self._current_version()
            ):
                draft.replace(target)
                return
            why = "was changed during this run"
        except PermissionError:
            why = "is open in another program, or protected"
        names = (f"{target.stem}-{number}{target.suffix}" for number in count(2))
        beside = next(path for path in map(target.with_name, names) if not os.path.lexists(path))
        draft.rename(beside)
        self._diverted = f"{self.path} {why}, so it stays as it is; the new result is in {beside}"

    def check_replaced(self) -> None:
        """After `rename`, say so if the result is not where it was asked for."""
        if self._diverted:
            raise OutputError(self._diverted)

    def _is_replaceable(self) -> bool:
        if not self.path.exists() or not (size := self.path.stat().st_size):
            return True
        with self.path.open("rb") as file:
            crc = checksum(file, size - len(self._sealed(0)))
            return file.read() == self._sealed(crc32(self._ending, crc))

    def _sealed(self, crc: int) -> bytes:
        # With the command's name, so that an audit does not replace a day's labelling.
        bits = f"{crc32(self.command.encode(), crc):0{SEAL_BYTES}b}"
        return self._sealed_ending % bits.replace("0", " ").replace("1", "\t").encode()

    def _current_version(self) -> tuple[int, ...] | None:
        return file_version(self.path.stat()) if self.path.exists() else None


def file_version(about: os.stat_result) -> tuple[int, ...]:
    """Changes when a file is saved. A copy may keep `mtime`, and Windows keeps `ctime`."""
    return about.st_size, about.st_mtime_ns, about.st_ctime_ns


def checksum(file: BinaryIO, length: int, crc: int = 0) -> int:
    """The CRC-32 of the next `length` bytes, or as many as there are, continuing from `crc`."""
    while length > 0 and (block := file.read(min(length, BLOCK_BYTES))):
        crc = crc32(block, crc)
        length -= len(block)
    return crc
