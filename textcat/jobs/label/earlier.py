"""An earlier output of `label` as an input: its documents are labelled again, and textcat's
columns take the place of those that it wrote before.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import groupby, islice, takewhile
from pathlib import Path
from typing import Any, cast

from textcat.corpus import review_table
from textcat.corpus.corrections import joined_cells, texts_in
from textcat.corpus.extract.documents import read_files
from textcat.corpus.extract.extracted import NO_TEXT, Extracted, failed
from textcat.corpus.options import ReadOptions
from textcat.corpus.review_edits import SAMPLE_ROWS, has_json_topics
from textcat.corpus.review_table import CELL_LIMIT, HASH, text_hash
from textcat.corpus.tables.formats import is_table, open_raw_table
from textcat.corpus.tables.infer import infer_table
from textcat.corpus.tables.records import Cells, RawTable, as_text
from textcat.corpus.tables.table import Table, TableLayout
from textcat.errors import CorpusError
from textcat.jobs.label.batches import TABLE_ROW, Batch, Input, batches_of, open_input
from textcat.jobs.label.held_rows import HeldBatch, Row
from textcat.jobs.label.outputs import JSON_FIELDS

FILES_KEPT = 8  # archives and mailboxes, whose members are asked for one by one


@dataclass(frozen=True)
class EarlierOutput(Table):
    """As a `Table` it has only the user's own columns."""

    whole: RawTable
    ours: dict[str, str]  # the header of each of textcat's columns
    options: ReadOptions

    @property
    def description(self) -> str:
        return "an earlier output, whose documents are labelled again"

    def held_batches(self, size: int) -> Iterator[HeldBatch]:
        rows = self._rows()
        while batch := list(islice(rows, min(size, self.max_batch))):
            yield HeldBatch(batch)

    def _rows(self) -> Iterator[Row]:
        documents = lru_cache(FILES_KEPT)(partial(_documents_in, ocr=self.options.ocr_languages))
        originals = lru_cache(1)(_rows_by_hash)
        for number, (place, record) in enumerate(self.whole.records(), 1):
            try:
                whole, cells = self.whole.parse(record), self.raw.parse(record)
            except ValueError as error:
                yield Row(number, failed(f"{self.whole.where(place)}: {error}"), {}, "")
                continue
            ours = {name: whole.get(column) for name, column in self.ours.items()}
            id = ours.get("id", cells.get(self.layout.id_column or ""))
            source, digest = (as_text(ours.get(name)) for name in ("source", "hash"))
            row = review_table.parse_row_source(source)
            if source and not row:
                document = _document(source, documents)
            else:
                chosen = self.options.text_columns or not row
                text = self.layout.text(cells) if chosen else _text(cells, source)
                # A workbook cuts long cells, and a person may have deleted the text's column.
                maybe_cut = not text or len(text) >= CELL_LIMIT // 2
                if row and digest and not chosen and maybe_cut and text_hash(text) != digest:
                    text = originals(row[0], tuple(row[2])).get(digest, text)
                document = Extracted(text, file_type=TABLE_ROW) if text else _without_text(ours)
            yield Row(number if id in (None, "") else id, document, cells, source)


def open_any_input(path: Path, options: ReadOptions, alone: bool) -> Input:
    """As `open_input`. Only an earlier output, or a table with a fault, is opened twice."""
    try:
        given = open_input(path, options, alone=True)
    except CorpusError:
        return _open_output(path, options) or open_input(path, options, alone)
    is_output = isinstance(given, Table) and _is_output(given.raw)
    return (_open_output(path, options) if is_output else None) or given


def _open_output(path: Path, options: ReadOptions) -> EarlierOutput | None:
    """None if `label` did not write this file."""
    try:
        whole = open_raw_table(path, options) if is_table(path) else None
        if whole is None or not _is_output(whole):
            return None
    except CorpusError:  # reading it as a table will say why
        return None
    theirs, ours = users_part(whole)
    try:
        table = infer_table(theirs, options)
    except CorpusError as error:
        if "source" not in ours:
            raise CorpusError(
                f"{path} is an output of `textcat label` that holds no texts; name its documents"
            ) from error
        if options.text_columns:
            raise
        ids = next((name for name in theirs.all_columns() if name.casefold() == "id"), None)
        table = Table(theirs, TableLayout(theirs.parse, theirs.unit, id_column=ids), (), 100)
    if not whole.is_grid:
        table = replace(table, layout=replace(table.layout, id_column="id"))
    return EarlierOutput(
        table.raw, table.layout, table.columns, table.max_batch, whole, ours, options
    )


def any_batches(
    inputs: Iterable[Input], own_files: list[Path], size: int, ocr: str | None
) -> Iterator[Batch | HeldBatch]:
    """As `batches_of`, where some inputs may be earlier outputs."""
    for earlier, some in groupby(inputs, lambda given: isinstance(given, EarlierOutput)):
        if earlier:
            for output in cast(Iterable[EarlierOutput], some):
                yield from output.held_batches(size)
        else:
            yield from batches_of(some, own_files, size, ocr)


def _is_output(table: RawTable) -> bool:
    if table.feature_columns:
        return False
    if not table.is_grid:
        return has_json_topics(table)
    ours = review_table.find_columns(table.columns or ())
    # An audit's table has hashes too, but only the start of each text.
    if "hash" not in ours or not ours.keys() & {"status", "scores", "source"}:
        return False
    rows = islice(table.well_formed(), SAMPLE_ROWS)
    return any(HASH.fullmatch(as_text(row.get(ours["hash"][0]))) for row in rows)


def users_part(output: RawTable) -> tuple[RawTable, dict[str, str]]:
    """The table without textcat's columns, and the headers of those."""
    if output.is_grid:
        columns = output.columns or ()
        ours = review_table.written_columns(columns)
        unescape = str if output.unit == "row" else review_table.unescape_cell
        names = {name: unescape(name) for name in columns if name not in ours.values()}
        parse = partial(_own_cells, output.parse, names, unescape)
        return replace(output, columns=tuple(names.values()), parse=parse), ours
    first = next(cells for cells in output.well_formed() if "topics" in cells)
    # Textcat's fields come first, and the user's follow.
    after = list(first)[list(first).index("topics") + 1 :]
    added = list(takewhile(partial(_is_ours, first), after))
    ours = {name: name for name in (*JSON_FIELDS, *added)}
    return replace(output, parse=partial(_own_fields, output.parse, frozenset(ours))), ours


def _is_ours(row: Cells, field: str) -> bool:
    value = row[field]
    if field == "source":
        name = as_text(row.get("id")).rpartition("/")[2]
        return bool(review_table.parse_row_source(as_text(value))) or (
            Path(as_text(value)).is_absolute() and as_text(value).endswith(name)
        )
    if field == "confidence":
        return isinstance(value, float)
    return field == "decided_by" and value in ("person", "model")


def _own_cells(
    parse: Callable[[Any], Cells],
    names: dict[str, str],
    unescape: Callable[[str], str],
    record: Any,
) -> Cells:
    cells = parse(record)
    own = ((name, cells.get(column)) for column, name in names.items())
    return {name: unescape(cell) if isinstance(cell, str) else cell for name, cell in own}


def _own_fields(parse: Callable[[Any], Cells], ours: frozenset[str], record: Any) -> Cells:
    """`input_labels` is `labels` again, so that it does not gain a prefix each time."""
    own = {name: value for name, value in parse(record).items() if name not in ours}
    plain = {name: re.sub("^input_", "", name) for name in own}
    return {plain[name] if plain[name] in ours else name: value for name, value in own.items()}


def _text(cells: Cells, source: str) -> str:
    return joined_cells({name: as_text(cell) for name, cell in cells.items()}, source)[0]


def _without_text(ours: Cells) -> Extracted:
    if as_text(ours.get("status")) == "error":
        return failed(as_text(ours.get("reason")) or NO_TEXT)
    if as_text(ours.get("hash")):
        return failed("its text is gone from this table and from its source; put it back")
    return Extracted(status="empty", reason=NO_TEXT, file_type=TABLE_ROW)


def _document(source: str, documents: Callable[[str], dict[str, Extracted]]) -> Extracted:
    """A member's source is its file's path, `#` and its part. Either may hold `#` itself."""
    ends = [found.start() for found in re.finditer("#", source)]
    for end in (len(source), *ends):
        with suppress(OSError, ValueError):
            if Path(source[:end]).is_file() and source in (found := documents(source[:end])):
                return found[source]
    return failed(f"its document is gone; put it back at {json.dumps(source, ensure_ascii=False)}")


def _documents_in(path: str, ocr: str | None) -> dict[str, Extracted]:
    return dict(read_files([str(Path(path).absolute())], ocr))


def _rows_by_hash(path: str, columns: tuple[str, ...]) -> dict[str, str]:
    with suppress(CorpusError):
        return {text_hash(text): text for text in texts_in(Path(path), columns, None)}
    return {}
