"""Several labels in one cell. The cells of a whole corpus decide together how they are split."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from textcat.corpus.labels.literals import listed
from textcat.corpus.labels.placeholders import blanks_among
from textcat.corpus.labels.spelling import label_key
from textcat.corpus.wording import quoted
from textcat.errors import CorpusError

SEPARATORS = {
    "|": re.compile(r"\|"),
    "\n": re.compile(r"[\r\n]+"),
    ";": re.compile(r"(?<!&amp);|；"),
    ",": re.compile("[,，、،]"),
}
ANY_SEPARATOR = re.compile("|".join(pattern.pattern for pattern in SEPARATORS.values()))
NUMBER_LIST = re.compile(r"\d+(?:[\s,]+\d+)*")
BRACKETED = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}")
ANGLED = re.compile(r"(?:<[^<>]+>)+")  # Stack Exchange's tags
WHOLE_NUMBER = re.compile(r"-?\d+(?:\.0)?")
SHAREPOINT = ";#"

Splits = dict[str, tuple[str, ...] | None]
"""The labels in each cell; None for a cell that stands for a blank."""


class UnclearSeparatorError(CorpusError):
    def __init__(self, source: str, cell: str, mark: str) -> None:
        super().__init__(source, cell, mark)
        self.cell = cell

    def __str__(self) -> str:
        source, cell, mark = self.args
        return (
            f"{source}: {quoted(cell)} may be one label or several; "
            f"give --label-separator {mark!r} to split such cells, or --label-separator none"
        )


def split_cells(
    cells: Collection[str], separator: str | None, plural: bool, source: str
) -> tuple[Splits, str]:
    """Split distinct cells, and say how. `plural`: their column has a name like "tags"."""
    splits: Splits = {cell: listed(cell.strip()) for cell in cells}
    plain = [cell for cell in cells if splits[cell] is None]
    if separator in ("", "none"):
        return splits | {cell: (cell,) for cell in plain}, ""
    mark = (separator or "").replace("\\t", "\t").replace("\\n", "\n")
    between = re.compile(re.escape(mark)) if mark else ANY_SEPARATOR
    blanks = blanks_among(plain, between, filter(None, splits.values()))
    inner = {cell: cell.strip() for cell in plain if cell not in blanks}
    if mark:
        return splits | _split(inner, between), f"split at {mark!r}"
    if _are_sharepoints(inner.values()):
        parts = _split(inner, re.compile(SHAREPOINT))
        return splits | _without_lookup_ids(parts), f"split at {SHAREPOINT!r}"
    if all(map(ANGLED.fullmatch, inner.values())) and any("><" in cell for cell in inner):
        return splits | _split(inner, re.compile("[<>]")), ""
    # pandas writes 2 as 2.0 in a column that has a blank.
    if all(map(WHOLE_NUMBER.fullmatch, inner.values())):
        return splits | {cell: (text.removesuffix(".0"),) for cell, text in inner.items()}, ""
    if _are_bare_lists(inner.values(), beside_lists=len(plain) < len(cells)):
        items = {cell: text[1:-1].replace('"', "") for cell, text in inner.items()}
        spaced = all(NUMBER_LIST.fullmatch(text.strip() or "0") for text in items.values())
        parts = _split(items.values(), re.compile(r"[\s,]+" if spaced else ","))
        return splits | {cell: parts[text] for cell, text in items.items()}, ""
    marks = _separators(list(inner.values()), plural, source)
    patterns = [SEPARATORS[mark].pattern if mark in SEPARATORS else r"\s+" for mark in marks]
    splits |= _split(inner, re.compile("|".join(patterns))) if marks else {c: (c,) for c in inner}
    return splits, f"split at {' and '.join(map(repr, marks))}" if marks else ""


def _split(cells: Iterable[str], separator: re.Pattern[str]) -> dict[str, tuple[str, ...]]:
    return {cell: tuple(filter(None, map(str.strip, separator.split(cell)))) for cell in cells}


def _are_sharepoints(cells: Collection[str]) -> bool:
    """Such as `a;#b`. In `#a;#b` the `#` belongs to the labels."""
    return any(SHAREPOINT in cell for cell in cells) and all(
        cell.count(";") == cell.count(SHAREPOINT) and not cell.startswith("#") for cell in cells
    )


def _without_lookup_ids(parts: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """SharePoint writes a looked-up value with its number: `a;#1;#b;#2`, or `1;#a;#2;#b`."""
    several = [split for split in parts.values() if len(split) > 1]
    if all(len(split) % 2 == 0 for split in several):
        numbers = [all(id.isdigit() for split in several for id in split[at::2]) for at in (0, 1)]
        if sum(numbers) == 1:
            return {cell: split[numbers[0] :: 2] or split for cell, split in parts.items()}
    return parts


def _are_bare_lists(cells: Collection[str], beside_lists: bool) -> bool:
    """Such as `[a, b]` and PostgreSQL's `{a,b}`. A lone `[draft]` is only a label."""
    bracketed = all(BRACKETED.fullmatch(cell) for cell in cells)
    return bracketed and (beside_lists or any(re.search("[, ]", cell) for cell in cells))


def _separators(cells: list[str], plural: bool, source: str) -> list[str]:
    if all(NUMBER_LIST.fullmatch(cell) for cell in cells):
        return [mark for mark in ", " if any(mark in cell.replace(", ", ",") for cell in cells)]
    marks: list[str] = []
    for mark, pattern in SEPARATORS.items():
        holders = [cell for cell in cells if pattern.search(cell)]
        if not holders:
            continue
        parts = _split(cells, pattern)
        share = _share_seen_elsewhere(holders, parts)
        # Names hold commas and little else, so only a comma, or a second mark, must prove itself.
        if share > 0.5 or (not marks and (mark != "," or _is_comma_list(holders, share, plural))):
            marks.append(mark)
            cells = list({part for split in parts.values() for part in split})
        elif not marks and (plural or share > 0):
            raise UnclearSeparatorError(source, holders[0], mark)
    if not marks:
        _check_joined(cells, source)
    return marks or _spaces(cells, plural, source)


def _check_joined(cells: list[str], source: str) -> None:
    """Labels may hold " / ", but hardly between other labels again and again."""
    alone = set(cells)
    for mark in (" / ", " + "):
        holders = [cell for cell in cells if mark in cell]
        joined = [cell for cell in holders if alone.issuperset(cell.split(mark))]
        if len(joined) > max(2, len(holders) / 2):
            raise UnclearSeparatorError(source, joined[0], mark)


def _share_seen_elsewhere(holders: list[str], parts: dict[str, tuple[str, ...]]) -> float:
    """How many of the parts of these cells are also in a different cell."""
    keys = {cell: tuple(map(label_key, split)) for cell, split in parts.items()}
    seen = Counter(key for split in set(keys.values()) for key in set(split))
    recurs = [seen[key] > 1 for cell in holders for key in keys[cell]]
    return sum(recurs) / len(recurs) if recurs else 1.0


def _is_comma_list(holders: list[str], share: float, plural: bool) -> bool:
    """Inside a name, a comma is followed by a space, and often by an "and"."""
    if all(re.search(r",[^\s\d]", cell) for cell in holders):
        return True
    enumerations = sum(bool(re.search(r",[^,]*\s(and|or|&)\s", cell)) for cell in holders)
    return plural and share > 0 and enumerations * 2 < len(holders)


def _spaces(cells: list[str], plural: bool, source: str) -> list[str]:
    """Labels may hold spaces, so a space separates only words that stand alone or mix freely."""
    parts = {cell: tuple(cell.lower().split()) for cell in cells}
    alone = {split[0] for split in parts.values() if len(split) == 1}
    phrases = {split for split in parts.values() if len(split) > 1}
    words = [word for split in phrases for word in split]
    distinct = len(set(words))
    recombined = len(phrases) > 2 * distinct or (plural and len(phrases) > max(distinct, 50))
    if not recombined and sum(word in alone for word in words) * 3 <= len(words) * 2:
        return []
    if plural and len(phrases) > 1:
        return [" "]
    raise UnclearSeparatorError(source, next(cell for cell in cells if len(parts[cell]) > 1), " ")
