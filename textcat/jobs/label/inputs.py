"""What the user named, cut into batches."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from textcat.corpus.extract.documents import is_slow_to_read
from textcat.corpus.extract.extracted import failed
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.formats import is_table
from textcat.corpus.tables.table import Table, open_table
from textcat.corpus.walk import SPECIAL_FILE, Entry, walk
from textcat.errors import CorpusError
from textcat.jobs.label.batches import Batch, FileBatch, RowBatch
from textcat.jobs.label.safety import OwnFiles

# Work is counted in bytes of plain text. A batch is some tens of milliseconds of it.
BATCH_WORK = 2_000_000
FILE_WORK = 2_000
PARSER_WORK = 200_000


Input = Table | Path  # a path is a folder or a document


def open_input(path: Path, options: ReadOptions) -> Input:
    if not os.path.lexists(path):
        raise CorpusError(f"{path} does not exist; name a folder, a table or a document")
    return open_table(path, options) if path.is_file() and is_table(path) else path


def batches_of(inputs: Iterable[Input], own: OwnFiles) -> Iterator[Batch]:
    paths: list[Path] = []  # documents named one by one, as by *.pdf, share their batches
    for given in inputs:
        if isinstance(given, Path):
            paths.append(given)
        else:
            yield from _file_batches(paths, own)
            yield from _row_batches(given)
            paths = []
    yield from _file_batches(paths, own)


def _row_batches(table: Table) -> Iterator[Batch]:
    path, done = str(table.path.absolute()), 0
    version = _version(table.path.stat())
    try:
        for chunk in table.chunks():
            yield RowBatch(path, version, table.layout, chunk)
            done += len(chunk.records)
    except CorpusError as error:
        problem = failed(f"nothing after row {done:,} was labelled: {error}")
        yield FileBatch([(path, str(table.path), version, problem)])


def _entries(path: Path) -> Iterable[Entry]:
    if path.is_dir():
        return walk(path.absolute())
    special = path.exists() and not path.is_file()
    return [Entry(str(path.absolute()), str(path), SPECIAL_FILE if special else None)]


def _file_batches(paths: list[Path], own: OwnFiles) -> Iterator[Batch]:
    batch, work = FileBatch([]), 0
    for path, name, problem in chain.from_iterable(map(_entries, paths)):
        try:
            about = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
        except OSError:  # reading it will say why
            version, size = (0, 0), 0
        else:
            if not problem and own.holds(about):
                continue
            version, size = _version(about), about.st_size
        # A folder's time changes when the output is written into it.
        batch.files.append((path, name, () if problem else version, problem))
        work += size + (PARSER_WORK if is_slow_to_read(name) else FILE_WORK)
        if work >= BATCH_WORK:
            yield batch
            batch, work = FileBatch([]), 0
    if batch.files:
        yield batch


def _version(about: os.stat_result) -> tuple[int, int]:
    return about.st_size, about.st_ctime_ns
