"""`read_corpus`: find what each path holds, and join it all into one corpus."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from textcat.corpus import folders, reuters
from textcat.corpus.answers import is_answers_file
from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.corpus import Corpus
from textcat.corpus.corrections import apply_corrections
from textcat.corpus.in_memory import FRAME, frame_table, is_frame
from textcat.corpus.names import Side, held_out_side, side_of, untrained_sides
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.review_edits import is_review_table
from textcat.corpus.suffixes import suffix_of
from textcat.corpus.tables.formats import DOCUMENT_SUFFIXES, open_raw_table
from textcat.corpus.tables.infer import infer_table
from textcat.corpus.tables.labelled import read_table
from textcat.corpus.tables.profile import NoSuchColumnError
from textcat.corpus.tables.records import RawTable
from textcat.corpus.topics import TopicSet
from textcat.errors import CorpusError
from textcat.progress import Progress, no_progress


class CorpusInput(NamedTuple):
    """A table or a folder of documents, found but not read yet."""

    path: Path
    side: Side | None  # of a split, by its name
    read_folder: Callable[[CorpusBuilder], None] | None = None
    named: bool = True  # by the user, as opposed to found in a folder
    frame: RawTable | None = None


def read_corpus(
    *paths: str | os.PathLike[str] | Any,
    options: ReadOptions = DEFAULTS,
    progress: Progress = no_progress,
    topics: Callable[[], TopicSet] = TopicSet,
) -> Corpus:
    """Join files, folders and data frames. Bad or ambiguous input raises CorpusError.

    `topics` is called if there are corrections, to check the names in them.
    """
    if not paths:
        raise CorpusError("no corpus was named; give a file or a folder")
    builder = CorpusBuilder(options, progress, topics)
    for path in paths:
        if not (isinstance(path, str | os.PathLike) or is_frame(path)):
            raise CorpusError(f"a corpus is a path or a data frame, not {type(path).__name__}")
    source = ", ".join(os.fspath(FRAME if is_frame(path) else path) for path in paths)
    try:
        sgml, inputs = _find_inputs(paths, builder)
        if sgml:
            reuters.read_files(sgml, builder)
        elif options.subset:
            raise CorpusError(
                f"{source} is not Reuters-21578, so has no subset '{options.subset}'; "
                "name that collection's folder or archive"
            )
        _read_inputs(inputs, builder, several=len(inputs) + len(sgml) > 1)
    except OSError as error:
        raise CorpusError(
            f"cannot read {error.filename or source}: {error.strerror or error}"
        ) from error
    except MemoryError:
        raise CorpusError(f"there is too little memory to read {source}; split it") from None
    return builder.finish(source)


def _find_inputs(
    paths: Sequence[Any], builder: CorpusBuilder
) -> tuple[dict[Path, list[Path]], list[CorpusInput]]:
    """The Reuters files at each path, which are one collection, and everything else."""
    sgml: dict[Path, list[Path]] = {}
    inputs: list[CorpusInput] = []
    seen: set[str] = set()

    def is_new(file: Path | str) -> bool:
        real = os.path.realpath(file)
        if not (new := real not in seen):
            builder.count("path", "given twice and read once", str(file))
        seen.add(real)
        return new

    for number, given in enumerate(paths, 1):
        if is_frame(given):
            name = Path(f"data frame {number}") if len(paths) > 1 else FRAME
            inputs.append(CorpusInput(name, None, frame=frame_table(given, name, as_corpus=True)))
            continue
        if not is_new(path := Path(given)):
            continue
        if not path.exists():
            raise CorpusError(f"{path} does not exist; name a corpus file or folder")
        if path.name.lower() == folders.NLTK_INDEX and path.is_file():
            path = path.parent
        if path.is_dir():
            layout, entries = folders.survey(path, builder)
            if layout is folders.REUTERS:
                sgml[path] = [Path(entry.path) for entry in entries if is_new(entry.path)]
            elif layout.read is None:
                entries = [entry for entry in entries if is_new(entry.path)]
                for entry, side in zip(entries, folders.table_sides(path, entries), strict=True):
                    inputs.append(CorpusInput(Path(entry.path), side, named=False))
            else:
                read = partial(layout.read, path, entries)
                inputs.append(CorpusInput(path, side_of(path.name), read))
        elif reuters.is_sgml(path.name) or reuters.is_archive(path.name):
            sgml[path] = [path]
        elif suffix_of(path) == ".mbox":
            raise CorpusError(f"{path} is one mailbox; name a folder with one for each category")
        elif suffix_of(path) in DOCUMENT_SUFFIXES:
            raise CorpusError(f"{path} is one document; file such in a folder for each category")
        elif suffix_of(path) == ".zip":
            raise CorpusError(f"{path} is an archive; unpack it and name the folder")
        else:
            inputs.append(CorpusInput(path, side_of(path.name)))
    return sgml, inputs


def _open(path: Path, options: ReadOptions) -> RawTable:
    """--delimiter and --header describe the user's tables, not the one that `label` wrote."""
    if options.delimiter or options.header is not None:
        with suppress(CorpusError):
            raw = open_raw_table(path, replace(options, delimiter=None, header=None))
            if is_review_table(raw, options):
                return raw
    return open_raw_table(path, options, as_corpus=True)


def _read_inputs(inputs: list[CorpusInput], builder: CorpusBuilder, several: bool) -> None:
    """Corrections come last, since they relabel the documents of all the others."""
    options, corrections = builder.options, dict[Path, RawTable | None]()
    strays: list[NoSuchColumnError] = []
    spans: list[tuple[Path, Side | None, int, int]] = []
    blank_spans: list[tuple[Side | None, int, int]] = []
    for path, side, read_folder, named, frame in inputs:
        first, first_blank = len(builder.ids), len(builder.usable)
        if read_folder:
            read_folder(builder)
        elif not frame and path.is_file() and is_answers_file(path):
            corrections[path] = None
        elif is_review_table(raw := frame or _open(path, options), options):
            corrections[path] = raw
        else:
            try:
                table = infer_table(raw, options, labelled=True)
            except NoSuchColumnError as error:
                if named:
                    raise
                strays.append(error)
                builder.count("table", "skipped for having no texts with labels", str(path))
                continue
            read_table(table, builder, id_prefix=f"{path.name}:" if several else "")
        if len(builder.ids) > first:
            spans.append((path, side, first, len(builder.ids)))
        blank_spans.append((side, first_blank, len(builder.usable)))
    if strays and not builder.documents_read and not corrections:
        raise strays[0]
    held_out = held_out_side(side for _, side, _, _ in spans)
    for path, side, first, end in spans:
        if held_out and side == held_out:
            builder.in_test[first:end] = [True] * (end - first)
            builder.notes.append(f"{path} is the test part, by its name")
    untrained = untrained_sides(side for _, side, _, _ in spans)
    for side, first, end in blank_spans:
        if side in untrained:
            builder.usable[first:end] = [False] * (end - first)
    apply_corrections(corrections, builder)
