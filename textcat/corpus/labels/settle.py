"""From the labels as each document's file has them to the names that a corpus uses."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from textcat.corpus.labels.cells import Splits, split_cells
from textcat.corpus.labels.placeholders import looks_blank
from textcat.corpus.labels.spelling import Written, are_vectors, common_spellings
from textcat.corpus.options import ReadOptions
from textcat.corpus.wording import quoted, some


class ResolvedLabels(NamedTuple):
    labels: list[tuple[str, ...] | None]  # for each document; None if it is not labelled yet
    how: str  # such as "split at ';'"; may be empty
    notes: list[str]


def resolve_labels(
    written: Sequence[Written], options: ReadOptions, plural: bool, source: str
) -> ResolvedLabels:
    """Split cells and merge spellings. `plural`: the cells' column has a name like "tags"."""
    uses = Counter(written)
    cells = dict.fromkeys(cell for item in uses for cell in item.cells)
    splits, how = split_cells(cells, options.label_separator, plural, source)
    found: dict[Written, list[str]] = {}
    for item in uses:
        parts = [split for cell in item.cells if (split := splits[cell]) is not None]
        if parts or item.names or not item.cells or options.blank_labels == "none":
            found[item] = [name for name in chain(item.names, *parts) if name.strip()]
    if are_vectors(found.values()):
        how = "numbered from 0 by their places in lists of 0/1"
        found = {w: [str(at) for at, x in enumerate(found[w]) if x in ("1", "True")] for w in found}
    counts: Counter[str] = Counter()
    for item, names in found.items():
        for name in names:
            counts[name] += uses[item]
    chosen, merges = common_spellings(counts)
    resolved = {w: tuple(dict.fromkeys(map(chosen.__getitem__, found[w]))) for w in found}
    notes = [f"merged labels that differ in case or spacing: {some(merges, 10)}"] * bool(merges)
    return ResolvedLabels(list(map(resolved.get, written)), how, notes + _placeholder_notes(splits))


def _placeholder_notes(splits: Splits) -> list[str]:
    """Either reading of such a cell may be the wrong one, so each is told with its remedy."""
    blank = {cell.strip() for cell in splits if splits[cell] is None}
    kept = {cell.strip() for cell in splits if splits[cell] and looks_blank(cell.strip())}
    notes = []
    if blank:
        notes.append(
            f"read as blank: {some(sorted(map(quoted, blank)), 10)}; "
            f"if one is a label, write it as {[min(blank)]}, or give --label-separator none"
        )
    if kept:
        notes.append(
            f"read as a label: {some(sorted(map(quoted, kept)), 10)}; "
            "if one means no topic, write [] instead, and if not labelled yet, empty the cell"
        )
    return notes
