"""What the user named, cut into batches of files, rows, or members of an archive or a mailbox.

A batch is cheap to cut out and to send, and is parsed only by the worker that labels it.
"""

import hashlib
import marshal
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from textcat.corpus.extract import formats, limits
from textcat.corpus.extract.containers import Member
from textcat.corpus.extract.documents import members_of, read_if_plain, read_members
from textcat.corpus.extract.extracted import Extracted, failed
from textcat.corpus.options import ReadOptions
from textcat.corpus.review_table import row_sources
from textcat.corpus.tables.formats import is_table
from textcat.corpus.tables.infer import open_table
from textcat.corpus.tables.table import RecordBatch, Table, TableLayout
from textcat.corpus.walk import SPECIAL_FILE, Entry, FileKey, file_key, walk
from textcat.corpus.wording import printable_name
from textcat.errors import CorpusError
from textcat.features.rows import Rows
from textcat.jobs.destination import file_version
from textcat.jobs.documents import Documents

# Work is counted in bytes of plain text. A batch is some tens of milliseconds of it.
BATCH_WORK = 2_000_000
FILE_WORK = 2_000
MAIL_WORK = 10_000
PARSER_WORK = 200_000
TABLE_ROW = "table row"  # in place of a file type

Input = Table | Path | Entry  # a path is a folder or a document; an entry, an unreadable table


class BatchContent(NamedTuple):
    """A batch once it is read. Each list has an item for each row of the output."""

    ids: list[Any]
    texts: list[str]
    cells: list[dict[str, Any]]  # the user's own columns
    file_types: list[str]
    documents: Documents  # for the model
    sources: Iterable[str]  # made only if an output asks
    added: Mapping[str, list[Any]] = {}  # any of `review_table.ADDED`, and `asked`


# A file's path, id and version. With a member it stands for that alone, and is not to be opened.
File = tuple[str, str, tuple[int, ...], Member | None]


@dataclass(frozen=True)
class FileBatch:
    files: list[File]

    def __len__(self) -> int:
        return len(self.files)

    def fingerprint(self) -> str:
        """Changes when a file is added, removed or saved. `--resume` goes by it."""
        return _digest(
            [(*file[:3], _identity(file[3])) if file[3] else file for file in self.files]
        )

    def read(self, ocr: str | None) -> Iterator[BatchContent]:
        """In several pieces if it is much text, which small files can unpack to."""
        found, length = [], 0
        for (path, name), document in self._documents(ocr):
            found.append((path, name, document))
            length += len(document.text) + FILE_WORK
            if length > limits.MAX_TEXT:
                yield _content(found)
                found, length = [], 0
        if found:
            yield _content(found)

    def _documents(self, ocr: str | None) -> Iterator[tuple[tuple[str, str], Extracted]]:
        others: list[File] = []
        for file in self.files:
            path, name, version, member = file
            if member or not version or not (plain := read_if_plain(path, version[0])):
                others.append(file)
                continue
            if others:
                yield from _read(others, ocr)
                others = []
            yield (path, name), plain
        yield from _read(others, ocr)


def _read(files: list[File], ocr: str | None) -> Iterator[tuple[tuple[str, str], Extracted]]:
    members = (
        ((path, name), member)
        for path, name, _, cut_out in files
        for member in ([cut_out] if cut_out else members_of(path, ocr))
    )
    return read_members(members, ocr)


def _identity(member: Member) -> str:
    return ascii((member.part, isinstance(member.content, bytes) or member.content))


def _content(found: list[tuple[str, str, Extracted]]) -> BatchContent:
    documents = [document for _, _, document in found]
    return BatchContent(
        ids=[printable_name(document.id_in(name)) for _, name, document in found],
        texts=[document.text for document in documents],
        cells=[{}] * len(found),
        file_types=[document.file_type for document in documents],
        documents=Documents.of(documents),
        sources=(printable_name(document.id_in(path)) for path, _, document in found),
    )


@dataclass(frozen=True)
class RowBatch:
    path: str
    version: tuple[int, ...]
    layout: TableLayout
    raw: RecordBatch

    def __len__(self) -> int:
        return len(self.raw.places)

    def fingerprint(self) -> str:
        return _digest((self.path, self.version, self.raw.first_number, len(self)))

    def read(self, ocr: str | None) -> Iterator[BatchContent]:
        layout, path = self.layout, printable_name(self.path)
        name = printable_name(Path(self.path).name)
        numbers = range(self.raw.first_number, self.raw.first_number + len(self))
        if plain := layout.plain_columns(self.raw):
            ids, texts, cells = plain
            documents = Documents(texts, {})
        else:
            rows = layout.parse(self.raw)
            ids, texts = [row.id for row in rows], [row.text for row in rows]
            cells = [row.cells for row in rows]
            good = [row for row in rows if row.problem is None]
            numeric = bool(layout.feature_columns)
            inputs = (
                Rows.from_matrix(layout.matrix(good)) if numeric else [row.text for row in good]
            )
            unread = {
                place: failed(f"{name}, {layout.where(row.place)}: {row.problem}")
                for place, row in enumerate(rows)
                if row.problem is not None
            }
            documents = Documents(inputs, unread)
        sources = row_sources(path, numbers, layout.text_columns)
        yield BatchContent(ids, texts, cells, [TABLE_ROW] * len(ids), documents, sources)


Batch = FileBatch | RowBatch


def open_input(path: Path, options: ReadOptions, alone: bool) -> Input:
    """A table that cannot be opened is refused if it is `alone`, and otherwise costs one row."""
    if not os.path.lexists(path):
        raise CorpusError(f"{path} does not exist; name a folder, a table or a document")
    try:
        return (
            open_table(path, options) if is_table(path) and not _only_holds_tables(path) else path
        )
    except CorpusError as error:
        if alone:
            raise
        return _entry(path, failed(str(error)))


def _only_holds_tables(path: Path) -> bool:
    """A table inside mail or an archive can make the whole file look like one."""
    return formats.format_on_disk(str(path)) in (
        formats.MAIL,
        formats.MAILBOX,
        formats.ZIP,
        formats.TAR,
    )


def batches_of(
    inputs: Iterable[Input], own_files: Iterable[Path], size: int, ocr: str | None = None
) -> Iterator[Batch]:
    """Each has at most `size` files or rows. `own_files` are left out, under any name or link."""
    own: set[FileKey] = set()
    # Standard output and error, too, may be redirected into a folder that is being read.
    files: list[Path | int] = [*own_files, 1, 2]
    for file in files:
        with suppress(OSError):
            own.add(file_key(str(file), os.stat(file)))  # noqa: PTH116 (it may be a descriptor)
    paths: list[Path | Entry] = []  # documents named one by one, as by *.pdf, share their batches
    for given in inputs:
        if not isinstance(given, Table):
            paths.append(given)
        else:
            yield from _file_batches(paths, own, size, ocr)
            yield from _row_batches(given, size)
            paths = []
    yield from _file_batches(paths, own, size, ocr)


def _row_batches(table: Table, size: int) -> Iterator[Batch]:
    path, done = str(table.path.absolute()), 0
    version = file_version(table.path.stat())
    try:
        for raw in table.batches(size):
            yield RowBatch(path, version, table.layout, raw)
            done += len(raw.places)
    except CorpusError as error:
        problem = failed(f"{error} (nothing after row {done:,} was labelled)")
        yield FileBatch([(path, table.path.as_posix(), version, Member(problem))])


def _file_batches(
    paths: list[Path | Entry], own: set[FileKey], size: int, ocr: str | None
) -> Iterator[Batch]:
    batch, work = FileBatch([]), 0
    for file, more in _files(paths, own, ocr):
        batch.files.append(file)
        work += more
        if work >= BATCH_WORK or len(batch.files) == size:
            yield batch
            batch, work = FileBatch([]), 0
    if batch.files:
        yield batch


def _files(
    paths: list[Path | Entry], own: set[FileKey], ocr: str | None
) -> Iterator[tuple[File, int]]:
    """Each with its work. Archives and mailboxes are unpacked here, for all workers to share."""
    for path, name, problem in chain.from_iterable(map(_entries, paths)):
        if problem:
            yield (path, name, (), Member(problem)), FILE_WORK
            continue
        try:
            about = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
        except OSError:  # reading it will say why
            yield (path, name, (), None), FILE_WORK
            continue
        if file_key(path, about) in own:
            continue
        version, size = file_version(about), about.st_size
        kind = formats.KNOWN.get(formats.extension_of(name), formats.TEXT)
        # Many mailboxes have no extension. A small one can be left to one worker.
        if kind.read and (size < BATCH_WORK or formats.format_on_disk(path).read):
            yield (path, name, version, None), size + _work(kind, ocr)
            continue
        for member in members_of(path, ocr):
            size = len(member.content) if isinstance(member.content, bytes) else 0
            yield (path, name, version, member), size + _work(member.kind, ocr)


def _work(kind: formats.Format, ocr: str | None) -> int:
    if not kind.isolated:
        return FILE_WORK
    if kind is formats.MAIL:
        return MAIL_WORK
    if kind is formats.PICTURE:
        return BATCH_WORK if ocr else FILE_WORK
    return BATCH_WORK if ocr and kind.name == "pdf" else PARSER_WORK


def _entries(given: Path | Entry) -> Iterable[Entry]:
    if isinstance(given, Entry):
        return [given]
    if given.is_dir():
        return walk(given.absolute())
    return [_entry(given, SPECIAL_FILE if given.exists() and not given.is_file() else None)]


def _entry(path: Path, problem: Extracted | None) -> Entry:
    return Entry(str(path.absolute()), path.as_posix(), problem)


def _digest(value: Any) -> str:
    # Version 2 of this format does not depend on which objects are shared.
    return hashlib.blake2b(marshal.dumps(value, 2), digest_size=12).hexdigest()
