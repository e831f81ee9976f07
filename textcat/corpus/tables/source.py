"""What each table format provides."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textcat.corpus.tables.cells import as_text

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


@dataclass(frozen=True)
class Source:
    """A file as raw records, which are cheap to cut out and can be parsed in another process."""

    format: str  # as people call it
    records: Callable[[], Iterator[tuple[Place, Any]]]  # from the start; no blank ones
    parse: Callable[[Any], Cells]  # picklable; a ValueError says what is wrong and the fix
    columns: tuple[str, ...] | None = None  # None where each record names its own
    has_header: bool = True
    is_grid: bool = False  # as people keep by hand, with totals under the rows
    unit: str = "line"  # what a place counts
    notes: tuple[str, ...] = ()
    feature_columns: tuple[str, ...] = ()  # a numeric table's inputs, in place of text
    label_columns: tuple[str, ...] = ()  # where the format itself names them

    def is_total(self, cells: Cells) -> bool:
        """Whether a row is a word such as "Total", and after it nothing but numbers."""
        if not self.is_grid:
            return False
        filled = filter(None, map(as_text, cells.values()))
        first = next(filled, "")
        return bool(TOTAL.match(first) and TOTAL.fullmatch(" ".join([first, *filled])))

    def where(self, path: Path, place: Place) -> str:
        return f"{path}, {phrase(self.unit, place)}"


def phrase(unit: str, place: Place) -> str:
    return place if isinstance(place, str) else f"{unit} {place}"
