"""Any files and folders to one corpus."""

import os
from pathlib import Path
from typing import NamedTuple

from textcat.corpus.corpus import Corpus
from textcat.corpus.layouts import NLTK_INDEX, survey
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.reading import Reading
from textcat.corpus.reuters_corpus import is_archive, is_sgml, read_reuters
from textcat.corpus.review_table import find_columns
from textcat.corpus.splits import Side, held_out_side, side_of
from textcat.corpus.tables.columns import NoSuchColumnError
from textcat.corpus.tables.formats import DOCUMENT_SUFFIXES, open_source, suffix_of
from textcat.corpus.tables.labelled import read_table
from textcat.corpus.tables.source import Source
from textcat.corpus.tables.table import table_of
from textcat.corpus.walk import Entry
from textcat.errors import CorpusError
from textcat.parallel import Progress, no_progress


class Part(NamedTuple):
    """A table, or a folder of documents."""

    path: Path
    name: str  # as far as it may name a side of a split
    layout: str = "tables"
    entries: list[Entry] = []  # noqa: RUF012 (never changed)
    named: bool = True  # by the user, as opposed to found in a folder

    @property
    def side(self) -> Side | None:
        return side_of(self.name.rpartition("/")[2]) or side_of(self.name)


def read_corpus(
    *paths: str | os.PathLike[str],
    options: ReadOptions = DEFAULTS,
    progress: Progress = no_progress,
) -> Corpus:
    """Read every path as what it turns out to be. Bad or ambiguous input raises CorpusError."""
    if not paths:
        raise CorpusError("no corpus was named; give a file or a folder")
    reading = Reading(options, progress)
    source = ", ".join(map(os.fspath, paths))
    try:
        reuters, parts = _find_parts(list(map(Path, paths)), reading)
        if options.subset and not reuters:
            raise CorpusError(f"--subset is for Reuters-21578, which {source} is not; drop it")
        if reuters:
            read_reuters(reuters, reading)
        _read_parts(parts, reading, numbered_apart=len(parts) + len(reuters) > 1)
    except OSError as error:
        raise CorpusError(f"cannot read {error.filename or source}: {error.strerror}") from error
    return reading.finish(source)


def _find_parts(paths: list[Path], reading: Reading) -> tuple[dict[Path, list[Path]], list[Part]]:
    reuters: dict[Path, list[Path]] = {}
    parts: list[Part] = []
    seen: set[str] = set()

    def is_new(file: Path | str) -> bool:
        real = os.path.realpath(file)
        if not (new := real not in seen):
            reading.count("path", "given twice and read once", str(file))
        seen.add(real)
        return new

    for path in filter(is_new, paths):
        if not path.exists():
            raise CorpusError(f"{path} does not exist; name a corpus file or folder")
        if path.name.lower() == NLTK_INDEX:
            path = path.parent
        if path.is_dir():
            layout, used, skipped = survey(path)
            for entry in skipped:
                reading.count("file", "skipped as no part of the corpus", str(path / entry.name))
            if layout == "reuters":
                reuters[path] = [Path(entry.path) for entry in used if is_new(entry.path)]
            elif layout == "tables":
                found = [entry for entry in used if is_new(entry.path)]
                parts += [Part(Path(e.path), f"{path.name}/{e.name}", named=False) for e in found]
            else:
                parts.append(Part(path, path.name, layout, used))
        elif is_sgml(path.name) or is_archive(path.name):
            reuters[path] = [path]
        elif suffix_of(path) in DOCUMENT_SUFFIXES:
            raise CorpusError(f"{path} is one document; file such in a folder for each category")
        elif suffix_of(path) == ".zip":
            raise CorpusError(f"{path} is an archive; unpack it and name the folder")
        else:
            parts.append(Part(path, path.name))
    return reuters, parts


def _read_parts(parts: list[Part], reading: Reading, numbered_apart: bool) -> None:
    held_out = held_out_side(part.side for part in parts)
    corrections: dict[Path, Source] = {}
    strays: list[NoSuchColumnError] = []
    for part in parts:
        first = len(reading.ids)
        if part.layout != "tables":
            _read_documents(part, reading)
        elif find_columns((source := open_source(part.path, reading.options)).columns or ()):
            corrections[part.path] = source
        else:
            try:
                table = table_of(part.path, source, reading.options)
                read_table(table, reading, f"{part.path.name}:" if numbered_apart else "")
            except NoSuchColumnError as error:
                if part.named:
                    raise
                strays.append(error)
                reading.count("table", "skipped for having no texts with labels", str(part.path))
        if held_out and part.side == held_out and len(reading.ids) > first:
            reading.in_test[first:] = [True] * (len(reading.ids) - first)
            reading.count("file", "held out for testing, by name", str(part.path))
    if strays and not reading.documents_read and not corrections:
        raise strays[0]
    if corrections:
        from textcat.corpus.corrections import apply_corrections

        apply_corrections(corrections, reading)


def _read_documents(part: Part, reading: Reading) -> None:
    from textcat.corpus.folders import read_categories
    from textcat.corpus.nltk_layout import read_nltk_layout

    if part.layout == "nltk":
        index = next(entry for entry in part.entries if entry.name.lower() == NLTK_INDEX)
        read_nltk_layout(Path(index.path), part.entries, reading)
    else:
        read_categories(part.path, part.entries, reading)
