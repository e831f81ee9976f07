"""Labels as they were written, and which spellings are one label."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # full-width forms to ASCII


class Written(NamedTuple):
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
