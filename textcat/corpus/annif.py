"""Annif's full-text folders: `doc.txt`, with its subjects in `doc.tsv` or `doc.key` beside it.

A subject file has a line for each subject: `<URI>`, a tab and a name, or only one of the two.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from textcat.corpus.files import TextFile
from textcat.corpus.names import side_of
from textcat.corpus.tables.records import decoded
from textcat.corpus.walk import Entry
from textcat.errors import CorpusError

SUBJECT_SUFFIXES = (".tsv", ".key")  # the first wins, as in Annif
URI = re.compile(r"<([^<>\s]+)>|(\w{1,9}://\S+)")
SNIFFED = 10  # subject files


def choose(entries: Sequence[Entry]) -> list[Entry]:
    """The texts and the subject files, if that is what the folder holds."""
    subjects = [entry for entry in entries if entry.name.lower().endswith(SUBJECT_SUFFIXES)]
    texts = [entry for entry in entries if entry.name.lower().endswith(".txt")] if subjects else []
    pairs = subject_files(texts + subjects)
    paired = [file for text, file in pairs.items() if file and not _is_part(text)]
    # Many subject files with no texts are still no tables.
    sample = (paired or (subjects if len(subjects) > SNIFFED else []))[:SNIFFED]
    try:
        heads = [TextFile(Path(e.path), head_only=True).head for e in sample if not e.problem]
    except CorpusError:  # Keynote's files are called .key too
        return []
    rows = [line.split("\t") for head in heads for line in head.splitlines() if line.strip()]
    uris = all(URI.fullmatch(row[0].strip()) and (paired or row[0][0] == "<") for row in rows)
    names = all(len(row) == 1 or URI.fullmatch(row[0].strip()) for row in rows)
    return texts + subjects if rows and (uris or (names and len(paired) * 2 > len(texts))) else []


def _is_part(text: Entry) -> bool:
    """`train.txt` beside `train.tsv` is more likely a table's notes, or its other form."""
    stem = Path(text.name).stem
    return stem.isalpha() and side_of(stem) is not None


def subject_files(entries: Sequence[Entry]) -> dict[Entry, Entry | None]:
    """Each text's subject file, if it has one."""
    files = {(entry.name[:-4], entry.name[-4:].lower()): entry for entry in entries}
    return {
        text: files.get((stem, SUBJECT_SUFFIXES[0])) or files.get((stem, SUBJECT_SUFFIXES[1]))
        for (stem, suffix), text in files.items()
        if suffix == ".txt"
    }


def read_subjects(file: Entry, encoding: str | None) -> dict[str, str]:
    """The name of each label, or "" if it has none. A subject with no URI is its name."""
    if file.problem:
        raise CorpusError(f"{file.path}: {file.problem.reason}; put its text's subjects there")
    subjects = {}
    for number, line in TextFile(Path(file.path), encoding).filled_lines():
        try:
            first, *rest = filter(None, map(str.strip, decoded(line).split("\t")))
        except ValueError as error:
            raise CorpusError(f"{file.path}, line {number}: {error}") from None
        if uri := URI.match(first):
            subjects[uri[1] or uri[2]] = first[uri.end() :].strip() or "".join(rest[:1])
        else:
            subjects[first] = ""
    return subjects
