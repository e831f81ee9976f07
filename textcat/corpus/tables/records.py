"""What every table format gives, a `RawTable` of records, and what one cell holds."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textcat.errors import CorpusError

YES = "1 true yes y x ✓ ✔ ja oui sí si sim wahr vrai verdadero vero waar"
NO = "0 false no n nein non não nee falsch faux falso onwaar"
FLAGS = dict.fromkeys(YES.split(), True) | dict.fromkeys(NO.split(), False)
DECIMAL_FLAG = re.compile(r"([01])(?:[.,]0*)?(?:e[+-]?0+)?")
UNDECODED = re.compile("[\ud800-\udfff]")
NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt|somme|suma|totale"
    r"|totaal|total (?:général|general|geral)|итого|всего|合计|总计|合計|総計|합계)"
    r"[\s\d:.,%]*(?:(?:rows|records|items|documents|count)[\s\d:.,%]*)?",
    re.IGNORECASE,
)

Cells = dict[str, Any]
"""A row's values by column name. A JSON row has only its own keys."""

Place = int | str
"""A line or row number, or a phrase where a number is not enough."""


def as_text(value: Any) -> str:
    """Without surrounding space. A list is lines of text; a spreadsheet's 7.0 is "7"."""
    if type(value) is str:
        return value.strip()
    if value is None or value != value:  # NaN
        return ""
    if isinstance(value, list):
        return "\n".join(str(item) for item in value if item is not None)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape").strip()
    return str(plain_number(value))


def plain_number(value: Any) -> Any:
    return int(value) if type(value) is float and value.is_integer() else value


def as_flag(text: str) -> bool | None:
    """None if the text is neither a yes nor a no."""
    word = text.lower()
    if word not in FLAGS and (decimal := DECIMAL_FLAG.fullmatch(word)):
        word = decimal[1]
    return FLAGS.get(word)


def decoded(text: str) -> str:
    """The text itself. ValueError if it has bytes that the file's encoding could not decode."""
    if not text.isascii() and UNDECODED.search(text):
        raise ValueError(
            "it has bytes in another encoding than the rest; retype them, or give --encoding"
        )
    return text


@dataclass(frozen=True)
class RawTable:
    """A file cut into records, one for each row, before any column has a role.

    A record is whatever is cheap to cut out, such as a line, so that another process can parse it.
    """

    path: Path
    format: str  # as people call it
    records: Callable[[], Iterator[tuple[Place, Any]]]  # from the start; no blank ones
    parse: Callable[[Any], Cells]  # picklable; a ValueError says what is wrong and the fix
    columns: tuple[str, ...] | None = None  # None where each record names its own
    header: Place | None = ""  # a grid's line or row, or None if it has no header
    is_grid: bool = False  # CSV or a spreadsheet, which may have rows of totals
    unit: str = "line"  # what a Place counts
    notes: tuple[str, ...] = ()
    feature_columns: tuple[str, ...] = ()  # a numeric table's inputs, in place of text
    label_columns: tuple[str, ...] = ()  # of 0/1, where the format itself names them
    label_choices: tuple[str, ...] = ()  # where it says that the labels are in one of these
    class_names: Mapping[str, list[str]] | None = None  # for each column of numbered classes
    # A quicker way to the places and the records, in batches of at most the sizes that it is given.
    batches: Callable[[Iterator[int]], Iterator[tuple[Sequence[Place], Any]]] | None = None
    # How a text file is written.
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None

    @property
    def has_header(self) -> bool:
        return self.header is not None

    def is_total(self, cells: Cells) -> bool:
        """Whether a row is a word such as "Total", and after it nothing but numbers."""
        if not self.is_grid:
            return False
        filled = filter(None, map(as_text, cells.values()))
        first = next(filled, "")
        return bool(TOTAL.match(first) and TOTAL.fullmatch(" ".join([first, *filled])))

    def where(self, place: Place) -> str:
        return f"{self.path}, {phrase(self.unit, place)}"

    def parsed(self) -> Iterator[tuple[Place, Cells]]:
        """Every row. A malformed one raises CorpusError."""
        for place, record in self.records():
            try:
                yield place, self.parse(record)
            except ValueError as error:
                raise CorpusError(f"{self.where(place)}: {error}") from None

    def well_formed(self) -> Iterator[Cells]:
        for _, record in self.records():
            try:
                yield self.parse(record)
            except ValueError:
                continue

    def all_columns(self) -> tuple[str, ...]:
        """For JSON this reads the whole file, since any row may bring a new key."""
        return self.columns or keys_of(self.well_formed())


def keys_of(rows: Iterable[Cells]) -> tuple[str, ...]:
    merged: Cells = {}
    for row in rows:
        merged.update(row)
    return tuple(merged)


def phrase(unit: str, place: Place) -> str:
    return place if isinstance(place, str) else f"{unit} {place}"
