"""The table that `label` writes and that `train` reads back once a person has corrected it.

The user's own columns come first, under their own names, then `COLUMNS`. If the user has a column
by one of those names, in any case, ours takes the prefix `textcat_` (then `textcat2_`, and so on).
Our `id` is left out where the user's column of that name already holds the ids.

A row is truth if `labels` no longer holds the labels in `predicted`, or `confirmed` is filled.
Its document is the one whose `text_hash` is in `hash`. `source` says where that came from:

- a file: its absolute path, then `#` and the part if it holds several documents;
- a table's row: `row_source(...)`, which names the columns that the text was joined from. Those
  cells are in the row itself, but a spreadsheet cuts any cell at `CELL_LIMIT`.

In CSV every cell, headers too, goes through `escape_cell`. XLSX holds typed text and needs none.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

COLUMNS = ("id", "status", "predicted", "labels", "confirmed", "scores", "reason", "source", "hash")
CELL_LIMIT = 32_767

_COLUMN = re.compile(rf"(textcat(\d{{1,9}})?_)?({'|'.join(COLUMNS)})")
_SEPARATOR = "; "
# Any other label is quoted. A spreadsheet would turn 007, 3/4, TRUE or Mar-1 into something else.
_CONVERTED = r"(?i:true|false|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*[-/. \d]*\d)\Z"
_PLAIN_LABEL = re.compile(rf'(?!{_CONVERTED})[^\W\d][^;|,"\x00-\x1f\x7f-\x9f]*(?<!\s)')
_LABEL = re.compile(r'\s*(?:("(?:[^"\\]|\\.)*")\s*|([^;|,\r\n]*))(?:[;|,\r\n]|\Z)')
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
_ROW_SOURCE = re.compile(r"(.*)#row=(\d+);text=(\[.*\])", re.DOTALL)
_quoted = json.JSONEncoder(ensure_ascii=False).encode


def our_columns(theirs: Iterable[str]) -> dict[str, str]:
    """The header for each of `COLUMNS`, beside a table that has the columns `theirs`."""
    latest = _latest(theirs)
    prefixes = {name: _prefix(latest[name][0] + 1) if name in latest else "" for name in COLUMNS}
    return {name: prefix + name for name, prefix in prefixes.items()}


def find_columns(header: Sequence[str]) -> dict[str, int] | None:
    """Where each of `COLUMNS` that is left stands, or None if `label` did not write this table."""
    places = {name: place for name, (_, place) in _latest(header).items()}
    return places if places.keys() >= {"predicted", "labels", "confirmed", "hash"} else None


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


def is_truth(predicted: str, labels: str, confirmed: str) -> bool:
    """Whether a person has corrected or confirmed the row with these three cells."""
    if confirmed.strip():
        return True
    return labels != predicted and {*labels_from_cell(labels)} != {*labels_from_cell(predicted)}


def escape_cell(text: str) -> str:
    """Put `'` before what a spreadsheet would run as a formula. Signed numbers stay numbers."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def text_hash(text: str) -> str:
    """Blind to white space and accent composition. The `h` keeps it text in a spreadsheet."""
    data = unicodedata.normalize("NFC", text).encode(errors="replace")
    return "h" + hashlib.blake2b(data.translate(None, b" \t\n\r\f\v"), digest_size=10).hexdigest()


def row_source(table: str, row: int, text_columns: Sequence[str]) -> str:
    """`/data/mail.csv#row=7;text=["subject", "body"]`. Rows count from 1, after any header."""
    return f"{table}#row={row};text=[{', '.join(map(_quoted, text_columns))}]"


def parse_row_source(source: str) -> tuple[str, int, list[str]] | None:
    """The arguments of `row_source`, or None if `source` names a file."""
    found = _ROW_SOURCE.fullmatch(source)
    try:
        return (found[1], int(found[2]), list(map(str, json.loads(found[3])))) if found else None
    except ValueError:
        return None


def _prefix(rank: int) -> str:
    return "textcat_" if rank == 1 else f"textcat{rank}_"


def _latest(header: Iterable[str]) -> dict[str, tuple[int, int]]:
    """For each of `COLUMNS` in a header: the highest rank of its prefix, and that one's place."""
    latest: dict[str, tuple[int, int]] = {}
    for place, column in enumerate(header):
        if found := _COLUMN.fullmatch(column.strip().casefold()):
            prefix, number, name = found.groups()
            rank = int(number or 1) if prefix else 0
            latest[name] = max(latest.get(name, (0, 0)), (rank, place))
    return latest


def _unquoted(quoted: str) -> str:
    try:
        return json.loads(quoted, strict=False)
    except ValueError:
        return quoted[1:-1]
