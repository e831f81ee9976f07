"""Infer where the header of a CSV file or a worksheet is, if it has one.

Each column votes on whether a row is unlike the values below it. The votes' weights are rules
of thumb, not fitted to data; tests/corpus/test_columns.py holds the cases that they must get right.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from textcat.corpus.names import LABEL_ROLES, Role, hinted_role, is_side, role_of
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.profile import ColumnProfile, parts_of
from textcat.corpus.tables.records import NUMBER, Cells, Place, RawTable, as_flag, as_text
from textcat.corpus.wording import counted
from textcat.errors import CorpusError

HEAD_ROWS = 200  # that the inference looks at
TITLE_ROWS = 20  # the header is among these; a report may have a title and notes above it

Records = Iterator[tuple[Place, Any]]


class Header(NamedTuple):
    columns: tuple[str, ...]  # distinct; "1", "2" and so on where there is no header
    cells: list[str] | None = None  # as written; None where there is no header
    place: int | None = None  # its line or row
    rows_above: int = 0
    gathers: bool = False  # whether the last column is a list of all the cells from there on

    def below(self, records: Records) -> Records:
        """The rows of data. Files that were concatenated repeat the header among them."""
        rest = islice(records, self.rows_above + (self.cells is not None), None)
        return (record for record in rest if record[1] != self.cells)

    def table(self, path: Path, format: str, records: Callable[[], Records]) -> RawTable:
        parse = partial(_gathered if self.gathers else _cells_by_column, self.columns)
        skipped = f"skipped {counted(self.rows_above, 'row')} above the header"
        notes = (skipped,) if self.rows_above else ()
        return RawTable(path, format, records, parse, self.columns, self.place, True, notes=notes)


def _gathered(columns: tuple[str, ...], record: Sequence[Any] | str) -> Cells:
    if not isinstance(record, str):
        last = len(columns) - 1
        record = [*record[:last], list(filter(None, map(as_text, record[last:]))) or ""]
    return _cells_by_column(columns, record)


def _cells_by_column(columns: tuple[str, ...], record: Sequence[Any] | str) -> Cells:
    """A record is a list of cells, or a message about a row that could not be cut."""
    if isinstance(record, str):
        raise ValueError(record)
    missing = len(columns) - len(record)
    if missing > 0:
        record = [*record, *[""] * missing]
    elif missing and any(map(as_text, record[len(columns) :])):
        raise ValueError(
            f"it has {len(record)} cells where the table has {len(columns)} columns; "
            'put "quotes" around a cell that holds the delimiter'
        )
    return dict(zip(columns, record, strict=False))


def find_header(path: Path, rows: Mapping[int, Sequence[Any]], options: ReadOptions) -> Header:
    """`rows` are the first that are not blank, by their numbers."""
    grid, places = [list(map(as_text, row)) for row in rows.values()], list(rows)
    if options.header and options.header not in rows:
        raise CorpusError(f"{path} has no header at {options.header}; correct --header")
    if options.header is None:
        at = _header_row(grid, options)
    else:
        at = places.index(options.header) if options.header else None
    if at is not None:
        last, below = len(grid[at]) - 1, grid[at + 1 :]
        runs_on = role_of(grid[at][last]) in LABEL_ROLES and any(any(r[last + 1 :]) for r in below)
        gathers = runs_on and first_label_cell(below) == last
        return Header(_distinct(grid[at]), grid[at], places[at], at, gathers)
    width = Counter(map(len, grid)).most_common(1)[0][0]
    used = max(at + 1 for row in grid for at, cell in enumerate(row) if cell)
    first = first_label_cell(grid)
    gathers = bool(first) and options.label_columns in ((), (str(first + 1),))
    numbers = range(1, 1 + (first + 1 if gathers else used if first else min(width, used)))
    return Header(tuple(map(str, numbers)), gathers=gathers)


def first_label_cell(grid: list[list[str]]) -> int:
    """Where the labels start if rows have a text and then a cell for each label; otherwise 0."""
    rows = [row for row in grid if len(row) > 1]
    if not rows or max(map(len, rows)) < 3:
        return 0
    text = Counter(row.index(max(row, key=len)) for row in rows).most_common(1)[0][0]
    tails = [[cell for cell in row[text + 1 :] if cell] for row in rows]
    several = [tail for tail in tails if len(tail) > 1]
    if not several or any(len(set(tail)) < len(tail) for tail in several):
        return 0
    if text == 1 and len(rows) == len(grid) and all(is_side(row[0]) for row in rows):
        return 2  # Google AutoML
    # The later cells hold what the first do. An unquoted text's pieces would not recur.
    uses, firsts = Counter(chain.from_iterable(tails)), {tail[0] for tail in tails if tail}
    recur = [uses[cell] > 1 for tail in several for cell in tail]
    shared = [cell in firsts for tail in several for cell in tail[1:]]
    alike = sum(recur) > 0.8 * len(recur) and sum(shared) * 2 > len(shared)
    varies = len(set(map(len, tails)) - {0}) > 1
    return text + 1 if alike and varies and len(rows) > 0.9 * len(grid) else 0


def _header_row(grid: list[list[str]], options: ReadOptions) -> int | None:
    asked = {*options.text_columns, *options.label_columns, options.id_column or ""}
    asked = {name.casefold() for name in asked if name and not name.isdigit()}
    filled = [sum(map(bool, row)) for row in grid]
    tops = range(min(TITLE_ROWS, len(grid)))
    # The candidates: the row with most known names, then each that is wider than all above it.
    widest = [at for at in tops if filled[at] > max(filled[:at], default=0)]
    widest = [at for at in widest if filled[at] * 2 > max(filled) or filled[at] == max(filled)]
    known = [_known_names(grid[at], asked) for at in tops]
    best = max(tops, key=known.__getitem__)
    if known[best] < 2 and first_label_cell(grid):
        widest = [0]  # a wider row only has more labels
    for at in [best] * (known[best] > 1) + widest:
        below = [row for row in grid[at + 1 :] if row != grid[at]]
        if _is_header(grid[at], below, known[at]):
            return at
        if at in widest and filled[at] >= sorted(filled)[len(filled) // 2]:
            break
    return None


def _known_names(row: list[str], asked: set[str]) -> int:
    """A point for each role that the row names, and two for each column that an option names."""
    if any(len(cell) > 200 for cell in row):
        return 0
    roles = {role_of(cell) or (len(cell) < 30 and hinted_role(cell)) for cell in row if cell}
    exact = {role_of(cell) for cell in row if cell} - {None, Role.METADATA}
    named = sum(cell.casefold() in asked for cell in row)
    return 2 * named + (len(roles - {None, False}) if exact else 0)


def _is_header(row: list[str], below: list[list[str]], known: int) -> bool:
    """A header is unlike the rows below it, and a first row of data is like them."""
    votes = 0
    for at, cell in enumerate(row):
        if cell:
            column = ColumnProfile("", [other[at] for other in below if at < len(other)])
            votes += _vote(cell, column) if column.values else 0
    names_only = all(len(cell.split()) <= 3 and not NUMBER.fullmatch(cell) for cell in row)
    return votes + 2 * known * (names_only or known > 1) > 0 or (not below and names_only)


def _vote(cell: str, column: ColumnProfile) -> int:
    """Above zero if the cell looks like the column's name."""
    if column.is_flag:
        return -2 if as_flag(cell) is not None or cell.isdigit() else 2
    if column.is_prose:
        words = ColumnProfile("", [cell]).words
        return 1 if words <= 2 else -1 if words > 3 or cell[-1] in ".!" else 0
    own = ColumnProfile("", [cell])
    if column.is_number or column.is_metadata or column.is_list:
        like = own.is_metadata or own.is_list or not any(map(str.isalpha, cell))
        return -2 if like else 2
    if set(parts_of(cell)) & set(column.parts):
        return -3
    digits = all(any(map(str.isdigit, text)) for text in column.texts)
    if digits:
        return -1 if any(map(str.isdigit, cell)) else 1
    # If nearly every value recurs, one that is seen nowhere below is probably the column's name.
    lone = sum(count == 1 for count in Counter(column.parts).values())
    return 1 if lone * 20 < len(column.parts) else 0


def _distinct(cells: list[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for number, cell in enumerate(cells, 1):
        name = base = cell or f"column {number}"
        while name in names:
            copies[base] = copies.get(base, 1) + 1
            name = f"{base} ({copies[base]})"
        names[name] = None
    return tuple(names)
