"""What the user named, cut into batches."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from textcat.corpus.extract.formats import Extracted, failed, is_slow_to_read
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.formats import is_table
from textcat.corpus.tables.infer import open_table
from textcat.corpus.tables.table import Table
from textcat.corpus.walk import SPECIAL_FILE, Entry, walk
from textcat.errors import CorpusError
from textcat.jobs.label.batches import Batch, FileBatch, RowBatch
from textcat.jobs.label.safety import OwnFiles

# Work is counted in bytes of plain text. A batch is some tens of milliseconds of it.
BATCH_WORK = 2_000_000
FILE_WORK = 2_000
PARSER_WORK = 200_000


Input = Table | Path | Entry  # a path is a folder or a document; an entry, an unreadable table


def open_input(path: Path, options: ReadOptions, alone: bool) -> Input:
    if not os.path.lexists(path):
        raise CorpusError(f"{path} does not exist; name a folder, a table or a document")
    try:
        return open_table(path, options) if is_table(path) else path
    except CorpusError as error:
        if alone:
            raise
        return _entry(path, failed(str(error)))


def batches_of(inputs: Iterable[Input], own: OwnFiles, size: int) -> Iterator[Batch]:
    """Each has at most `size` files or rows."""
    paths: list[Path | Entry] = []  # documents named one by one, as by *.pdf, share their batches
    for given in inputs:
        if not isinstance(given, Table):
            paths.append(given)
        else:
            yield from _file_batches(paths, own, size)
            yield from _row_batches(given, size)
            paths = []
    yield from _file_batches(paths, own, size)


def _row_batches(table: Table, size: int) -> Iterator[Batch]:
    path, done = str(table.path.absolute()), 0
    version = _version(table.path.stat())
    try:
        for chunk in table.batches(size):
            yield RowBatch(path, version, table.layout, chunk)
            done += len(chunk.records)
    except CorpusError as error:
        problem = failed(f"{error} (nothing after row {done:,} was labelled)")
        yield FileBatch([(path, str(table.path), version, problem)])


def _entries(given: Path | Entry) -> Iterable[Entry]:
    if isinstance(given, Entry):
        return [given]
    if given.is_dir():
        return walk(given.absolute())
    return [_entry(given, SPECIAL_FILE if given.exists() and not given.is_file() else None)]


def _entry(path: Path, problem: Extracted | None) -> Entry:
    return Entry(str(path.absolute()), str(path), problem)


def _file_batches(paths: list[Path | Entry], own: OwnFiles, size: int) -> Iterator[Batch]:
    batch, work = FileBatch([]), 0
    for path, name, problem in chain.from_iterable(map(_entries, paths)):
        try:
            about = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
        except OSError:  # reading it will say why
            version, length = (0, 0), 0
        else:
            if not problem and own.holds(about):
                continue
            version, length = _version(about), about.st_size
        # A folder's time changes when the output is written into it.
        batch.files.append((path, name, () if problem else version, problem))
        work += length + (PARSER_WORK if is_slow_to_read(name) else FILE_WORK)
        if work >= BATCH_WORK or len(batch.files) == size:
            yield batch
            batch, work = FileBatch([]), 0
    if batch.files:
        yield batch


def _version(about: os.stat_result) -> tuple[int, int]:
    return about.st_size, about.st_ctime_ns
