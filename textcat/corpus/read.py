"""Any files and folders to one corpus."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from textcat.corpus.corpus import Corpus
from textcat.corpus.layouts import NLTK_INDEX, Kind, survey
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
    side: Side | None
    layout: Kind = "tables"
    entries: Sequence[Entry] = ()
    named: bool = True  # by the user, as opposed to found in a folder


def read_corpus(
    *paths: str | os.PathLike[str],
    options: ReadOptions = DEFAULTS,
    progress: Progress = no_progress,
) -> Corpus:
    """Read every path as what it turns out to be. Bad or ambiguous input raises CorpusError."""
    if not paths:
        raise CorpusError("no corpus was named; give a file or a folder")
    reading = Reading(options, progress)
    source = ", ".join(os.fspath(path) for path in paths)
    try:
        reuters, parts = _find_parts(list(map(Path, paths)), reading)
        if options.subset and not reuters:
            raise CorpusError(f"--subset is for Reuters-21578, which {source} is not; drop it")
        if reuters:
            read_reuters(reuters, reading)
        _read_parts(parts, reading, numbered_apart=len(parts) + len(reuters) > 1)
    except OSError as error:
        raise CorpusError(
            f"cannot read {error.filename or source}: {error.strerror or error}"
        ) from error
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
                parts += _tables_in(path, [entry for entry in used if is_new(entry.path)])
            else:
                parts.append(Part(path, side_of(path.name), layout, used))
        elif is_sgml(path.name) or is_archive(path.name):
            reuters[path] = [path]
        elif suffix_of(path) in DOCUMENT_SUFFIXES:
            raise CorpusError(f"{path} is one document; file such in a folder for each category")
        elif suffix_of(path) == ".zip":
            raise CorpusError(f"{path} is an archive; unpack it and name the folder")
        else:
            parts.append(Part(path, side_of(path.name)))
    return reuters, parts


def _tables_in(folder: Path, entries: list[Entry]) -> list[Part]:
    sides = [side_of(entry.name.rpartition("/")[2]) or side_of(entry.name) for entry in entries]
    if not any(sides):
        sides = [side_of(folder.name)] * len(entries)
    return [Part(Path(e.path), side, named=False) for e, side in zip(entries, sides, strict=True)]


def _read_parts(parts: list[Part], reading: Reading, numbered_apart: bool) -> None:
    corrections: dict[Path, Source] = {}
    strays: list[NoSuchColumnError] = []
    spans: list[tuple[Part, int, int]] = []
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
        if len(reading.ids) > first:
            spans.append((part, first, len(reading.ids)))
    if strays and not reading.documents_read and not corrections:
        raise strays[0]
    _hold_out_by_name(spans, reading)
    if corrections:
        from textcat.corpus.corrections import apply_corrections

        apply_corrections(corrections, reading)


def _hold_out_by_name(spans: list[tuple[Part, int, int]], reading: Reading) -> None:
    held_out = held_out_side(part.side for part, _, _ in spans)
    for part, first, end in spans:
        if held_out and part.side == held_out:
            reading.in_test[first:end] = [True] * (end - first)
            reading.notes.append(f"{part.path} is the test part, by its name")


def _read_documents(part: Part, reading: Reading) -> None:
    if part.layout == "nltk":
        from textcat.corpus.nltk_layout import read_nltk_layout

        index = next(entry for entry in part.entries if entry.name.lower() == NLTK_INDEX)
        read_nltk_layout(Path(index.path), part.entries, reading)
    else:
        from textcat.corpus.folders import read_categories

        read_categories(part.path, part.entries, reading)
