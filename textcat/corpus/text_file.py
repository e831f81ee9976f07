"""A file of text in any encoding, gzipped or not, a line at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import IO

from textcat.corpus.compressed import damaged, open_bytes, too_large
from textcat.corpus.extract.decode import NotTextError, encoding_of
from textcat.corpus.extract.limits import MB
from textcat.errors import CorpusError

MAX_LINE = 64 * MB


class TextFile:
    """A text file that can be read many times. Undecodable bytes come out as lone surrogates."""

    def __init__(self, path: Path, head_only: bool = False) -> None:
        self.path = path
        with open_bytes(path) as file:
            try:
                self.encoding = encoding_of(BytesIO(file.read(MB // 4)) if head_only else file)
            except NotTextError as error:
                raise CorpusError(f"{path}: {error}; save it as CSV or JSON Lines") from error
        with self.open() as text:
            self.head = text.read(MB // 4)

    @contextmanager
    def open(self, newline: str = "\n") -> Iterator[IO[str]]:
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
        """The lines that are not blank, with their numbers."""
        return (item for item in enumerate(self.lines(), 1) if not item[1].isspace())
