"""Take back a table that `label` wrote, once a person has corrected or confirmed its rows."""

import os
from collections.abc import Iterable
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from textcat.corpus import review_table
from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.extract.documents import read_documents
from textcat.corpus.labels import RawLabels, label_key, looks_blank
from textcat.corpus.options import ReadOptions
from textcat.corpus.review_table import (
    CHECK,
    ESSENTIAL,
    HASH,
    SCORE,
    labels_check,
    labels_from_cell,
)
from textcat.corpus.tables.infer import open_table
from textcat.corpus.tables.records import RawTable, as_flag, as_text
from textcat.corpus.tables.table import with_late_keys
from textcat.corpus.wording import counted, quoted
from textcat.errors import CorpusError

SAMPLE_ROWS = 50  # every row has a check, and all but the empty ones a hash and scores
STATUSES = {"ok", "review", "empty", "skipped", "error"}
# Under `confirmed`, beside the yes and no of any table. No list covers every language, so a word
# in neither is an error. So is one with both meanings: "tak" is yes in Polish and no in Malay.
AGREEMENTS = """ok okay correct right confirmed good yep + ☑ ☒ ✅ √ 👍 ○ 〇 ◯ j richtig korrekt sì
    correcto correto corretto evet ano igen kyllä да так верно истина ναι 是 对 對 正确 はい 네 예
    نعم כן हाँ ใช่ có"""
REFUSALS = """wrong incorrect bad nope - – ✗ ✘ ✕ × ☐ ❌ 👎 nej nei nie ei hayır faux incorrecto
    errado sbagliato fout нет ні неверно ложь όχι 否 不 错 錯 いいえ 아니요 아니오 لا לא नहीं ไม่
    không tidak"""
VERDICTS = dict.fromkeys(AGREEMENTS.split(), True) | dict.fromkeys(REFUSALS.split(), False)


class Correction(NamedTuple):
    labels: tuple[str, ...]
    id: str
    source: str
    cells: dict[str, str]
    table: Path
    where: str


def is_review_table(table: RawTable, options: ReadOptions) -> bool:
    """Whether `label` or `audit` wrote this table, even if columns were since deleted or renamed.

    Read as a corpus, such a table would teach the model its own guesses.
    """
    if table.feature_columns:
        return False
    rows = _first_rows(table)
    header = table.columns or tuple(rows[0] if rows else ())
    if _has_json_topics(rows):
        return not options.label_columns
    ours = review_table.find_columns(header)
    neighbours = {*pairwise(column.removeprefix("textcat_") for column in header)}
    if ours.keys() >= {*ESSENTIAL} or ("predicted", "labels") in neighbours:
        return True
    if ("labels", "confirmed") in neighbours:
        answers = (as_text(row.get(ours["confirmed"][0])) for row in table.well_formed())
        if not all(map(_verdict, answers)):
            return True
    cells = {column: {as_text(row.get(column)) for row in rows} - {""} for column in header}
    if any(some and all(map(_is_our_cell, some)) for some in cells.values()):
        return True
    statuses = cells[ours["status"][0]] if ours.keys() >= {"status", "labels"} else set()
    # A log may say "ok" and "error" too.
    telling = "review" in statuses or "predicted" in ours or "confirmed" in ours
    return bool(statuses) and statuses <= STATUSES and telling


def _first_rows(table: RawTable) -> list[dict[str, Any]]:
    return list(islice(table.well_formed(), SAMPLE_ROWS))


def _has_json_topics(rows: list[dict[str, Any]]) -> bool:
    lists = (row["topics"] for row in rows if isinstance(row.get("topics"), list))
    topics = (topic for some in lists for topic in some if isinstance(topic, dict))
    return any(topic.keys() >= {"label", "score", "threshold"} for topic in topics)


def _is_our_cell(cell: str) -> bool:
    """A hash, a check, the source of a table's row, or the scores of several topics."""
    if HASH.fullmatch(cell) or CHECK.fullmatch(cell) or review_table.parse_row_source(cell):
        return True
    return bool(SCORE.fullmatch(cell)) and len(SCORE.findall(cell)) > 1


def apply_corrections(tables: dict[Path, RawTable], builder: CorpusBuilder) -> None:
    """After all other corpora have been read. Of two tables, the later one wins."""
    corrections: dict[str, Correction] = {}
    for path, table in tables.items():
        corrections |= _reviewed_rows(path, table, builder)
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


def _reviewed_rows(path: Path, table: RawTable, builder: CorpusBuilder) -> dict[str, Correction]:
    ours = _our_columns(path, table)
    unescape = str if table.unit == "row" else review_table.unescape_cell
    known = {label_key(name) for w in set(builder.labels) for name in (*w.names, *w.cells)}
    found: dict[str, Correction] = {}
    for number, (place, record) in enumerate(table.records(), 1):
        where = table.where(place)
        try:
            cells = {unescape(k): unescape(as_text(v)) for k, v in table.parse(record).items()}
        except ValueError as error:
            raise CorpusError(f"{where}: {error}") from None
        row = {name: cells.get(column, "") for name, column in ours.items()}
        try:
            deciding = _deciding_column(row)
        except CellError as error:
            column, problem = error.args
            raise CorpusError(f"{where}, column '{ours[column]}': {problem}") from None
        if deciding != "predicted":
            known.update(map(label_key, labels_from_cell(row.get("predicted", ""))))
        if deciding is None:
            builder.leave_out("row", "left out as neither corrected nor confirmed", where)
        elif not row["hash"]:
            builder.leave_out("reviewed row", "left out for having no document", where)
        elif remark := _remark_in(row[deciding], known):
            raise CorpusError(
                f"{where}, column '{ours[deciding]}': {quoted(remark)} may be a new label or a "
                'remark; empty the cell if no topic applies, or put "quotes" around the label'
            )
        else:
            labels = tuple(labels_from_cell(row[deciding]))
            id = row.get("id") or cells.get("id") or f"{path.name}:{number}"
            correction = Correction(labels, id, row.get("source", ""), cells, path, where)
            earlier = found.setdefault(row["hash"], correction)
            if _keys(earlier.labels) != _keys(labels):
                raise CorpusError(
                    f"{where} has the same text as {earlier.where} but other labels; align them"
                )
    builder.describe(path, f"corrections, with {counted(len(found), 'reviewed document')}")
    return found


def _our_columns(path: Path, table: RawTable) -> dict[str, str]:
    """The header of each of textcat's columns. One that is needed, and not plain to see, raises."""
    rows = _first_rows(table)
    if _has_json_topics(rows):
        raise CorpusError(
            f"{path} holds the model's own answers; to correct them, label into .xlsx or .csv, "
            "or name labels that you trust with --label-column"
        )
    header = table.columns or tuple(dict.fromkeys(key for row in rows for key in row))
    found = review_table.find_columns(header)
    checks = [
        (column, check)
        for column in found.pop("check", ())
        for row in rows
        if (check := CHECK.fullmatch(as_text(row.get(column))))
    ]
    ours = {name: columns[0] for name, columns in found.items()}
    written = dict(zip(ESSENTIAL, ESSENTIAL, strict=True))
    if checks:
        ours["check"], check = checks[0]
        written |= {column.partition("_")[2]: column for column in check[2].split()}
    for name, column in written.items():
        if len(found.get(name, ())) > 1:
            both = " and ".join(map(quoted, found[name]))
            raise CorpusError(f"{path} has the columns {both}; rename the one that you added")
        if name in ours and (column == name or ours[name].casefold() == column):
            continue
        if name != "predicted" or not checks:  # the check stands in for that one
            raise CorpusError(
                f"{path} looks like a table that textcat wrote, but its column '{column}' is "
                "deleted or renamed, so guesses cannot be told from corrections; put it back, "
                "or if every row is right, keep only the texts and labels"
            )
        ours.pop(name, None)
    # With no check, only its place tells textcat's column from the user's, which come first.
    for name in () if checks else ("labels", "confirmed"):
        if header.index(ours[name]) < header.index(ours["predicted"]):
            raise CorpusError(
                f"{path}: the column '{ours[name]}' stands among your own; if it is textcat's, "
                f"move it behind '{ours['predicted']}', and if not, put 'textcat_{name}' back"
            )
    return ours


class CellError(Exception):
    """Holds the name of one of textcat's columns, and what is wrong with the row's cell in it."""


def _deciding_column(row: dict[str, str]) -> str | None:
    """The column that holds a person's labels for this row, or None if it was not reviewed."""
    confirmed = _verdict(row["confirmed"])
    if confirmed is None:
        problem = "is no plain yes or no; put x there if the labels are right, or else empty it"
        raise CellError("confirmed", f"{quoted(row['confirmed'])} {problem}")
    if "predicted" not in row:
        return "labels" if confirmed or not _is_as_written(row["labels"], row) else None
    alike = labels_check(row["labels"]) == labels_check(row["predicted"])
    if _is_as_written(row["predicted"], row):
        return "labels" if confirmed or not alike else None
    if alike and confirmed:
        return "labels"
    if row["predicted"] and _is_as_written(row["labels"], row):
        return "predicted"
    # An emptied cell may be tidying up, and Replace All changes both cells of unreviewed rows.
    raise CellError(
        "predicted",
        "it was changed; undo that, or put the right topics both there and under 'labels', "
        "and an x under 'confirmed'",
    )


def _is_as_written(cell: str, row: dict[str, str]) -> bool:
    """Whether a cell holds the labels that textcat wrote into this row, as far as can be told."""
    if check := CHECK.fullmatch(row.get("check", "")):
        return check[1] == labels_check(cell)
    # With no check: the assigned topics are the first of those in `scores`.
    scores = row.get("scores", "")
    if not SCORE.fullmatch(scores):
        return True
    labels = set(map(label_key, labels_from_cell(cell)))
    return labels == set(map(label_key, SCORE.findall(scores)[: len(labels)]))


def _verdict(cell: str) -> bool | None:
    """Whether a cell under `confirmed` says yes. None if it says neither yes nor no."""
    word = label_key(cell).rstrip(".!\ufe0f")  # the last makes a sign an emoji
    return VERDICTS.get(word, as_flag(word)) if cell else False


def _remark_in(cell: str, known: set[str]) -> str | None:
    """An unknown label such as "n/a", "wrong" or "grain?", unless it is in quotes."""
    for label in labels_from_cell(cell):
        verdict = _verdict(label) is not None and not label.isdigit()
        doubtful = verdict or looks_blank(label) or label.endswith(("?", "？"))
        if doubtful and label_key(label) not in known and f'"{label}"' not in cell:
            return label
    return None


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
