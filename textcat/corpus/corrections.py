"""Take back a table that `label` wrote, once a person has corrected or confirmed its rows."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from textcat.corpus import review_table
from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.extract.documents import read_documents
from textcat.corpus.labels import RawLabels, label_key, looks_blank
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.infer import open_table
from textcat.corpus.tables.records import RawTable, as_flag, as_text
from textcat.corpus.tables.table import with_late_keys
from textcat.corpus.wording import counted, quoted
from textcat.errors import CorpusError


class Correction(NamedTuple):
    labels: tuple[str, ...]
    id: str
    source: str
    cells: dict[str, str]
    table: Path
    where: str


def apply_corrections(tables: dict[Path, RawTable], builder: CorpusBuilder) -> None:
    """After all other corpora have been read. Of two tables, the later one wins."""
    corrections: dict[str, Correction] = {}
    for path, source in tables.items():
        corrections |= _reviewed_rows(path, source, builder)
    if not corrections:
        return
    if builder.matrices:
        raise CorpusError("corrections apply to texts, not to numeric rows; edit the ARFF file")
    matched = set()
    for index in range(len(builder.ids)):
        digest = review_table.text_hash(builder.spool.read(index))
        if digest in corrections:
            builder.labels[index] = RawLabels(corrections[digest].labels)
            matched.add(digest)
    new = {digest: row for digest, row in corrections.items() if digest not in matched}
    originals = Originals(set(new))
    for digest, correction in new.items():
        builder.add(correction.id, originals.text(digest, correction), RawLabels(correction.labels))
    for count, effect in ((len(matched), "relabelled"), (len(new), "added")):
        if count:
            builder.notes.append(f"{counted(count, 'document')} {effect} by the corrections")


def _reviewed_rows(path: Path, source: RawTable, builder: CorpusBuilder) -> dict[str, Correction]:
    columns = source.columns or ()
    ours = {name: columns[at] for name, at in (review_table.find_columns(columns) or {}).items()}
    unescape = str if source.unit == "row" else review_table.unescape_cell
    known = {label_key(name) for w in set(builder.labels) for name in (*w.names, *w.cells)}
    found: dict[str, Correction] = {}
    for number, (place, record) in enumerate(source.records(), 1):
        where = source.where(place)
        try:
            cells = {unescape(k): unescape(as_text(v)) for k, v in source.parse(record).items()}
        except ValueError as error:
            raise CorpusError(f"{where}: {error}") from None
        row = {name: cells[column] for name, column in ours.items()}
        typed = row["labels"]
        labels = tuple(review_table.labels_from_cell(typed))
        known.update(map(label_key, review_table.labels_from_cell(row["predicted"])))
        # An unticked box, or a "no", confirms nothing.
        confirmed = "" if as_flag(row["confirmed"]) is False else row["confirmed"]
        if not review_table.is_truth(row["predicted"], typed, confirmed):
            builder.leave_out("row", "left out as neither corrected nor confirmed", where)
        elif not row["hash"]:
            builder.leave_out("reviewed row", "left out for having no document", where)
        elif looks_blank(typed) and label_key(typed) not in known:
            raise CorpusError(
                f"{where}: {quoted(typed)} may be a new label or stand for none; "
                'empty the cell if no topic applies, or put "quotes" around the label'
            )
        else:
            id = row.get("id") or cells.get("id") or f"{path.name}:{number}"
            correction = Correction(labels, id, row.get("source", ""), cells, path, where)
            earlier = found.setdefault(row["hash"], correction)
            if _keys(earlier.labels) != _keys(labels):
                raise CorpusError(
                    f"{where} has the same text as {earlier.where} but other labels; align them"
                )
    builder.describe(path, f"corrections, with {counted(len(found), 'reviewed document')}")
    return found


def _keys(labels: tuple[str, ...]) -> set[str]:
    return set(map(label_key, labels))


class Originals:
    """Finds the texts with these hashes, reading each source at most once."""

    def __init__(self, wanted: set[str]) -> None:
        self.wanted = wanted
        self.found: dict[str, str] = {}
        self.sources_read: set[tuple[Path, tuple[str, ...]]] = set()

    def text(self, digest: str, correction: Correction) -> str:
        row = review_table.parse_row_source(correction.source)
        name, columns = (row[0], tuple(row[2])) if row else (correction.source, ())
        cells = correction.cells
        widened = with_late_keys(columns, tuple(key for key in cells if key not in columns))
        joined = ["\n".join(filter(None, map(cells.get, keys))) for keys in (columns, widened)]
        # If the source column was deleted, any one cell may be the text.
        self._keep([*joined, *cells.values()])
        for path in map(Path, (name, name.rpartition("#")[0])):
            if digest not in self.found and (path, columns) not in self.sources_read:
                self.sources_read.add((path, columns))
                self._keep(_texts_in(path, columns))
        if digest not in self.found:
            named = quoted(name, 1000) if name else "whose source is not given"
            raise CorpusError(
                f"{correction.where}: its document, {named}, is gone "
                "or has changed since it was labelled; put it back, or delete the row"
            )
        return self.found[digest]

    def _keep(self, texts: Iterable[str]) -> None:
        for text in texts:
            if (digest := review_table.text_hash(text)) in self.wanted:
                self.found.setdefault(digest, text)


def _texts_in(path: Path, columns: tuple[str, ...]) -> Iterable[str]:
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on a name that is too long)
        return []
    if columns:
        return (row.text for row in open_table(path, ReadOptions(text_columns=columns)).rows())
    return (document.text.strip() for document in read_documents(path))
