"""Take back a table that `label` wrote, once a person has corrected or confirmed its rows."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from textcat.corpus import review_table
from textcat.corpus.extract.documents import read_documents
from textcat.corpus.labels import Written, label_key
from textcat.corpus.options import ReadOptions
from textcat.corpus.reading import Reading, counted
from textcat.corpus.tables.cells import as_flag, as_text
from textcat.corpus.tables.source import Source
from textcat.corpus.tables.table import open_table
from textcat.errors import CorpusError


class Correction(NamedTuple):
    labels: tuple[str, ...]
    id: str
    source: str
    cells: dict[str, str]
    table: Path
    where: str


def apply_corrections(tables: dict[Path, Source], reading: Reading) -> None:
    """After all other corpora have been read. Of two tables, the later one wins."""
    corrections: dict[str, Correction] = {}
    for path, source in tables.items():
        corrections |= _reviewed_rows(path, source, reading)
    if corrections and reading.matrices:
        raise CorpusError("corrections apply to texts, not to numeric rows; edit the ARFF file")
    matched = set()
    for index in range(len(reading.ids) if corrections else 0):
        digest = review_table.text_hash(reading.spool.read(index))
        if digest in corrections:
            reading.labels[index] = Written(corrections[digest].labels)
            matched.add(digest)
    new = {digest: row for digest, row in corrections.items() if digest not in matched}
    originals = Originals(set(new))
    for digest, correction in new.items():
        reading.add(correction.id, originals.text(digest, correction), Written(correction.labels))
    if corrections:
        reading.notes.append(
            f"corrections replaced the labels of {counted(len(matched), 'document')}, "
            f"and added {len(new):,}"
        )


def _reviewed_rows(path: Path, source: Source, reading: Reading) -> dict[str, Correction]:
    columns = source.columns or ()
    ours = {name: columns[at] for name, at in (review_table.find_columns(columns) or {}).items()}
    unescape = str if source.unit == "row" else review_table.unescape_cell
    found: dict[str, Correction] = {}
    for number, (place, record) in enumerate(source.records(), 1):
        where = source.where(path, place)
        try:
            cells = {unescape(k): unescape(as_text(v)) for k, v in source.parse(record).items()}
        except ValueError as error:
            raise CorpusError(f"{where}: {error}") from None
        row = {name: cells[column] for name, column in ours.items()}
        labels = tuple(review_table.labels_from_cell(row["labels"]))
        changed = _keys(labels) != _keys(review_table.labels_from_cell(row["predicted"]))
        # An unticked box, or a "no", confirms nothing.
        confirmed = row["confirmed"] and as_flag(row["confirmed"]) is not False
        if not (changed or confirmed):
            reading.leave_out("row", "left out as neither corrected nor confirmed", where)
        elif not row["hash"]:
            reading.leave_out("reviewed row", "left out for having no document", where)
        else:
            id = row.get("id") or cells.get("id") or f"{path.name}:{number}"
            correction = Correction(labels, id, row.get("source", ""), cells, path, where)
            earlier = found.setdefault(row["hash"], correction)
            if _keys(earlier.labels) != _keys(labels):
                raise CorpusError(
                    f"{where} has the same text as {earlier.where} but other labels; make them agree"
                )
    reading.describe(path, f"corrections, with {counted(len(found), 'reviewed document')}")
    return found


def _keys(labels: tuple[str, ...] | list[str]) -> set[str]:
    return set(map(label_key, labels))


@dataclass(eq=False)
class Originals:
    """Finds the texts with these hashes, reading each source once."""

    wanted: set[str]

    def __post_init__(self) -> None:
        self._texts_in = lru_cache(maxsize=None)(self._read)

    def text(self, digest: str, correction: Correction) -> str:
        name, columns = correction.source, ()
        if parsed := review_table.parse_row_source(correction.source):
            name, columns = parsed[0], tuple(parsed[2])
        # With no source left, any one cell may be the text.
        joined = "\n".join(filter(None, (correction.cells.get(column) for column in columns)))
        for text in (joined, *correction.cells.values()):
            if review_table.text_hash(text) == digest:
                return text
        for path in dict.fromkeys(map(Path, (name, name.rpartition("#")[0]))):
            if path.is_file() and digest in (texts := self._texts_in(path, columns)):
                return texts[digest]
        raise CorpusError(
            f"{correction.where}: its document, {name or 'whose source is not given'}, is gone or "
            "has changed since it was labelled; put it back, or delete the row"
        )

    def _read(self, path: Path, columns: tuple[str, ...]) -> dict[str, str]:
        if columns:
            texts = (row.text for row in open_table(path, ReadOptions(text_columns=columns)).rows())
        else:
            texts = (document.text.strip() for document in read_documents(path))
        hashed = ((review_table.text_hash(text), text) for text in texts)
        return {digest: text for digest, text in hashed if digest in self.wanted}
