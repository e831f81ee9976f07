"""Stream the rows of any table, labelled or not.

    table = open_table(path, options)
    for chunk in table.chunks():            # cheap: one process cuts
        rows = table.layout.parse(chunk)    # the work: layout and chunk can be pickled

`formats.is_table(path)` says whether a path is a table or a document.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple

from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.tables.cells import as_text, decoded
from textcat.corpus.tables.columns.profile import Profile
from textcat.corpus.tables.columns.text_and_id import (
    find_id_column,
    find_text_columns,
    with_late_keys,
)
from textcat.corpus.tables.formats import open_source
from textcat.corpus.tables.source import Cells, Place, Source, phrase
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

SAMPLE_ROWS = 500
CHUNK_CHARACTERS = 8_000_000
CELL_CHARACTERS = 30  # what a cell costs beside its text


class Row(NamedTuple):
    """A malformed row has a `problem`, its number as id, and no text."""

    id: Any  # the row's own, in its own type; else `number`
    text: str
    cells: Cells
    number: int  # from 1, not counting the header or blank rows
    place: Place  # see Layout.where
    problem: str | None = None


class Chunk(NamedTuple):
    first_number: int
    records: list[tuple[Place, Any]]  # exactly one for each row


@dataclass(frozen=True)
class Layout:
    """How records become rows. A numeric table has `feature_columns`, and no text."""

    parse_record: Callable[[Any], Cells]
    unit: str
    text_columns: tuple[str, ...]
    id_column: str | None
    feature_columns: tuple[str, ...] = ()
    keys_seen: frozenset[str] | None = None  # where later rows may have keys that hold text

    def parse(self, chunk: Chunk) -> list[Row]:
        """One row for each record; never raises for a bad one."""
        parse_record, id_column = self.parse_record, self.id_column
        rows = []
        for number, (place, record) in enumerate(chunk.records, chunk.first_number):
            try:
                cells = parse_record(record)
                text = self._text(cells)
                own = None if id_column is None else cells.get(id_column)
                if type(own) is str:
                    decoded(own)
            except ValueError as error:
                rows.append(Row(number, "", {}, number, place, str(error)))
                continue
            rows.append(Row(number if own in (None, "") else own, text, cells, number, place))
        return rows

    def _text(self, cells: Cells) -> str:
        columns = self.text_columns
        if self.keys_seen is not None and not self.keys_seen.issuperset(cells):
            columns = with_late_keys(columns, tuple(k for k in cells if k not in self.keys_seen))
        if len(columns) == 1:
            return decoded(as_text(cells.get(columns[0])))
        return decoded("\n".join(filter(None, [as_text(cells.get(column)) for column in columns])))

    def matrix(self, rows: list[Row]) -> Any:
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
        places = np.array(columns, np.int32), np.array(starts, np.int32)
        matrix = sparse.csr_array(
            (np.array(values, np.float32), *places), (len(rows), len(position))
        )
        matrix.sort_indices()
        return matrix

    def where(self, place: Place) -> str:
        """Such as "line 7"."""
        return phrase(self.unit, place)


@dataclass(frozen=True)
class Table:
    """`columns` are distinct; those of a table with no header are "1", "2" and so on."""

    path: Path
    source: Source
    columns: tuple[str, ...]  # for JSON, the keys of the first rows: see all_columns
    sample: list[Cells]  # the first rows
    layout: Layout

    @property
    def description(self) -> str:
        """Such as "CSV with text from title + body, ids from id"."""
        layout = self.layout
        if layout.feature_columns:
            return f"{self.source.format} with {len(layout.feature_columns):,} features"
        text = " + ".join(map(self.name, layout.text_columns))
        ids = f", ids from {self.name(layout.id_column)}" if layout.id_column else ""
        return f"{self.source.format} with text from {text}{ids}"

    def name(self, column: str) -> str:
        return quoted(column) if self.source.has_header else f"column {column}"

    def where(self, row: Row) -> str:
        return self.source.where(self.path, row.place)

    def chunks(self, size: int = 1000) -> Iterator[Chunk]:
        """At most `size` rows each; fewer where rows are long."""
        texts = self.layout.text_columns
        width = sum(len(as_text(row.get(column))) for row in self.sample for column in texts)
        width += CELL_CHARACTERS * sum(map(len, self.sample))
        size = max(1, min(size, CHUNK_CHARACTERS * len(self.sample) // (width or 1)))
        records, number = self.source.records(), 1
        while batch := list(islice(records, size)):
            yield Chunk(number, batch)
            number += len(batch)

    def rows(self) -> Iterator[Row]:
        for chunk in self.chunks():
            yield from self.layout.parse(chunk)

    def all_columns(self) -> tuple[str, ...]:
        """With the keys that only later JSON rows have, at the price of reading them."""
        return self.source.columns or _keys(well_formed(self.source))


def open_table(path: Path, options: ReadOptions = DEFAULTS) -> Table:
    """Find the format and the columns. CorpusError if the file as a whole cannot be read."""
    return table_of(path, open_source(path, options), options)


def table_of(path: Path, source: Source, options: ReadOptions) -> Table:
    if source.feature_columns:
        layout = Layout(source.parse, source.unit, (), None, source.feature_columns)
        return Table(
            path, source, source.columns or (), list(islice(well_formed(source), 10)), layout
        )
    sample = _first_rows(source)
    if not sample:
        raise CorpusError(_why_no_rows(path, source))
    if len(sample) == 1 and all(isinstance(value, list | dict) for value in sample[0].values()):
        raise CorpusError(
            f"{path} has no object with a text for each row; "
            "export it as JSON Lines (in pandas, orient='records')"
        )
    columns = source.columns or _keys(sample)
    if not source.columns and not {*options.text_columns, *options.label_columns} <= {*columns}:
        columns = _keys(well_formed(source))
    profile = Profile(path, columns, sample, source.has_header)
    texts = find_text_columns(profile, options)
    id_column = find_id_column(profile, options, texts)
    keys_seen = None if source.columns or options.text_columns else frozenset(columns)
    layout = Layout(source.parse, source.unit, texts, id_column, keys_seen=keys_seen)
    return Table(path, source, columns, sample, layout)


def well_formed(source: Source) -> Iterator[Cells]:
    for _, record in source.records():
        with suppress(ValueError):
            yield source.parse(record)


def _first_rows(source: Source) -> list[Cells]:
    rows, size = [], 0
    for cells in islice(filterfalse(source.is_total, well_formed(source)), SAMPLE_ROWS):
        rows.append(cells)
        size += sum(len(value) for value in cells.values() if type(value) is str)
        if size > CHUNK_CHARACTERS:
            break
    return rows


def _keys(rows: Iterable[Cells]) -> tuple[str, ...]:
    merged: Cells = {}
    for row in rows:
        merged.update(row)
    return tuple(merged)


def _why_no_rows(path: Path, source: Source) -> str:
    for place, record in source.records():
        try:
            source.parse(record)
        except ValueError as error:
            return f"{source.where(path, place)}: {error}"
    return f"{path} has no rows; name a table with a row for each document"
