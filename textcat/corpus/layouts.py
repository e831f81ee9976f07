"""How a folder is laid out as a corpus."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from textcat.corpus.reuters_corpus import is_archive, is_sgml
from textcat.corpus.splits import side_of
from textcat.corpus.tables.formats import has_table_suffix, is_table
from textcat.corpus.walk import Entry, walk
from textcat.errors import CorpusError

# What operating systems, editors and packagers leave in folders.
CLUTTER = re.compile(
    r"(?:^|/)(?:\.|~\$|__MACOSX/|__pycache__/|(?:thumbs\.db|desktop\.ini)$|[^/]*(?:~|\.textcat)$)",
    re.IGNORECASE,
)
ABOUT = re.compile(r"(?:^|/)(?:readme|licen[cs]e|copying)(?:\.(?:txt|md|rst))?$", re.IGNORECASE)
REUTERS_NOTES = re.compile(r"README\..*|lewis\.dtd|(?:all|cat|feldman)-.*\.txt")
NLTK_INDEX = "cats.txt"
# Files with other extensions are looked into only where there are this few in a folder of tables.
MAX_SNIFFED = 200


Kind = Literal["reuters", "nltk", "categories", "tables"]


class Folder(NamedTuple):
    layout: Kind
    used: list[Entry]
    skipped: list[Entry]


def survey(root: Path) -> Folder:
    everything = list(walk(root))
    entries = [e for e in everything if not (CLUTTER.search(e.name) or ABOUT.search(e.name))]
    layout, used = _layout(root, entries)
    chosen = {entry.name for entry in used}
    skipped = [entry for entry in everything if entry.name not in chosen]
    if layout == "reuters":
        skipped = [entry for entry in skipped if not REUTERS_NOTES.fullmatch(entry.name)]
    return Folder(layout, used, skipped)


def _layout(root: Path, entries: list[Entry]) -> tuple[Kind, list[Entry]]:
    if any(entry.name.lower() == NLTK_INDEX for entry in entries):
        return "nltk", entries
    files = [entry for entry in entries if not entry.problem]
    if sgml := [entry for entry in files if is_sgml(entry.name)]:
        on_top = [entry for entry in sgml if "/" not in entry.name]
        if on_top or len({entry.name.rpartition("/")[0] for entry in sgml}) == 1:
            return "reuters", on_top or sgml
    tables = [entry for entry in files if _is_table(entry, sniff=len(files) <= MAX_SNIFFED)]
    names = {entry.name for entry in tables}
    filed = [entry for entry in entries if "/" in entry.name]
    documents = [entry for entry in filed if entry.name not in names]
    folders = {entry.name.rpartition("/")[0] for entry in documents}
    if documents and (not tables or (len(folders) > 1 and len(documents) > len(tables))):
        return "categories", filed
    if tables:
        return "tables", tables
    if archives := [entry for entry in files if is_archive(entry.name)]:
        return "reuters", archives
    if problem := next((entry.problem for entry in entries if entry.problem), None):
        raise CorpusError(f"{root} holds nothing to read: {problem.reason}")
    holds = "has files but no labels for them" if files else "is empty"
    raise CorpusError(
        f"{root} {holds}; a corpus is a folder for each category, a labelled table, "
        "or Reuters .sgm files"
    )


def _is_table(entry: Entry, sniff: bool) -> bool:
    path = Path(entry.path)
    if has_table_suffix(path):
        return True
    # Deeper down, a text with tabs in it is a category's document.
    folder = entry.name.rpartition("/")[0]
    on_top = not folder or ("/" not in folder and side_of(folder) is not None)
    return sniff and on_top and is_table(path)
