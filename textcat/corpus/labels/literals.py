"""Lists of labels as programs write them, which leave no doubt where each label ends."""

import ast
import json
import re
import warnings
from typing import Any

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


def listed(cell: str) -> tuple[str, ...] | None:
    """The items of a cell that can only be a list: JSON, Python, NumPy or Annif's URIs."""
    if URI_LIST.fullmatch(cell):
        return tuple(re.findall("<([^>]+)>", cell))
    if cell.startswith(("[", "{")):
        try:
            return tuple(map(_whole, names_in(json.loads(cell))))
        except (ValueError, RecursionError):
            pass
    if PYTHON_LIST.fullmatch(cell):
        items = cell.rpartition("]")[0] if cell.startswith("array") else cell
        values = [_literal(boxed or bare) for boxed, bare in ITEM.findall(items)]
        return tuple(map(_whole, names_in(values)))
    return None


def names_in(value: list[Any] | dict[str, Any]) -> tuple[str, ...]:
    """The labels in a JSON list, or in an object that gives each label 0 or 1."""
    if isinstance(value, dict):
        if all(mark in (0, 1) for mark in value.values()):
            return tuple(name for name, mark in value.items() if mark)
        value = [value]
    items = [item for item in value if item is not None and item == item]  # not NaN
    return tuple([item if type(item) is str else _name(item) for item in items])


def _name(item: Any) -> str:
    if isinstance(item, dict):
        item = next((item[key] for key in ("name", "label", "uri", "id") if key in item), item)
    if isinstance(item, float) and item.is_integer():
        item = int(item)
    if not isinstance(item, str | int | float):
        raise ValueError('its labels are nested; write them as a flat list, such as ["a", "b"]')
    return str(item)


def _whole(name: str) -> str:
    """An escape may give half a character, which becomes "?"."""
    return name.encode(errors="replace").decode()


def _literal(item: str) -> Any:
    if item in NOTHING:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # of unknown escapes
            return ast.literal_eval(item)
    except (ValueError, SyntaxError):  # such as 007
        return item.strip("'\"")
