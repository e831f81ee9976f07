"""CSV and TSV: infer the delimiter and the quoting, then cut the lines into cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from textcat.corpus.files import MAX_LINE, TextFile
from textcat.corpus.names import role_of
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.header import HEAD_ROWS, TITLE_ROWS, ByColumn, find_header
from textcat.corpus.tables.records import RawTable
from textcat.errors import CorpusError

DELIMITERS = "\t;,|"  # in the order in which they are less likely to be part of a text
EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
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


def recognises(head: str) -> bool:
    """In a file of another name: only tabs, and in nearly every row."""
    rows = _rows(_head_lines(head), Dialect("\t"))
    filled = Counter(sum(map(bool, map(str.strip, row))) > 1 for row in rows)
    width, share = _usual_width(rows)
    return filled[True] > max(1, 2 * filled[False]) and width > 1 and share > 0.7


def open_text(file: TextFile, options: ReadOptions) -> RawTable:
    csv.field_size_limit(MAX_LINE)
    hint = EXCEL_HINT.match(file.head)
    newline = _newline(file.head)
    lines = _head_lines(file.head)[bool(hint) :]
    dialect = _dialect(lines, hint[1] if hint else _delimiter(lines))

    def all_records() -> Iterator[Record]:
        return cut_records(islice(file.lines(newline), bool(hint), None), dialect, 1 + bool(hint))

    head = [record for _, record in islice(all_records(), HEAD_ROWS)]
    if not any(isinstance(record, list) for record in head):
        raise CorpusError(f"{file.path}: {head[0] if head else 'it has no rows; fill it'}")
    header = find_header([row if isinstance(row, list) else [row] for row in head], options)

    return RawTable(
        file.path,
        "TSV" if dialect.delimiter == "\t" and dialect.width > 1 else "CSV",
        lambda: header.data(all_records()),
        ByColumn(header.columns),
        header.columns,
        has_header=header.cells is not None,
        is_grid=True,
        notes=header.notes,
    )


def _newline(head: str) -> str:
    """Old Mac files end rows with a carriage return, and may have line feeds in quoted cells."""
    unquoted = re.sub(r'"[^"]*"', "", head).replace("\r\n", "\n")
    return "\r" if unquoted.count("\r") > 10 * unquoted.count("\n") else "\n"


def _head_lines(head: str) -> list[str]:
    """Without the last line of a long head, which is cut short."""
    newline = _newline(head)
    lines = [line + newline for line in head.split(newline)]
    return lines[:-1][:1000] if len(head) > 100_000 and len(lines) > 1 else lines[:1000]


def _rows(lines: list[str], dialect: Dialect) -> list[list[str]]:
    """A row that cannot be cut has no cells."""
    records = islice(cut_records(lines, dialect), HEAD_ROWS)
    return [record if isinstance(record, list) else [] for _, record in records]


def _usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it."""
    counts = Counter(map(len, filter(None, rows)))
    width = max(counts, key=lambda width: (counts[width], width), default=0)
    return width, counts[width] / (len(rows) or 1)


class Merit(NamedTuple):
    """Of a delimiter, the weightiest first."""

    flawless: bool  # a header on the first line, and every row as wide
    known_names: int
    even_share: float  # of rows with the usual width
    borders: int  # lines in which it stands beside the text


def _delimiter(lines: list[str]) -> str:
    """Not by clevercsv, which takes the mark between labels, or a text's commas, for it."""
    borders = Counter(mark for line in lines[:HEAD_ROWS] for mark in _around_text(line))

    def merit(delimiter: str) -> Merit:
        rows = _rows(lines, _dialect(lines, delimiter))
        known = [_known_names(row) for row in rows[:TITLE_ROWS]] or [0]
        width, share = _usual_width(rows)
        flawless = known[0] > 0 and share == 1
        tight = sum(line.count(delimiter) > line.count(f"{delimiter} ") for line in lines)
        if delimiter == "\t":
            share += 0.25  # texts and titles seldom hold tabs
        elif 2 * tight < len(rows):
            share = 0  # with a space after it, it is punctuation
        return Merit(flawless, max(known), share if width > 1 else 0, borders[delimiter])

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    first = next((line.strip().strip('"') for line in lines if line.strip()), "")
    one_column = role_of(first) is not None and not set(first) & set(DELIMITERS)
    if merits[best].known_names or (merits[best].even_share > 0.6 and not one_column):
        return best
    # Rows may leave out their last, blank cells; otherwise this is one column of texts.
    header = [mark for mark in DELIMITERS if any(map(role_of, first.split(mark)[:9]))]
    return next((mark for mark in header if mark in first), "\t")


def _known_names(row: list[str]) -> int:
    """How many kinds of column it names. One alone may be chance."""
    count = len({role_of(cell) for cell in row if len(cell) < 30} - {None})
    return count if count > 1 else 0


def _around_text(line: str) -> set[str]:
    """The marks on either side of a line's longest stretch. One before a space is punctuation."""
    pieces = re.split(f"([{DELIMITERS}])(?! )", line)
    at = pieces.index(max(pieces[::2], key=len))
    return {*pieces[at - 1 : at], *pieces[at + 1 : at + 2]}


def _dialect(lines: list[str], delimiter: str) -> Dialect:
    """Many TSV writers never quote, so that a quote at the start of a cell is only text."""
    rows = _rows(lines, Dialect(delimiter))
    if delimiter == "\t":
        bare_rows = _rows(lines, Dialect(delimiter, quoted=False))
        width, share = _usual_width(bare_rows)
        quoted_rows = rows[: len(bare_rows)]
        if share == 1 and list(map(len, quoted_rows)) != list(map(len, bare_rows)):
            return Dialect(delimiter, width, quoted=False)
    return Dialect(delimiter, _usual_width(rows)[0])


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
