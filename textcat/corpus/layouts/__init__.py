"""The ways in which a folder can be laid out as a corpus."""

import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.layouts import reuters
from textcat.corpus.walk import Entry, walk
from textcat.errors import CorpusError

# Each module has `choose(entries)`, which gives the files to read or none, and, unless its files
# can also be named one by one, `read(root, chosen, builder)`. The first to choose has the folder.
LAYOUTS = (
    "nltk_index",
    "reuters",
    "categories",
    "tables",
)
# What operating systems, editors and packagers leave in folders.
CLUTTER = re.compile(
    r"(?:^|/)(?:\.|~\$|__MACOSX/|__pycache__/|(?:thumbs\.db|desktop\.ini)$|[^/]*(?:~|\.textcat)$)",
    re.IGNORECASE,
)
ABOUT = re.compile(r"(?:^|/)(?:readme|licen[cs]e|copying)(?:\.(?:txt|md|rst))?$", re.IGNORECASE)


def survey(root: Path, builder: CorpusBuilder) -> tuple[ModuleType, Sequence[Entry]]:
    """A folder's layout and the files to read. The rest are counted."""
    everything = list(walk(root))
    entries = [e for e in everything if not (CLUTTER.search(e.name) or ABOUT.search(e.name))]
    layout, chosen = _layout(root, entries)
    names = {entry.name for entry in chosen}
    for name in (entry.name for entry in everything if entry.name not in names):
        if not (layout is reuters and reuters.NOTES.fullmatch(name)):
            builder.count("file", "skipped as no part of the corpus", str(root / name))
    return layout, chosen


def _layout(root: Path, entries: Sequence[Entry]) -> tuple[ModuleType, Sequence[Entry]]:
    for name in LAYOUTS:
        layout = import_module(f"{__name__}.{name}")
        if chosen := layout.choose(entries):
            return layout, chosen
    # Last, since a folder of any layout may still hold the archive that it came from.
    if archives := [e for e in entries if not e.problem and reuters.is_archive(e.name)]:
        return reuters, archives
    if problem := next((entry.problem for entry in entries if entry.problem), None):
        raise CorpusError(f"{root} holds nothing to read: {problem.reason}")
    holds = "has files but no labels for them" if entries else "is empty"
    raise CorpusError(
        f"{root} {holds}; a corpus is a folder for each category, a labelled table, "
        "or Reuters .sgm files"
    )
