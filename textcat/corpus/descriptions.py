"""A file that says in words what each label means."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import orjson

from textcat.corpus.extract.decode import NotTextError, decode_text
from textcat.corpus.labels import label_key
from textcat.corpus.options import DEFAULTS
from textcat.corpus.suffixes import suffix_of
from textcat.corpus.tables.formats import open_raw_table
from textcat.corpus.tables.records import NUMBER, as_text, decoded
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

HEADING = re.compile(r"\s*(name|title|description|definition|meaning)s?\s*", re.IGNORECASE)


def read_descriptions(path: Path, labels: Sequence[str]) -> dict[str, str]:
    """For each label that has a row: the cells under a HEADING, or else all its other cells."""
    names = {label_key(name): name for name in labels}
    rows = _rows(path)
    columns = zip_longest(*rows, fillvalue="")
    matches = [sum(label_key(cell) in names for cell in column) for column in columns]
    described = _described(rows, matches.index(max(matches)), names) if any(matches) else {}
    if not described:
        raise CorpusError(
            f"{path} describes none of the labels; "
            f"give it a row for each, such as {quoted(labels[0])} and then what that means"
        )
    return described


def _described(rows: list[list[str]], place: int, names: dict[str, str]) -> dict[str, str]:
    """`place` is the column of labels, and `names` has each label under its key."""
    headed = [i for i, cell in enumerate(rows[0]) if i != place and HEADING.fullmatch(cell)]
    described: dict[str, str] = {}
    for row in (row for row in rows if len(row) > place):
        cells = [cell for i, cell in enumerate(row) if (i in headed if headed else i != place)]
        text = " ".join(cell for cell in cells if not NUMBER.fullmatch(cell)).strip()
        if text and (name := names.get(label_key(row[place]))):
            described[name] = f"{described.get(name, '')} {text}".lstrip()
    return described


def _rows(path: Path) -> list[list[str]]:
    """The rows of a table, its header among them, or the pairs of one JSON object."""
    if not path.is_file():
        raise CorpusError(f"{path} is not a file; --label-descriptions takes a table")
    if suffix_of(path) == ".json":
        try:
            found = orjson.loads(decode_text(path.read_bytes()))
        except (ValueError, NotTextError) as error:
            raise CorpusError(f"{path} is not JSON ({error}); mend it") from error
        if isinstance(found, dict):
            return [[label, as_text(text)] for label, text in found.items()]
    raw = open_raw_table(path, DEFAULTS)
    rows = [list(raw.columns)] if raw.columns and raw.has_header else []
    for place, cells in raw.parsed():
        try:
            rows.append([decoded(as_text(cell)) for cell in cells.values()])
        except ValueError as error:
            raise CorpusError(f"{raw.where(place)}: {error}") from error
    return rows
