"""Reading packed data a block at a time, and counting it: declared sizes may be false."""

from collections.abc import Callable
from io import BytesIO
from typing import IO, Any

from textcat.corpus.extract import limits
from textcat.corpus.extract.formats import HEAD
from textcat.corpus.extract.limits import MB, is_bomb
from textcat.errors import CorpusError


class BombError(CorpusError):
    """The outermost file unpacks to too much, so none of the rest of it is read."""


class Allowance:
    """How much a file may unpack to, at all levels together."""

    def __init__(self, size: int) -> None:
        self._packed, self._spent = size, 0

    def grow(self, size: int) -> None:
        """A pipe's size is what has come so far."""
        self._packed += size

    def spend(self, size: int) -> None:
        self._spent += size
        if is_bomb(self._packed, self._spent):
            raise bomb()


def bomb() -> BombError:
    return BombError(
        f"it unpacks to over {limits.MAX_RATIO} times its size; if it should, unpack it"
    )


class Stream:
    """A file that is read forward only. `count` is told the size of each block."""

    def __init__(
        self, file: IO[bytes], count: Callable[[int], None] | None, outermost: bool = False
    ) -> None:
        self._file, self._count, self._outermost = file, count, outermost
        self._ahead, self._position = b"", 0
        self.last = b""  # what the latest read gave

    def peek(self) -> bytes:
        self._ahead = self._ahead or self._take(HEAD)
        return self._ahead

    def read(self, size: int) -> bytes:
        if size > limits.MAX_MEMBER:  # tarfile reads a header whole, however long it claims to be
            raise limits.too_large("a header in it", limits.MAX_MEMBER)
        return self.read_up_to(size)

    def read_up_to(self, size: int) -> bytes:
        data, self._ahead = BytesIO(self._ahead[:size]), self._ahead[size:]
        data.seek(0, 2)
        while data.tell() < size and (block := self._take(min(size - data.tell(), MB))):
            data.write(block)
        self._position += data.tell()
        self.last = data.getvalue()
        return self.last

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        while self._position < position and self.read(min(position - self._position, MB)):
            pass

    def seekable(self) -> bool:
        return False

    def rewound(self) -> IO[bytes] | None:
        """The file itself, if it is the outermost and can be read in any order."""
        return self._file if self._outermost and not self._count else None

    def _take(self, size: int) -> bytes:
        block = self._file.read(size)
        if self._count:
            self._count(len(block))
        return block


class Sips:
    """A ZIP member in bzip2, LZMA or Zstandard. `zipfile` may unpack all that it reads of these at
    once, and a kilobyte of them can be a gigabyte."""

    def __init__(self, file: Any) -> None:
        self._file = file
        file.MIN_READ_SIZE = 64

    def read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size and (sip := self._file.read(min(size - len(data), 64))):
            data += sip
        return bytes(data)
