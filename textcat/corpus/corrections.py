"""People's decisions on top of a corpus: a table that `label` wrote and a person has corrected or
confirmed, or an answers file.
"""

import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from textcat.corpus import review_table
from textcat.corpus.answers import CHOSEN, RANDOM, answer_lines
from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.extract.documents import read_files
from textcat.corpus.labels import RawLabels, label_key
from textcat.corpus.options import ReadOptions
from textcat.corpus.review_edits import CellError, columns_left, deciding_column, remark_in
from textcat.corpus.review_table import CHECK, labels_from_cell
from textcat.corpus.tables.infer import open_table
from textcat.corpus.tables.records import RawTable, as_text
from textcat.corpus.tables.table import with_late_keys
from textcat.corpus.wording import counted, quoted
from textcat.errors import CorpusError

# A new label that is spelled this much like an old one is taken for a slip.
LIKENESS = 0.8


class Correction(NamedTuple):
    labels: tuple[str, ...]
    id: str
    source: str
    cells: dict[str, str]
    where: str
    asked: str = ""  # see `answers.py`


def apply_corrections(tables: dict[Path, RawTable | None], builder: CorpusBuilder) -> None:
    """After all other corpora have been read. None stands for an answers file. The later wins."""
    corrections: dict[str, Correction] = {}
    first_untouched = len(builder.usable)
    for path, table in tables.items():
        corrections |= reviewed_rows(path, table, builder) if table else _answered(path, builder)
    if not corrections and len(builder.usable) == first_untouched:
        return
    if corrections and builder.matrices:
        raise CorpusError("corrections apply to texts, not to numeric rows; edit the ARFF file")
    matched, seen = set(), set(corrections)
    for index in range(len(builder.ids)):
        seen.add(digest := review_table.text_hash(builder.spool.read(index)))
        if digest in corrections:
            builder.labels[index] = RawLabels(corrections[digest].labels)
            matched.add(digest)
            if asked := corrections[digest].asked:
                builder.chosen[index] = asked != RANDOM
    # An untouched row may repeat a document of the corpus, even one of its test part.
    for index in range(len(builder.usable)):
        digest = review_table.text_hash(builder.unlabelled.read(index))
        builder.usable[index] &= digest not in (corrections if index < first_untouched else seen)
        seen.add(digest)
    new = {digest: row for digest, row in corrections.items() if digest not in matched}
    originals = Originals(set(new), builder.options.ocr_languages)
    for digest, correction in new.items():
        if correction.asked:
            builder.chosen[len(builder.ids)] = correction.asked != RANDOM
        builder.add(correction.id, originals.text(digest, correction), RawLabels(correction.labels))
    for count, effect in ((len(matched), "relabelled"), (len(new), "added")):
        if count and len(builder.ids) > len(new) * (None in tables.values()):
            builder.notes.append(f"{counted(count, 'document')} {effect} by the corrections")


def _answered(path: Path, builder: CorpusBuilder) -> dict[str, Correction]:
    latest = {
        review_table.text_hash(answer.text): (number, where, answer)
        for number, (where, answer) in enumerate(answer_lines(path), 1)
    }
    # Beside questions that were drawn at random, examples that someone typed in measure nothing.
    unmarked = CHOSEN if any(answer.asked for _, _, answer in latest.values()) else ""
    found = {}
    for digest, (number, where, answer) in latest.items():
        if answer.labels is None or not answer.text.strip():
            builder.leave_out("text", "left out as skipped, taken back or blank", where)
        else:
            id, cells = answer.id or f"{path.name}:{number}", {"text": answer.text}
            asked = answer.asked or unmarked
            found[digest] = Correction(answer.labels, id, "", cells, where, asked)
    builder.describe(path, f"answers on {counted(len(found), 'document')}")
    return found


def reviewed_rows(path: Path, table: RawTable, builder: CorpusBuilder) -> dict[str, Correction]:
    """The rows that a person changed or confirmed, by their hashes."""
    ours = columns_left(path, table)
    unescape = str if table.unit == "row" else review_table.unescape_cell
    cells_seen = (
        chain(raw.names, raw.cells, *map(labels_from_cell, raw.cells))
        for raw in set(builder.labels)
    )
    in_corpus = {label_key(label): label for label in chain.from_iterable(cells_seen)}
    known, typed, by_name = dict(in_corpus), dict[str, tuple[str, str]](), False
    found: dict[str, Correction] = {}
    for number, (place, record) in enumerate(table.records(), 1):
        where = table.where(place)
        try:
            cells = {unescape(k): unescape(as_text(v)) for k, v in table.parse(record).items()}
        except ValueError as error:
            raise CorpusError(f"{where}: {error}") from None
        row = {name: cells.get(column, "") for name, column in ours.items()}
        try:
            deciding = deciding_column(row)
        except CellError as error:
            column, problem = error.args
            raise CorpusError(f"{where}, column '{ours[column]}': {problem}") from None
        suggested = review_table.labels_from_scores(row.get("scores", "")) if deciding else []
        suggested += labels_from_cell(row.get("predicted", "")) if deciding != "predicted" else []
        known.update({label_key(label): label for label in suggested})
        known.update({label_key(it): it for it in labels_from_cell(row.get("choices", ""))})
        check = CHECK.fullmatch(row.get("check", ""))
        by_name |= bool(check and check[3])
        if deciding is None:
            builder.leave_out("row", "left out as neither corrected nor confirmed", where)
            texts = _texts_among(cells, row.get("source", ""))
            if text := next((t for t in texts if review_table.text_hash(t) == row["hash"]), ""):
                builder.add_unlabelled(text)
        elif not row["hash"]:
            builder.leave_out("reviewed row", "left out for having no document", where)
        elif remark := remark_in(row[deciding], known.keys()):
            raise CorpusError(
                f"{where}, column '{ours[deciding]}': {quoted(remark)} may be a new label or a "
                'remark; empty the cell if no topic applies, or put "quotes" around the label'
            )
        else:
            labels = tuple(labels_from_cell(row[deciding]))
            for label in labels:
                typed.setdefault(label, (f"{where}, column '{ours[deciding]}'", row[deciding]))
            id = row.get("id") or cells.get("id") or f"{path.name}:{number}"
            asked = (check and check[4]) or ""
            correction = Correction(labels, id, row.get("source", ""), cells, where, asked)
            earlier = found.setdefault(row["hash"], correction)
            if _keys(earlier.labels) != _keys(labels):
                raise CorpusError(
                    f"{where} has the same text as {earlier.where} but other labels; align them"
                )
    _question_new_labels(typed, known, in_corpus if by_name else {}, builder)
    builder.describe(path, f"corrections, with {counted(len(found), 'reviewed document')}")
    return found


def _question_new_labels(
    typed: dict[str, tuple[str, str]],
    known: dict[str, str],
    ids: dict[str, str],
    builder: CorpusBuilder,
) -> None:
    """`typed` has each label's place and cell. If those are names, `ids` are the corpus's."""
    listed = builder.given_topics()
    topics = listed or builder.topics
    for label, (where, cell) in typed.items():
        if topics.find(label) or label_key(label) in ids:
            continue
        if ids and not topics and label_key(label) in known:
            raise CorpusError(
                f"{where}: {quoted(label)} may be the name of one of the corpus's labels; give the "
                "--topics that the model was trained with"
            )
        if label_key(label) in known or f'"{label}"' in cell:
            continue
        # Codes differ by one digit on purpose.
        close = (
            [] if any(map(str.isdigit, label)) else topics.nearest(label, known.values(), LIKENESS)
        )
        if close or listed:
            meant = (
                f"did you mean {' or '.join(map(quoted, close))}? If it is new,"
                if close
                else "if it is new,"
            )
            fix = "add it to --topics" if listed else 'put "quotes" around it'
            raise CorpusError(f"{where}: there is no topic {quoted(label)}; {meant} {fix}")


def _keys(labels: tuple[str, ...]) -> set[str]:
    return set(map(label_key, labels))


class Originals:
    """Finds the texts with these hashes, reading each source at most once."""

    def __init__(self, wanted: set[str], ocr: str | None) -> None:
        self.wanted, self.ocr = wanted, ocr
        self.found: dict[str, str] = {}
        self.sources_read: set[tuple[Path, tuple[str, ...]]] = set()

    def text(self, digest: str, correction: Correction) -> str:
        row = review_table.parse_row_source(correction.source)
        name, columns = (row[0], tuple(row[2])) if row else (correction.source, ())
        self._keep(_texts_among(correction.cells, correction.source))
        for path in map(Path, (name, name.rpartition("#")[0])):
            if digest not in self.found and (path, columns) not in self.sources_read:
                self.sources_read.add((path, columns))
                self._keep(texts_in(path, columns, self.ocr))
        if digest not in self.found:
            named = quoted(name, 1000) if name else "whose source is not given"
            raise CorpusError(
                f"{correction.where}: its document, {named}, is gone "
                "or has changed since it was labelled; put it back, or delete the row"
                + ("" if row or self.ocr else " (if it was labelled with --ocr, add that)")
            )
        return self.found[digest]

    def _keep(self, texts: Iterable[str]) -> None:
        for text in texts:
            if (digest := review_table.text_hash(text)) in self.wanted:
                self.found.setdefault(digest, text)


def _texts_among(cells: dict[str, str], source: str) -> list[str]:
    """What a row's text may be. If the source column was deleted, any one cell may be it."""
    return [*joined_cells(cells, source), *cells.values()]


def joined_cells(cells: dict[str, str], source: str) -> list[str]:
    """The text columns that `source` names, joined; then with those that only later rows had."""
    row = review_table.parse_row_source(source)
    columns = tuple(row[2]) if row else ()
    widened = with_late_keys(columns, tuple(key for key in cells if key not in columns))
    return ["\n".join(filter(None, map(cells.get, keys))) for keys in (columns, widened)]


def texts_in(path: Path, columns: tuple[str, ...], ocr: str | None) -> Iterable[str]:
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on a name that is too long)
        return []
    if columns:
        return (row.text for row in open_table(path, ReadOptions(text_columns=columns)).rows())
    return (document.text.strip() for _, document in read_files([path.absolute()], ocr))
