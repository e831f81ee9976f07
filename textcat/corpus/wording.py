"""Counts, lists and the user's own words, as messages give them."""

import os
from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def some(items: Sequence[str], limit: int) -> str:
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def quoted(text: str, limit: int = 80) -> str:
    """Part of one line, whatever the text holds."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def printable_name(name: str) -> str:
    """A file name as valid Unicode: a byte that is not UTF-8 becomes `\\xNN`."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
