"""Read a table's rows by following its layout, which `infer.open_table` has worked out.

table = open_table(path, options)
for batch in table.batches():           # cheap, so one process can cut them all
    rows = table.layout.parse(batch)    # the work; the layout and the batch can be pickled
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count, filterfalse, islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from textcat.corpus.label_cells import names_in
from textcat.corpus.labels import RawLabels
from textcat.corpus.names import SIDES, Role, Side, role_of
from textcat.corpus.tables.json_records import parse_line
from textcat.corpus.tables.records import Cells, Place, RawTable, as_flag, as_text, decoded, phrase
from textcat.corpus.wording import printable_name, quoted

# The first batches are small, so that the workers share even a short table.
FIRST_BATCH, FIRST_BATCHES = 1000, 8


class TableRow(NamedTuple):
    """A parsed record. A malformed one has a `problem`, its number as id, and no text."""

    id: Any  # from the id column, in that cell's type; else `number`
    text: str
    cells: Cells
    number: int  # from 1, not counting the header or blank rows
    place: Place
    problem: str | None = None


class RecordBatch(NamedTuple):
    """Consecutive records, not parsed yet."""

    first_number: int
    places: Sequence[Place]
    records: Iterable[Any]


@dataclass(frozen=True)
class LabelColumns:
    names: tuple[str, ...] = ()
    are_flags: bool = False  # whether each is a 0/1 column for the label that it is named after
    plural: bool = False  # whether a name such as "tags" suggests several labels in a cell

    def read(self, cells: Cells) -> RawLabels | None:
        """None for a row that is not labelled yet. ValueError for cells that cannot be labels."""
        only = cells.get(self.names[0]) if len(self.names) == 1 else None
        if type(only) is str and not self.are_flags:
            return _one_cell(only)
        names: tuple[str, ...] = ()
        texts: tuple[str, ...] = ()
        blank, are_flags = True, self.are_flags
        for column in self.names:
            value = cells.get(column)
            if are_flags and value in ("0", 0):
                pass  # nearly every cell, so it is tested first
            elif not are_flags and isinstance(value, (list, dict)):
                names += names_in(value)
                decoded("".join(names))
            elif not (text := as_text(value)):
                continue
            elif not are_flags:
                texts += (decoded(value if isinstance(value, str) else text),)
            elif (flag := as_flag(text)) is None:
                raise ValueError(
                    f"{quoted(text, 40)} in the label column {quoted(column)} is not 0 or 1; "
                    "correct it, or name the label columns with --label-column"
                )
            elif flag:
                names += (decoded(column),)
            blank = False
        return None if blank else RawLabels(names, texts)


@lru_cache(4096)  # most tables have one column of labels, whose cells recur
def _one_cell(cell: str) -> RawLabels | None:
    return RawLabels(cells=(decoded(cell),)) if cell.strip() else None


@dataclass(frozen=True)
class TableLayout:
    """The role of each column that is used. A numeric table has `feature_columns`, and no text."""

    parse_record: Callable[[Any], Cells]
    unit: str  # as in RawTable
    text_columns: tuple[str, ...] = ()
    id_column: str | None = None
    feature_columns: tuple[str, ...] = ()
    keys_seen: frozenset[str] | None = None  # set where later JSON rows may add keys of text
    # These are inferred only for a corpus.
    labels: LabelColumns = LabelColumns()
    split_column: str | None = None
    join_column: str | None = None  # an id that repeats where each label has a row of its own

    @property
    def used(self) -> set[str]:
        """The columns that have a role."""
        single = filter(None, (self.id_column, self.split_column))
        return {*self.text_columns, *self.feature_columns, *self.labels.names, *single}

    def parse(self, batch: RecordBatch) -> list[TableRow]:
        """One row for each record; never raises for a bad one."""
        parse_record, id_column = self.parse_record, self.id_column
        rows = []
        for number, place, record in zip(count(batch.first_number), batch.places, batch.records):
            try:
                cells = parse_record(record)
                text = decoded(self.text(cells))
                own = None if id_column is None else cells.get(id_column)
                if type(own) is str and not own.isascii():
                    decoded(own)
            except ValueError as error:
                rows.append(TableRow(number, "", {}, number, place, str(error)))
                continue
            rows.append(TableRow(number if own in (None, "") else own, text, cells, number, place))
        return rows

    def plain_columns(self, batch: RecordBatch) -> tuple[list[Any], list[str], list[Cells]] | None:
        """The ids, texts and cells that `parse` would give, several times sooner; or None if any
        row is out of the ordinary.
        """
        try:
            # Whatever only `parse_line` could read, or would refuse, raises an error below.
            parse = orjson.loads if self.parse_record is parse_line else self.parse_record
            cells = list(map(parse, batch.records))
            late = self.keys_seen is not None and not set().union(*cells) <= self.keys_seen
            columns = [map(str.strip, map(itemgetter(name), cells)) for name in self.text_columns]
            if late or not columns:
                return None
            rows = map(filter, repeat(None), zip(*columns, strict=True))
            texts = list(map("\n".join, rows) if columns[1:] else columns[0])
            ids: list[Any] = list(range(batch.first_number, batch.first_number + len(cells)))
            if self.id_column is not None:
                ids = list(map(itemgetter(self.id_column), cells))
            if parse is not orjson.loads:  # which has refused bytes that were not decoded
                written = chain(texts, filter(str.__instancecheck__, ids))
                "".join(filterfalse(str.isascii, written)).encode()
        except ValueError, KeyError, TypeError:
            return None
        return None if None in ids or "" in ids else (ids, texts, cells)

    def text(self, cells: Cells) -> str:
        columns = self.text_columns
        if self.keys_seen is not None and not self.keys_seen.issuperset(cells):
            columns = with_late_keys(columns, tuple(k for k in cells if k not in self.keys_seen))
        if len(columns) == 1:
            return as_text(cells.get(columns[0]))
        return "\n".join(filter(None, [as_text(cells.get(column)) for column in columns]))

    def side(self, cells: Cells) -> Side | None:
        column = self.split_column
        return SIDES.get(as_text(cells.get(column)).lower()) if column else None

    def matrix(self, rows: list[TableRow]) -> Any:
        """The features of a numeric table's well-formed rows, as a SciPy CSR array."""
        import numpy as np
        from scipy import sparse

        position = {name: at for at, name in enumerate(self.feature_columns)}
        starts, columns, values = [0], [], []
        for row in rows:
            for name, value in row.cells.items():
                if name in position and value:
                    columns.append(position[name])
                    values.append(value)
            starts.append(len(columns))
        arrays = np.float32(values), np.int32(columns), np.int32(starts)  # type: ignore[arg-type]
        return sparse.csr_array(arrays, (len(rows), len(position))).sorted_indices()

    def where(self, place: Place) -> str:
        """Such as "line 7"."""
        return phrase(self.unit, place)


@lru_cache
def with_late_keys(texts: tuple[str, ...], late: tuple[str, ...]) -> tuple[str, ...]:
    """The text columns of a JSON row with keys that the first rows lacked."""
    titles = [key for key in late if role_of(key) is Role.TITLE]
    return (*titles, *texts, *(key for key in late if role_of(key) is Role.BODY))


@dataclass(frozen=True)
class Table:
    """A file's records together with the layout that turns them into rows."""

    raw: RawTable
    layout: TableLayout
    columns: tuple[str, ...]  # for JSON, only the keys of the first rows
    max_batch: int  # rows; fewer where they are long, to bound a batch's memory

    @property
    def path(self) -> Path:
        return self.raw.path

    @property
    def description(self) -> str:
        """Such as "CSV with text from 'title' + 'body', ids from 'id', labels from 'tags'"."""
        layout, labels = self.layout, list(map(self.name, self.layout.labels.names))
        parts = ["text from " + " + ".join(map(self.name, layout.text_columns))]
        if layout.feature_columns:
            parts = [f"{len(layout.feature_columns):,} features"]
        if layout.id_column:
            parts.append(f"ids from {self.name(layout.id_column)}")
        if layout.labels.are_flags:
            shown = labels if len(labels) <= 8 else [*labels[:3], "...", *labels[-3:]]
            parts.append(f"labels from {len(labels)} columns of 0/1 ({', '.join(shown)})")
        elif labels:
            parts.append("labels from " + " + ".join(labels))
        encoding = "" if self.raw.encoding in (None, "UTF-8") else f" in {self.raw.encoding}"
        return f"{self.raw.format}{encoding} with {', '.join(parts)}"

    @property
    def facts(self) -> dict[str, Any]:
        """What was inferred, each under the name of the option that overrules it."""
        raw, layout = self.raw, self.layout
        return {
            "path": printable_name(str(raw.path)),
            "format": raw.format,
            "encoding": raw.encoding,
            "delimiter": raw.delimiter,
            "quote": raw.quote,
            "header": None if raw.header == "" else raw.header or 0,
            "text_columns": list(layout.text_columns),
            "id_column": layout.id_column,
            "label_columns": list(layout.labels.names),
            "split_column": layout.split_column,
        }

    def name(self, column: str) -> str:
        """The column as messages give it."""
        return quoted(column) if self.raw.has_header else f"column {column}"

    def batches(self, size: int = FIRST_BATCH) -> Iterator[RecordBatch]:
        size, number = min(size, self.max_batch), 1
        sizes = chain(repeat(min(size, FIRST_BATCH), FIRST_BATCHES), repeat(size))
        for places, records in (self.raw.batches or self._batches)(sizes):
            yield RecordBatch(number, places, records)
            number += len(places)

    def _batches(self, sizes: Iterator[int]) -> Iterator[Any]:
        records = self.raw.records()
        while batch := list(islice(records, next(sizes))):
            yield zip(*batch, strict=True)

    def rows(self) -> Iterator[TableRow]:
        for batch in self.batches():
            yield from self.layout.parse(batch)
