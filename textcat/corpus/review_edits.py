"""What a person did to a review table: which columns are left, and what each row now says."""

from collections.abc import Collection
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from textcat.corpus import review_table
from textcat.corpus.labels import label_key, looks_blank
from textcat.corpus.options import ReadOptions
from textcat.corpus.review_table import CHECK, ESSENTIAL, HASH, labels_check, labels_from_cell
from textcat.corpus.tables.records import RawTable, as_flag, as_text
from textcat.corpus.wording import quoted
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


def is_review_table(table: RawTable, options: ReadOptions) -> bool:
    """Whether `label` or `audit` wrote this table, even if columns were since deleted or renamed.

    Read as a corpus, such a table would teach the model its own guesses.
    """
    if table.feature_columns:
        return False
    rows = _first_rows(table)
    header = table.columns or tuple(rows[0] if rows else ())
    if has_json_topics(table):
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


def has_json_topics(table: RawTable) -> bool:
    """Whether these are rows that `label` wrote as JSON Lines."""
    rows = _first_rows(table)
    lists = (row["topics"] for row in rows if isinstance(row.get("topics"), list))
    topics = (topic for some in lists for topic in some if isinstance(topic, dict))
    return any(topic.keys() >= {"label", "score", "threshold"} for topic in topics)


def _is_our_cell(cell: str) -> bool:
    """A hash, a check, the source of a table's row, or the scores of several topics."""
    if HASH.fullmatch(cell) or CHECK.fullmatch(cell) or review_table.parse_row_source(cell):
        return True
    return len(review_table.labels_from_scores(cell)) > 1


def columns_left(path: Path, table: RawTable) -> dict[str, str]:
    """The header of each of textcat's columns. One that is needed, and not plain to see, raises."""
    rows = _first_rows(table)
    if has_json_topics(table):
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
    if not checks:
        _check_by_layout(path, header, ours, rows)
    return ours


def _check_by_layout(
    path: Path, header: tuple[str, ...], ours: dict[str, str], rows: list[dict[str, Any]]
) -> None:
    """In a table with no `check`, refuse what would make guesses or old tags pass for fixes."""
    for name in ("labels", "confirmed"):
        if header.index(ours[name]) < header.index(ours["predicted"]):
            raise CorpusError(
                f"{path}: the column '{ours[name]}' stands among your own; if it is textcat's, "
                f"move it behind '{ours['predicted']}', and if not, put 'textcat_{name}' back"
            )
    cells = [{name: as_text(row.get(column)) for name, column in ours.items()} for row in rows]
    scored = [row for row in cells if row["labels"] and row.get("scores") and not row["confirmed"]]
    guesses = sum(_is_as_written(row["labels"], row) for row in scored)
    if guesses > 1 and not any(row["predicted"] for row in cells):
        raise CorpusError(
            f"{path}: the column '{ours['predicted']}' is empty, so guesses cannot be told from "
            "corrections; put its cells back, or confirm the right rows and delete the others"
        )


class CellError(Exception):
    """Holds the name of one of textcat's columns, and what is wrong with the row's cell in it."""


def deciding_column(row: dict[str, str]) -> str | None:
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
    ranked = review_table.labels_from_scores(row.get("scores", ""))
    labels = set(map(label_key, labels_from_cell(cell)))
    return not ranked or labels == set(map(label_key, ranked[: len(labels)]))


def _verdict(cell: str) -> bool | None:
    """Whether a cell under `confirmed` says yes. None if it says neither yes nor no."""
    word = label_key(cell).rstrip(".!\ufe0f")  # the last makes a sign an emoji
    return VERDICTS.get(word, as_flag(word)) if cell else False


def remark_in(cell: str, known: Collection[str]) -> str | None:
    """An unknown label such as "n/a", "wrong" or "grain?", unless it is in quotes."""
    for label in labels_from_cell(cell):
        verdict = _verdict(label) is not None and not label.isdigit()
        doubtful = verdict or looks_blank(label) or label.endswith(("?", "？"))
        if doubtful and label_key(label) not in known and f'"{label}"' not in cell:
            return label
    return None
