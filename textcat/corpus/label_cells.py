"""Find the labels in cells: lists as programs write them, names with a separator, or blanks.

Whether "a, b" is one label or two cannot be told from that cell, so all the cells of a corpus
decide together. docs/formats.md has the rules. Their thresholds are rules of thumb, not fitted to
data; tests/corpus/test_label_cells.py holds the cases that they must get right.
"""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from textcat.corpus.labels import (
    RawLabels,
    are_vectors,
    blanks_among,
    common_spellings,
    label_key,
    looks_blank,
)
from textcat.corpus.options import ReadOptions
from textcat.corpus.wording import quoted, some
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
HASH_BETWEEN = re.compile(r"(?<=[^\s;,|])#(?=[^\s#])")  # doccano's; "c##java" has "c#"
BARE_URIS = re.compile(r"(?:(?:\w{1,9}://|urn:)\S++\s*+)++")
BETWEEN_URIS = re.compile(r"[;,|]?\s+|[;,|](?=\w{1,9}://|urn:)")
NAME_KEYS = ("name", "displayName", "label", "uri", "id")  # of an object that is a label
CHOICE_KEYS = ("choices", "taxonomy")  # of Label Studio's objects
FRAGMENT = re.compile(r"""^[\[{]+\s*["'{]|["'}]\s*[\]}]+$|^"[^"]*"\s*:|</\w+>|<\w+ \w+=|<br ?/?>""")

URI_LIST = re.compile(r"(?:<[A-Za-z][\w+.-]*:[^<>\s]+>[\s,;|]*)+")
QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
NOTHING = ("None", "nan", "<NA>")
VALUE = rf"{QUOTED}|(?:-?\d++(?:\.\d*+)?+|{'|'.join(NOTHING)})(?![\w.-])"
# NumPy prints an item of a list as np.str_('a'), and an array with no commas.
ITEM = re.compile(rf"np\.\w+\(({VALUE})\)|({VALUE})")
ITEMS = rf"\s*+(?:(?:{ITEM.pattern})[\s,]*+)*+"
PYTHON_LIST = re.compile(
    rf"(?!\([\d.]+\))[\[({{]{ITEMS}[\])}}]|set\(\)|array\(\[{ITEMS}\](?=[,)])[^()]*\)"
)

CellLabels = dict[str, tuple[str, ...] | None]
"""The labels in each cell; None for a cell that stands for a blank."""


class UnclearSeparatorError(CorpusError):
    """A cell may be one label or several."""


class ResolvedLabels(NamedTuple):
    labels: list[tuple[str, ...] | None]  # for each document; None if it is not labelled yet
    how: str  # such as "split at ';'"; may be empty
    notes: list[str]
    marks: Sequence[str] = ()  # that the cells were split at


def resolve_labels(
    written: Sequence[RawLabels], options: ReadOptions, plural: bool, source: str
) -> ResolvedLabels:
    """Split cells and merge spellings. `plural`: the cells' column has a name like "tags"."""
    uses = Counter(written)
    cells = dict.fromkeys(cell for item in uses for cell in item.cells)
    splits, marks = split_cells(cells, options.label_separator, plural, source)
    how = f"split at {' and '.join(map(repr, marks))}" if marks else ""
    if options.label_separator not in ("", "none"):
        _refuse_fragments(splits, source)
    found: dict[RawLabels, list[str]] = {}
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
    notes += _placeholder_notes(splits)
    return ResolvedLabels(list(map(resolved.get, written)), how, notes, marks)


def _refuse_fragments(splits: CellLabels, source: str) -> None:
    """A piece of JSON or markup is no label: the column, or the reading of it, is wrong."""
    odd = {name for name in set(chain(*filter(None, splits.values()))) if _is_fragment(name)}
    for cell, names in splits.items() if odd else ():
        if odd.intersection(names or ()) and listed(cell.strip()) is None:
            raise UnclearSeparatorError(
                f"{source}: {quoted(cell)} holds JSON or markup, not labels, or is cut short; "
                "give --label-separator none if each cell is one label, or another --label-column"
            )


def _is_fragment(name: str) -> bool:
    unpaired = name.count("{") != name.count("}") or name.count("[") != name.count("]")
    return bool(FRAGMENT.search(name)) or (unpaired and any(map(str.isalpha, name)))


def _placeholder_notes(splits: CellLabels) -> list[str]:
    """A cell such as "NA" may be a blank or a label, so say which it was read as."""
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


def split_cells(
    cells: Collection[str], separator: str | None, plural: bool, source: str
) -> tuple[CellLabels, list[str]]:
    """The labels in each distinct cell, and the marks that they were split at."""
    splits: CellLabels = {cell: listed(cell.strip()) for cell in cells}
    plain = [cell for cell in cells if splits[cell] is None]
    if separator in ("", "none"):
        return splits | {cell: (cell,) for cell in plain}, []
    mark = (separator or "").replace("\\t", "\t").replace("\\n", "\n")
    between = re.compile(re.escape(mark)) if mark else ANY_SEPARATOR
    blanks = blanks_among(plain, between, filter(None, splits.values()))
    inner = {cell: cell.strip() for cell in plain if cell not in blanks}
    if mark:
        return splits | _split(inner, between), [mark]
    if _are_sharepoints(inner.values()):
        parts = _split(inner, re.compile(SHAREPOINT))
        return splits | _without_lookup_ids(parts), [SHAREPOINT]
    if all(map(ANGLED.fullmatch, inner.values())) and any("><" in cell for cell in inner):
        return splits | _split(inner, re.compile("[<>]")), []
    if inner and all(map(BARE_URIS.fullmatch, inner.values())):
        return splits | _split(inner, BETWEEN_URIS), []
    if _are_doccanos(inner.values()):
        return splits | _split(inner, HASH_BETWEEN), ["#"]
    # pandas writes 2 as 2.0 in a column that has a blank.
    if all(map(WHOLE_NUMBER.fullmatch, inner.values())):
        return splits | {cell: (text.removesuffix(".0"),) for cell, text in inner.items()}, []
    if _are_bare_lists(inner.values(), beside_lists=len(plain) < len(cells)):
        items = {cell: text[1:-1].replace('"', "") for cell, text in inner.items()}
        spaced = all(NUMBER_LIST.fullmatch(text.strip() or "0") for text in items.values())
        parts = _split(items.values(), re.compile(r"[\s,]+" if spaced else ","))
        return splits | {cell: parts[text] for cell, text in items.items()}, []
    marks = _separators(list(inner.values()), plural, source)
    patterns = [SEPARATORS[mark].pattern if mark in SEPARATORS else r"\s+" for mark in marks]
    splits |= _split(inner, re.compile("|".join(patterns))) if marks else {c: (c,) for c in inner}
    return splits, marks


def _split(cells: Iterable[str], separator: re.Pattern[str]) -> dict[str, tuple[str, ...]]:
    return {cell: tuple(filter(None, map(str.strip, separator.split(cell)))) for cell in cells}


def _are_sharepoints(cells: Collection[str]) -> bool:
    """Such as `a;#b`. In `#a;#b` the `#` belongs to the labels."""
    return any(SHAREPOINT in cell for cell in cells) and all(
        cell.count(";") == cell.count(SHAREPOINT) and not cell.startswith("#") for cell in cells
    )


def _are_doccanos(cells: Collection[str]) -> bool:
    """Such as `a#b`, if the parts also occur in other cells. `room#2` is a name."""
    holders = [cell for cell in cells if HASH_BETWEEN.search(cell) and not re.search(r"#\d", cell)]
    return bool(holders) and _share_seen_elsewhere(holders, _split(cells, HASH_BETWEEN)) > 0.7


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
    """The marks that stand between labels in these cells; none if each cell is one label."""
    if all(NUMBER_LIST.fullmatch(cell) for cell in cells):
        return [mark for mark in ", " if any(mark in cell.replace(", ", ",") for cell in cells)]
    marks: list[str] = []
    for mark, pattern in SEPARATORS.items():
        holders = [cell for cell in cells if pattern.search(cell)]
        if not holders:
            continue
        parts = _split(cells, pattern)
        share = _share_seen_elsewhere(holders, parts)
        # A label's own name may hold a comma, so a comma needs evidence; so does a second mark.
        if share > 0.5 or (not marks and (mark != "," or _is_comma_list(holders, share, plural))):
            marks.append(mark)
            cells = list({part for split in parts.values() for part in split})
        elif not marks and (plural or share > 0):
            raise _unclear(source, holders[0], mark)
    if not marks:
        _check_joined(cells, source)
    return marks or _spaces(cells, plural, source)


def _check_joined(cells: list[str], source: str) -> None:
    """Refuse "a / b" if it mostly joins labels that also stand alone. Otherwise it is a name."""
    alone = set(cells)
    for mark in (" / ", " + "):
        holders = [cell for cell in cells if mark in cell]
        joined = [cell for cell in holders if alone.issuperset(cell.split(mark))]
        if len(joined) > max(2, len(holders) / 2):
            raise _unclear(source, joined[0], mark)


def _share_seen_elsewhere(holders: list[str], parts: dict[str, tuple[str, ...]]) -> float:
    """The share of these cells' parts that also occur in a different cell."""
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
    raise _unclear(source, next(cell for cell in cells if len(parts[cell]) > 1), " ")


def _unclear(source: str, cell: str, mark: str) -> CorpusError:
    return UnclearSeparatorError(
        f"{source}: {quoted(cell)} may be one label or several; "
        f"give --label-separator {mark!r} to split such cells, or --label-separator none"
    )


def listed(cell: str) -> tuple[str, ...] | None:
    """The items of a cell that can only be a list: JSON, Python, NumPy or Annif's URIs."""
    if URI_LIST.fullmatch(cell):
        return tuple(re.findall("<([^>]+)>", cell))
    if cell.startswith(("[", "{")):
        # pandas and older releases of Label Studio write an object as Python prints it.
        parse = _literal if cell.startswith(("{'", "[{'")) else json.loads
        with suppress(ValueError, RecursionError):
            if isinstance(value := parse(cell), list | dict):
                return tuple(map(_whole, names_in(value)))
    if PYTHON_LIST.fullmatch(cell):
        items = cell.rpartition("]")[0] if cell.startswith("array") else cell
        values = [_literal(boxed or bare) for boxed, bare in ITEM.findall(items)]
        return tuple(map(_whole, names_in(values)))
    return None


def names_in(value: list[Any] | dict[str, Any]) -> tuple[str, ...]:
    """The labels in a JSON list, or in an object that gives each label 0 or 1."""
    if isinstance(value, dict):
        if all(mark in (0, 1, []) for mark in value.values()):
            return tuple(str(name) for name, mark in value.items() if mark)
        value = [value]
    if set(map(type, value)) <= {str}:
        return tuple(value)
    items = [item for item in value if item is not None and item == item]  # not NaN
    return tuple(name for item in items for name in _choices(item) or [_name(item)])


def _choices(item: Any) -> list[str]:
    """Label Studio's. A choice in a taxonomy is the list of the nodes down to it."""
    chosen = isinstance(item, dict) and (item.get("choices") or item.get("taxonomy"))
    paths = [x if type(x) is list else [x] for x in chosen] if type(chosen) is list else []
    return [" > ".join(map(_name, path)) for path in paths]


def _name(item: Any) -> str:
    if isinstance(item, dict):
        item = next((item[key] for key in NAME_KEYS if key in item), item)
    if isinstance(item, float) and item.is_integer():
        item = int(item)
    if not isinstance(item, str | int | float):
        raise ValueError('its labels are nested; write them as a flat list, such as ["a", "b"]')
    return str(item)


def _whole(name: str) -> str:
    """An escape may give a lone surrogate, which becomes "?"."""
    return name.encode(errors="replace").decode()


def _literal(item: str) -> Any:
    if item in NOTHING:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # of unknown escapes
            return ast.literal_eval(item)
    except ValueError, SyntaxError, TypeError, MemoryError:  # such as 007
        return item.strip("'\"")
