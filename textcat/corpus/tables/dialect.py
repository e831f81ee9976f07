"""Infer how a CSV or TSV file is written: its line ending, delimiter and quote.

The shares and counts below are rules of thumb, not fitted to data; the cases that they must get
right are in tests/corpus/test_formats.py and test_rows.py.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from textcat.corpus.files import MAX_LINE, TextFile
from textcat.corpus.names import is_side, role_of
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.delimited import Dialect, NumberedRecord, cut_records
from textcat.corpus.tables.header import HEAD_ROWS, TITLE_ROWS, find_header, first_label_cell
from textcat.corpus.tables.records import RawTable
from textcat.errors import CorpusError

DELIMITERS = "\t;,|"  # in the order in which they are less likely to be part of a text
EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
ESCAPED_CELL = re.compile(r'(?:^|\t)"[^"\t]*(?:""[^"\t]*)+"(?:\t|\r?$)')


def recognises(head: str) -> bool:
    """Without a table's suffix, only tabs count, and nearly every row must have them."""
    rows = _rows(_head_lines(head), Dialect("\t"))
    filled = Counter(sum(map(bool, map(str.strip, row))) > 1 for row in rows)
    width, share = _usual_width(rows)
    even = width > 1 and (share > 0.7 or bool(first_label_cell(rows)))
    return filled[True] > max(1, 2 * filled[False]) and even


def open_text(file: TextFile, options: ReadOptions) -> RawTable:
    csv.field_size_limit(MAX_LINE)
    hint = EXCEL_HINT.match(file.head)
    newline = _newline(file.head)
    lines = _head_lines(file.head)[bool(hint) :]
    dialect = _dialect(lines, options.delimiter or (hint[1] if hint else _delimiter(lines)))

    def all_records() -> Iterator[NumberedRecord]:
        return cut_records(islice(file.lines(newline), bool(hint), None), dialect, 1 + bool(hint))

    head = dict(islice(all_records(), HEAD_ROWS))
    if not any(isinstance(record, list) for record in head.values()):
        raise CorpusError(f"{file.path}: {next(iter(head.values()), 'it has no rows; fill it')}")
    rows = {line: row if isinstance(row, list) else [row] for line, row in head.items()}
    header = find_header(file.path, rows, options)
    format = "TSV" if dialect.delimiter == "\t" and dialect.width > 1 else "CSV"
    table = header.table(file.path, format, lambda: header.below(all_records()))
    return replace(table, delimiter=dialect.delimiter, quote=dialect.quote)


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


class DelimiterScore(NamedTuple):
    """The evidence for a delimiter. Fields are compared in order, so the first counts most."""

    flawless: bool  # a header on the first line, and every row as wide
    known_names: int
    even_share: float  # of rows with the usual width
    borders: int  # lines in which it borders the longest cell, which is likely the text


def _delimiter(lines: list[str]) -> str:
    """The likeliest. clevercsv was tried: it picks the labels' separator, or a text's commas."""
    borders = Counter(mark for line in lines[:HEAD_ROWS] for mark in _around_text(line))

    def score(delimiter: str) -> DelimiterScore:
        rows = _rows(lines, _dialect(lines, delimiter))
        known = [_known_names(row) for row in rows[:TITLE_ROWS]] or [0]
        width, share = _usual_width(rows)
        flawless = known[0] > 0 and share == 1
        if share < 1 and first_label_cell(rows):
            share = 1  # such rows differ in width
        tight = sum(line.count(delimiter) > line.count(f"{delimiter} ") for line in lines)
        if delimiter == "\t":
            share += 0.25  # texts and titles seldom hold tabs
        elif 2 * tight < len(rows) and not all(row and is_side(row[0]) for row in rows):
            share = 0  # with a space after it, it is punctuation
        return DelimiterScore(flawless, max(known), share if width > 1 else 0, borders[delimiter])

    found = [mark for mark in DELIMITERS if mark == "\t" or any(mark in line for line in lines)]
    scores = {delimiter: score(delimiter) for delimiter in found}
    best = max(scores, key=scores.__getitem__)
    first = next((line.strip().strip('"') for line in lines if line.strip()), "")
    one_column = role_of(first) is not None and not set(first) & set(DELIMITERS)
    if scores[best].known_names or (scores[best].even_share > 0.6 and not one_column):
        return best
    # Rows may leave out their last, blank cells; otherwise this is one column of texts.
    header = [mark for mark in DELIMITERS if any(map(role_of, first.split(mark)[:9]))]
    return next((mark for mark in header if mark in first), "\t")


def _known_names(row: list[str]) -> int:
    """How many roles the row's cells name, as a header's do. One alone may be chance."""
    count = len({role_of(cell) for cell in row if len(cell) < 30} - {None})
    return count if count > 1 else 0


def _around_text(line: str) -> set[str]:
    """The marks on either side of a line's longest stretch. One before a space is punctuation."""
    pieces = re.split(f"([{DELIMITERS}])(?! )", line)
    at = pieces.index(max(pieces[::2], key=len))
    return {*pieces[at - 1 : at], *pieces[at + 1 : at + 2]}


def _quoted_lines(lines: list[str], delimiter: str, quote: str) -> int:
    """How many of the first lines have a cell that starts and ends with the quote."""
    mark = re.escape(delimiter)
    starts, ends = re.compile(f"(?:^|{mark}) ?{quote}"), re.compile(rf"{quote}(?:{mark}|\s*$)")
    opened = (starts.search(line) for line in lines[:HEAD_ROWS] if quote in line)
    return sum(bool(ends.search(found.string, found.end())) for found in opened if found)


def _breaks_in_a_cell(lines: list[str]) -> bool:
    """Spreadsheets end a row with CRLF, and a line inside a quoted cell with a line feed alone."""
    first = next((line for line in lines[:-1] if not line.endswith("\r\n")), "")
    return first.count('"') % 2 == 1 and lines[0].endswith("\r\n")


def _dialect(lines: list[str], delimiter: str) -> Dialect:
    """Many TSV writers never quote, so that a quote at the start of a cell is only text."""
    rows = _rows(lines, Dialect(delimiter))
    if (singly := _quoted_lines(lines, delimiter, "'")) > _quoted_lines(lines, delimiter, '"'):
        # An apostrophe is common in text, so it must mend the rows, or quote most of them.
        other = _rows(lines, Dialect(delimiter, quote="'"))
        (width, share), usual = _usual_width(other), _usual_width(rows)[1]
        if share > usual or (singly * 2 > len(other) and other.count([]) * 2 < len(other)):
            return Dialect(delimiter, width, "'")
    if delimiter == "\t":
        width, share = _usual_width(rows)
        if share == 1 and (any(map(ESCAPED_CELL.search, lines)) or _breaks_in_a_cell(lines)):
            return Dialect(delimiter, width, escapes=True)
        bare_rows = _rows(lines, Dialect(delimiter, quote=None))
        width, share = _usual_width(bare_rows)
        quoted_rows = rows[: len(bare_rows)]
        if share == 1 and list(map(len, quoted_rows)) != list(map(len, bare_rows)):
            return Dialect(delimiter, width, None)
    return Dialect(delimiter, _usual_width(rows)[0])
