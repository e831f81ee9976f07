"""Cells such as `NULL` and `-`, which may stand for a blank or be a label."""

import re
from collections.abc import Iterable, Sequence

# What databases, R, pandas, spreadsheets and people write for a blank.
BLANK = re.compile(
    r"NA|None|NULL|null|NaN|nan|<NA>|\\N|(?i:#?n/a|n\.a\.)|#(?:REF!|VALUE!|NAME\?)|[-–—]+|\?+|\."
)
# As often a class, or a finding that no topic applies.
DOUBTFUL = re.compile(r"none|null|nan?|nil|tbd|undefined|unlabell?ed|untagged", re.IGNORECASE)


def looks_blank(cell: str) -> bool:
    return bool(BLANK.fullmatch(cell) or DOUBTFUL.fullmatch(cell))


def blanks_among(
    cells: Sequence[str], separator: re.Pattern[str], lists: Iterable[Sequence[str]]
) -> set[str]:
    """Which of these cells stand for a blank. `lists` are the cells that were written as lists."""
    found = {cell for cell in cells if BLANK.fullmatch(cell.strip())}
    if not found:
        return found
    bare = {name.strip() for cell in set(cells) - found for name in separator.split(cell)} - {""}
    listed = {name for names in lists for name in names}
    return {cell for cell in found if not _is_label(cell.strip(), bare, listed)}


def _is_label(word: str, bare: set[str], listed: set[str]) -> bool:
    """If it also stands beside other labels, or is written as they are."""
    if word in bare or word in listed:
        return True
    if word == "NA":  # North America, beside "EU"
        return bool(bare) and all(name.isupper() for name in bare)
    if word == "None":  # beside "Low" and "High"; elsewhere it is Python's
        return any(name[0].isupper() for name in bare)
    is_sign = not any(map(str.isalnum, word))  # "-" beside "+"
    return is_sign and any(not any(map(str.isalnum, name)) for name in bare)
