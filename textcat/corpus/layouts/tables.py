"""A folder of tables. Each is read as if the user had named it."""

from collections.abc import Sequence
from pathlib import Path

from textcat.corpus.splits import Side, side_of
from textcat.corpus.tables.formats import has_table_suffix, is_table
from textcat.corpus.walk import Entry

# Files with other extensions are looked into only where there are this few.
MAX_SNIFFED = 200


def choose(entries: Sequence[Entry]) -> list[Entry]:
    files = [entry for entry in entries if not entry.problem]
    return [entry for entry in files if _is_table(entry, sniff=len(files) <= MAX_SNIFFED)]


def sides_of(root: Path, entries: Sequence[Entry]) -> list[Side | None]:
    """By each table's name, else its path. If no table has a side, all take the folder's."""
    sides = [side_of(entry.name.rpartition("/")[2]) or side_of(entry.name) for entry in entries]
    return sides if any(sides) else [side_of(root.name)] * len(entries)


def _is_table(entry: Entry, sniff: bool) -> bool:
    path = Path(entry.path)
    if has_table_suffix(path):
        return True
    # Deeper down, a text with tabs in it is a category's document.
    folder = entry.name.rpartition("/")[0]
    on_top = not folder or ("/" not in folder and side_of(folder) is not None)
    return sniff and on_top and is_table(path)
