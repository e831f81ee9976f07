"""Cut delimited lines into cells, so that a stray quote costs one row at most."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

BAD_QUOTE = 'a quote is not closed, or text follows it; inside a quoted cell, write " as ""'
# The csv module refuses a carriage return in an unquoted cell, so this stands in for it.
CARRIAGE_RETURN = "\ud800"
REREAD_LINES = 200

Record = tuple[int, list[str] | str]
"""The first line's number, and the cells or what is wrong."""


class Dialect(NamedTuple):
    delimiter: str
    width: int = 0  # the usual number of cells, once known
    quoted: bool = True


def cut_records(lines: Iterable[str], dialect: Dialect, number: int = 1) -> Iterator[Record]:
    """Rows that are not blank. After a bad one, reading goes on from its second line."""
    feed = _Feed(lines)
    delimiter = dialect.delimiter
    reader = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    while line := feed.next_line():
        cells: list[str] | str
        if dialect.quoted and '"' in line:
            cells, length = _quoted_record(line, feed, reader, dialect)
        else:
            cells, length = line.rstrip("\r\n").split(delimiter), 1
        if any(map(str.strip, cells)):
            yield number, cells
        number += length


def _quoted_record(
    line: str, feed: "_Feed", reader: Iterator[list[str]], dialect: Dialect
) -> tuple[list[str] | str, int]:
    """The cells, and how many lines they took."""
    feed.start(line)
    try:
        cells = [cell.replace(CARRIAGE_RETURN, "\r") for cell in next(reader)]
    except csv.Error:
        cells = []
    taken = feed.taken
    if dialect.delimiter == "\t" and line.count("\t") + 1 == dialect.width:
        # Two stray quotes must not swallow the whole rows between them.
        swallowed = len(taken) > 1 and dialect.width > 1
        swallowed &= all(row.count("\t") + 1 == dialect.width for row in taken if row.strip())
        if swallowed or not cells:
            feed.give_back()
            return line.rstrip("\r\n").split("\t"), 1
    if not cells:
        feed.give_back()
        return BAD_QUOTE, 1
    return cells, len(taken)


class _Feed:
    """Lines for the csv module, which can be given back."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = iter(lines)
        self.waiting: deque[str] = deque()
        self.taken: list[str] = []
        self.rereading = False

    def next_line(self) -> str:
        return self.waiting.popleft() if self.waiting else next(self.lines, "")

    def start(self, line: str) -> None:
        self.rereading = bool(self.waiting)
        self.waiting.appendleft(line)
        self.taken = []

    def give_back(self) -> None:
        """All of the record but its first line."""
        self.waiting.extendleft(reversed(self.taken[1:]))

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        # Without this bound, a file full of bad quotes would be read to its end from every line.
        if (self.rereading and len(self.taken) > REREAD_LINES) or not (line := self.next_line()):
            raise StopIteration
        self.taken.append(line)
        body = line.rstrip("\r\n")
        if line[-1] == "\r":
            return line
        return body.replace("\r", CARRIAGE_RETURN) + line[len(body) :]
