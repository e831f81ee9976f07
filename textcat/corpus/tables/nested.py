"""Fields inside a row's objects, as columns named by a path such as `data.text`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from textcat.corpus.tables.records import Cells, RawTable, keys_of

MOST_FIELDS = 100  # of one object; its keys may be data, such as ids
DEEPEST = 3  # of the paths that are found without being named


def field(value: Any, path: str) -> Any:
    """None if there is none. In a list, a number takes that item, and a key goes through all."""
    key, _, rest = path.partition(".")
    if isinstance(value, dict):
        return value[path] if path in value else field(value.get(key), rest) if rest else None
    if not isinstance(value, list):
        return None
    if key.isdecimal():
        item = value[int(key)] if int(key) < len(value) else None
        return field(item, rest) if rest else item
    found = [field(item, path) for item in value if isinstance(item, dict)]
    lists = [item if isinstance(item, list) else [item] for item in found if item is not None]
    return [item for some in lists for item in some] if lists or not (value or rest) else None


def paths_in(rows: list[Cells], keys: Iterable[str], depth: int = DEEPEST) -> list[str]:
    """The paths to the plain values and lists in the objects under these keys."""
    paths = []
    for key in keys if depth else ():
        objects = [value for row in rows if type(value := row.get(key)) is dict]
        for inner in keys_of(objects)[:MOST_FIELDS]:
            paths += [f"{key}.{path}" for path in paths_in(objects, [inner], depth - 1) or [inner]]
    return paths


def with_fields(raw: RawTable, paths: Iterable[str]) -> RawTable:
    """The table whose rows have a cell for each of these paths too."""
    wanted = tuple(paths)
    return replace(raw, parse=partial(_add_fields, raw.parse, wanted)) if wanted else raw


def _add_fields(parse: Callable[[Any], Cells], paths: tuple[str, ...], record: Any) -> Cells:
    cells = parse(record)
    return cells | {path: field(cells, path) for path in paths}
