"""Label names: which spellings are one label, and which words stand for a blank instead."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # full-width forms to ASCII
# What databases, R, pandas, spreadsheets and people write for a blank.
BLANK = re.compile(
    r"NA|None|NULL|null|NaN|nan|<NA>|\\N|(?i:#?n/a|n\.a\.)|#(?:REF!|VALUE!|NAME\?)|[-–—]+|\?+|\."
)
# These are as often a real class, so they are read as labels, with a note.
DOUBTFUL = re.compile(r"none|null|nan?|nil|tbd|undefined|unlabell?ed|untagged", re.IGNORECASE)


class RawLabels(NamedTuple):
    """A document's labels as its file has them. Cells are split once all have been seen."""

    names: tuple[str, ...] = ()  # each is one label
    cells: tuple[str, ...] = ()  # each may hold several


def label_key(name: str) -> str:
    """Equal for labels that differ only in case, spacing, width or how accents are composed."""
    return tidy(name).translate(NARROW).lower()


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def are_vectors(lists: Collection[Sequence[str]]) -> bool:
    """Whether these are lists such as [1, 0, 1], with a place for each label."""
    lengths = {len(names) for names in lists if names}
    marks = {name for names in lists for name in names}
    return len(lengths) == 1 and min(lengths) > 1 and marks <= {"0", "1", "False", "True"}


def common_spellings(counts: Mapping[str, int]) -> tuple[dict[str, str], list[str]]:
    """Each spelling's commonest equivalent, and a phrase for each label that had several."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in counts:
        groups[label_key(name)].append(name)
    chosen, merges = {}, []
    for names in groups.values():
        votes: Counter[str] = Counter()
        for name in names:
            votes[tidy(name)] += counts[name]
        winner = max(votes, key=lambda name: (votes[name], name))
        chosen.update(dict.fromkeys(names, winner))
        if len(names) > 1:
            others = ", ".join(f"'{name}'" for name in sorted(names) if name != winner)
            merges.append(f"{others} as '{winner}'")
    return chosen, merges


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
    """Whether a word such as "NA" shares a cell with other labels, or is written as they are."""
    if word in bare or word in listed:
        return True
    if word == "NA":  # North America, beside "EU"
        return bool(bare) and all(name.isupper() for name in bare)
    if word == "None":  # beside "Low" and "High"; elsewhere it is Python's
        return any(name[0].isupper() for name in bare)
    is_sign = not any(map(str.isalnum, word))  # "-" beside "+"
    return is_sign and any(not any(map(str.isalnum, name)) for name in bare)
