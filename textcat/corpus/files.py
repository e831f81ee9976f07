"""Open a corpus's files, which may be gzipped or archived, as bytes or as lines of text."""

import codecs
import gzip
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader, BytesIO, RawIOBase, TextIOWrapper
from itertools import chain, compress, islice
from pathlib import Path
from typing import IO, Any

from textcat.corpus.extract.decode import NotTextError, StrayByteError, encoding_of
from textcat.corpus.extract.limits import MAX_RATIO, MB, is_bomb
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

# Limits against hostile files, far above real ones: Reuters-21578 unpacks to 28 MB.
MAX_IN_MEMORY = 512 * MB  # for formats that are read whole
MAX_MEMBERS = 100_000
MAX_LINE = 64 * MB
BLOCK = MB // 16
MOST_BATCHED = 8 * MB
HEAD_SIZE = MB // 4  # of the start of a text, from which its format is inferred
ENCODING_SIZE = 20 * MB  # and from which its encoding is
MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar")


class _Unzipped(RawIOBase):
    """A gzip file's content, counted as it comes: the sizes that a file declares may be false."""

    def __init__(self, packed: IO[bytes], path: Path) -> None:
        self.packed, self.path = packed, path
        self.content = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.content.readinto1(buffer)
        if is_bomb(self.packed.tell(), self.content.tell()):
            raise CorpusError(
                f"{self.path} unpacks to over {MAX_RATIO} times its size; if it should, unpack it"
            )
        return size


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of a file, unzipped if it is gzipped. Errors in reading name the file."""
    try:
        with path.open("rb") as file:
            is_zipped = file.peek(2)[:2] == b"\x1f\x8b"
            yield BufferedReader(_Unzipped(file, path), 2**16) if is_zipped else file
    except (OSError, EOFError, zlib.error) as error:
        if reason := getattr(error, "strerror", None):
            raise CorpusError(f"cannot read {path}: {reason}") from error
        raise damaged(path, error) from error


def damaged(path: Path, error: object) -> CorpusError:
    return CorpusError(f"{path} is cut short or damaged ({error}); get a whole copy")


def too_large(what: object, limit: int) -> CorpusError:
    return CorpusError(f"{what} is over the limit of {limit // MB} MB; split it")


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as file:
        return b"".join(_Limited(file, path).blocks())


def archive_members(path: Path, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """The wanted files of a tar archive, by name. Nothing is written to disk."""
    import tarfile

    def refusal(problem: str) -> CorpusError:
        return CorpusError(f"{path} {problem}; unpack it and name the folder")

    contents, size = {}, 0
    with open_bytes(path) as file:
        limited: Any = _Limited(file, path)
        try:
            with tarfile.open(fileobj=limited, mode="r|") as archive:
                for count, member in enumerate(archive, 1):
                    size += member.size
                    if size > MAX_IN_MEMORY or count > MAX_MEMBERS:
                        limit = f"{MAX_IN_MEMORY // MB} MB or {MAX_MEMBERS:,} files"
                        raise refusal(f"unpacks to over the limit of {limit}")
                    if wanted(member.name) and not member.isdir():
                        if not (content := member.isfile() and archive.extractfile(member)):
                            raise refusal(f"has a link or device in place of {quoted(member.name)}")
                        contents[member.name] = content.read()
        except (tarfile.TarError, ValueError, RecursionError) as error:
            raise damaged(path, error) from error
        # tarfile takes a bad header for the end, and gzip checks its sum only at the true one.
        if any(block.strip(b"\0") for block in limited.blocks()):
            raise damaged(path, "more follows its last file")
    return contents


class _Limited:
    """Reads a file that will be held in memory, and refuses it past MAX_IN_MEMORY."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self.file, self.path, self.size = file, path, 0

    def read(self, size: int = MB) -> bytes:
        block = self.file.read(size)
        self.size += len(block)
        if self.size > MAX_IN_MEMORY:
            raise too_large(self.path, MAX_IN_MEMORY)
        return block

    def blocks(self) -> Iterator[bytes]:
        return iter(self.read, b"")


@dataclass(frozen=True)
class Lines:
    """In one piece, which is quicker to send to another process than an object for each."""

    data: bytes

    def __iter__(self) -> Iterator[bytes]:
        return BytesIO(self.data)


class TextFile:
    """A text file that can be read many times. Undecodable bytes come out as lone surrogates."""

    def __init__(self, path: Path, encoding: str | None = None, head_only: bool = False) -> None:
        self.path = path
        with open_bytes(path) as file:
            start = file.read(HEAD_SIZE if head_only else ENCODING_SIZE)
        # A byte order mark outranks --encoding, which is given for all the tables at once.
        encoding = None if start.startswith(MARKS) else encoding
        try:
            self.encoding = encoding or encoding_of(start)
        except StrayByteError:
            self.encoding = "utf-8"  # the reader refuses each row that has one, by its line
        except NotTextError as error:
            raise CorpusError(f"{path}: {error}; save it as CSV or JSON Lines") from error
        with self.open() as text:
            self.head = text.read(HEAD_SIZE)

    @property
    def encoding_name(self) -> str:
        return "UTF-8" if codecs.lookup(self.encoding).name.startswith("utf-8") else self.encoding

    @contextmanager
    def open(self, newline: str | None = "\n") -> Iterator[IO[str]]:
        with open_bytes(self.path) as file:
            try:
                yield TextIOWrapper(file, self.encoding, "surrogateescape", newline)
            except UnicodeError as error:  # half a UTF-16 character
                raise damaged(self.path, error) from error

    def lines(self, newline: str | None = None) -> Iterator[str]:
        """With their endings. A carriage return ends a line only in a file with no line feeds."""
        with self.open(newline or ("\n" if "\n" in self.head[:-1] else "")) as text:
            while line := text.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise too_large(f"a line of {self.path}", MAX_LINE)
                yield line

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers, and with no line feed."""
        return chain.from_iterable(self._filled_blocks())

    @property
    def has_byte_lines(self) -> bool:
        return self.encoding == "utf-8" and "\n" in self.head[:-1]

    def byte_lines(self, counts: Iterator[int]) -> Iterator[tuple[Sequence[int], Any]]:
        """`filled_lines` of JSON objects, not decoded: their numbers and the lines, in batches of
        at most these `counts`.
        """
        import numpy as np

        number, line_size = 1, len(self.head) / self.head.count("\n")
        with open_bytes(self.path) as file:
            for count in counts:
                data = file.read(min(int(0.9 * count * line_size) + 1, MOST_BATCHED))
                if not data:
                    return
                data += file.readline(MAX_LINE)
                codes = np.frombuffer(data, np.uint8)
                starts = np.append(0, np.flatnonzero(codes[:-1] == ord("\n")) + 1)
                if len(data) - starts[-1] >= MAX_LINE:
                    raise too_large(f"a line of {self.path}", MAX_LINE)
                numbers = range(number, number := number + len(starts))
                line_size = len(data) / len(starts)
                if len(starts) <= count and (codes.take(starts) == ord("{")).all():
                    yield numbers, Lines(data)
                    continue
                lines = zip(numbers, BytesIO(data), strict=True)
                filled = (it for it in lines if it[1].decode(errors="replace").strip())
                while some := list(islice(filled, count)):
                    yield tuple(zip(*some, strict=True))  # type: ignore[misc]

    def _filled_blocks(self) -> Iterator[Iterator[tuple[int, str]]]:
        """Cutting up a block is several times quicker than reading its lines one by one."""
        number = 1
        with self.open("\n" if "\n" in self.head[:-1] else None) as text:
            while block := text.read(BLOCK):
                lines = block.split("\n")
                lines[-1] += text.readline(MAX_LINE - len(lines[-1]))
                if len(lines[-1]) == MAX_LINE:
                    raise too_large(f"a line of {self.path}", MAX_LINE)
                lines[-1] = lines[-1].removesuffix("\n")
                yield compress(enumerate(lines, number), map(str.strip, lines))
                number += len(lines)
