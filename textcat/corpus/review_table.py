"""The table that `label` writes and that `train` reads back once a person has corrected it.

The user's own columns come first, under their own names, then `COLUMNS`. If the user has a column
by one of those names, in any case, ours takes the prefix `textcat_` (then `textcat2_`, and so on).
Our `id` is left out where the user's column of that name already holds the ids.

A row is reviewed if a person changed its labels, or put a yes under `confirmed`. `check` is a
checksum of the labels as they were written, and so tells which of `predicted` and `labels` changed.
A row's document is the one whose `text_hash` is in `hash`. `source` says where it came from:

- a file: its absolute path, then `#` and the part if it holds several documents;
- a table's row: `row_sources(...)`, which names the columns that the text was joined from. Those
  cells are in the row itself, but a spreadsheet cuts any cell at `CELL_LIMIT`.

In CSV every cell, headers too, goes through `escape_cell`. XLSX holds typed text and needs none.
"""

import hashlib
import json
import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

COLUMNS = (
    *("id", "status", "predicted", "labels", "confirmed"),
    *("scores", "reason", "source", "hash", "check"),
)
# Those that only some options add, after the others.
ADDED = ("decided_by", "confidence", "choices")
# Those that decide what a row teaches. A column of the user's must never be taken for one of them.
ESSENTIAL = ("predicted", "labels", "confirmed", "hash")
HASH = re.compile(r"h[0-9a-f]{20}")
# The checksum, its `check_ending`, and how a picked row was asked: see `answers.py`.
CHECK = re.compile(r"(c_[0-9a-f]{8})((?: textcat\d*_[a-z]+)*)( by name)?(?: ([a-z]+))?")
_SCORE = re.compile(r"(.+?) -?\d+\.\d{3}(?:; |\Z)", re.DOTALL)
CELL_LIMIT = 32_767

# A table reader numbers the second column of a name: "labels (2)".
_COLUMN = re.compile(rf"(textcat(\d{{1,9}})?_)?({'|'.join(COLUMNS + ADDED)})(?: \(\d+\))?")
_SEPARATOR = "; "
# Any other label is quoted. A spreadsheet would turn 007, 3/4, TRUE or Mar-1 into something else.
_CONVERTED = r"(?i:true|false|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*[-/. \d]*\d)\Z"
_PLAIN_LABEL = re.compile(rf'(?!{_CONVERTED})[^\W\d][^;|,"\x00-\x1f\x7f-\x9f]*(?<!\s)')
_LABEL = re.compile(r'\s*(?:("(?:[^"\\]|\\.)*")\s*|([^;|,\r\n]*))(?:[;|,\r\n]|\Z)')
_QUOTE, _QUOTES = '"', '""'
_MAYBE_FORMULA = re.compile(r"\0['=+\-@\s]")  # among cells that each follow a zero
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
_ROW_SOURCE = re.compile(r"(.*)#row=(\d+);text=(\[.*\])", re.DOTALL)
_quoted = json.JSONEncoder(ensure_ascii=False).encode


def our_columns(theirs: Iterable[str], added: Iterable[str] = ()) -> dict[str, str]:
    """The header for each of `COLUMNS` and `added`, beside a table with the columns `theirs`."""
    latest, names = _latest(theirs), (*COLUMNS, *added)
    prefixes = {name: _prefix(latest[name][0] + 1) if name in latest else "" for name in names}
    return {name: prefix + name for name, prefix in prefixes.items()}


def find_columns(header: Iterable[str]) -> dict[str, list[str]]:
    """The headers that may be each of `COLUMNS`: one, unless a person added another of its name."""
    return {name: columns for name, (_, columns) in _latest(header).items()}


def written_columns(header: Sequence[str]) -> dict[str, str]:
    """The headers that textcat wrote. A name may also be the user's alone: `id` where theirs holds
    the ids, and one of `ADDED`, which then stands before textcat's columns.
    """
    found = {name: columns[0] for name, columns in find_columns(header).items()}
    start = min(header.index(found[name]) for name in COLUMNS[1:] if name in found)
    return {
        name: column
        for name, column in found.items()
        if name in COLUMNS[1:] or header.index(column) >= start - (column.endswith("id"))
    }


def check_ending(ours: Mapping[str, str], by_name: bool) -> str:
    """What follows the checksum in `check`: the essential columns whose names have a prefix, and
    whether topics are shown by name.

    Without these, deleting `textcat_labels` would make the user's own `labels` pass for
    corrections, and a topic's name would pass for a new topic.
    """
    prefixed = "".join(f" {ours[name]}" for name in ESSENTIAL if ours[name] != name)
    return prefixed + " by name" * by_name


@lru_cache(4096)
def labels_check(cell: str) -> str:
    """The checksum of the labels in a cell, whatever their order and separator."""
    return f"c_{zlib.crc32(json.dumps(sorted(set(labels_from_cell(cell)))).encode()):08x}"


def labels_to_cell(labels: Iterable[str]) -> str:
    """`grain; wheat`. A label that could be misread is written as a JSON string."""
    return _SEPARATOR.join(
        label if _PLAIN_LABEL.fullmatch(label) else _quoted(label) for label in labels
    )


def labels_from_cell(cell: str) -> list[str]:
    """The reverse, for any text. People may also part labels by `,`, `|` or a line break."""
    labels = [
        _unquoted(quoted) if quoted else bare.strip() for quoted, bare in _LABEL.findall(cell)
    ]
    return [label for label in labels if label]


def labels_from_scores(cell: str) -> list[str]:
    """The topics in `grain 0.981; wheat 0.412`, best first. Empty if the cell is not like that."""
    return _SCORE.findall(cell) if _SCORE.fullmatch(cell) else []


def csv_lines(rows: Iterable[Sequence[Any]]) -> bytes:
    return csv_columns(list(zip(*rows, strict=True)))


def csv_columns(columns: Sequence[Sequence[Any]]) -> bytes:
    """CSV as Excel expects it, with no cell that it would run.

    The csv module takes a character at a time, and longer over a text than labelling it does.
    """
    written = []
    for column in columns:
        try:
            texts, whole = column, "\0".join(["", *column])
        except TypeError:
            whole = "\0".join(["", *(texts := list(map(cell_text, column)))])
        if _MAYBE_FORMULA.search(whole):
            texts = list(map(escape_cell, texts))
        if marks := [mark for mark in ',"\r\n' if mark in whole]:
            a, b, c, d = (marks * 4)[:4]
            texts = [
                f'"{it.replace(_QUOTE, _QUOTES)}"'
                if a in it or b in it or c in it or d in it
                else it
                for it in texts
            ]
        written.append(texts)
    lines = map(",".join, zip(*written, strict=True))
    return "\r\n".join([*lines, ""]).encode(errors="backslashreplace")


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def escape_cell(text: str) -> str:
    """Put `'` before what a spreadsheet would run as a formula. Signed numbers stay numbers."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def text_hash(text: str) -> str:
    """Blind to white space and accent composition. The `h` keeps it text in a spreadsheet."""
    data = (text if text.isascii() else unicodedata.normalize("NFC", text)).encode(errors="replace")
    return "h" + hashlib.blake2b(data.translate(None, b" \t\n\r\f\v"), digest_size=10).hexdigest()


def row_sources(table: str, rows: Iterable[int], text_columns: Sequence[str]) -> Iterable[str]:
    """`/data/mail.csv#row=7;text=["subject", "body"]`. Rows count from 1, after any header."""
    columns = ", ".join(map(_quoted, text_columns))
    return (f"{table}#row={row};text=[{columns}]" for row in rows)


def parse_row_source(source: str) -> tuple[str, int, list[str]] | None:
    """The table, the row and the columns, or None if `source` names a file."""
    found = _ROW_SOURCE.fullmatch(source)
    try:
        return (found[1], int(found[2]), list(map(str, json.loads(found[3])))) if found else None
    except ValueError:
        return None


def _prefix(rank: int) -> str:
    return "textcat_" if rank == 1 else f"textcat{rank}_"


def _latest(header: Iterable[str]) -> dict[str, tuple[int, list[str]]]:
    """For each of `COLUMNS` in a header: the highest rank of its prefix, and the headers of it."""
    ranks: dict[str, dict[int, list[str]]] = {}
    for column in header:
        if found := _COLUMN.fullmatch(column.strip().casefold()):
            prefix, number, name = found.groups()
            rank = int(number or 1) if prefix else 0
            ranks.setdefault(name, {}).setdefault(rank, []).append(column)
    return {name: max(by_rank.items()) for name, by_rank in ranks.items()}


def _unquoted(quoted: str) -> str:
    try:
        return json.loads(quoted, strict=False)
    except ValueError:
        return quoted[1:-1]
