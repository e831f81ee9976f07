"""Batches of files or rows: cheap to cut out and to send, and read only where they are labelled."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from textcat.corpus.extract.documents import read_documents
from textcat.corpus.extract.formats import Extracted
from textcat.corpus.review_table import row_source
from textcat.corpus.wording import printable_name
from textcat.features.inputs import Inputs
from textcat.features.rows import Rows
from textcat.model.results import Result

if TYPE_CHECKING:
    from textcat.corpus.tables.table import RecordBatch, TableLayout


class Items(NamedTuple):
    """What a batch holds, as lists side by side: an item for each row of the output."""

    ids: list[Any]
    texts: list[str]
    cells: list[dict[str, Any]]  # the user's own columns
    unread: dict[int, Result]  # by place, those that the model is not asked about
    inputs: Inputs  # the rest, in order
    sources: Iterable[str]  # made only if an output asks


class Batch(Protocol):
    def __len__(self) -> int: ...

    def fingerprint(self) -> str:
        """Changes if what the batch holds may have."""

    def read(self) -> Items: ...


@dataclass(frozen=True)
class FileBatch:
    files: list[tuple[str, str, tuple[int, ...], Extracted | None]]  # path, id, version, problem

    def __len__(self) -> int:
        return len(self.files)

    def fingerprint(self) -> str:
        return _digest(self.files)

    def read(self) -> Items:
        found = [
            (path, name, document)
            for path, name, _, problem in self.files
            for document in ([problem] if problem else read_documents(path))
        ]
        return Items(
            ids=[printable_name(document.id_in(name)) for _, name, document in found],
            texts=[document.text for _, _, document in found],
            cells=[{}] * len(found),
            unread={
                place: Result(document.status, [], [], document.reason)
                for place, (_, _, document) in enumerate(found)
                if document.status != "ok"
            },
            inputs=[document.text for _, _, document in found if document.status == "ok"],
            sources=(printable_name(document.id_in(path)) for path, _, document in found),
        )


@dataclass(frozen=True)
class RowBatch:
    path: str
    version: tuple[int, ...]
    layout: "TableLayout"
    chunk: "RecordBatch"

    def __len__(self) -> int:
        return len(self.chunk.records)

    def fingerprint(self) -> str:
        return _digest((self.path, self.version, self.chunk.first_number, len(self)))

    def read(self) -> Items:
        layout, path = self.layout, printable_name(self.path)
        name = path.rpartition("/")[2]
        rows = layout.parse(self.chunk)
        good = [row for row in rows if row.problem is None]
        numeric = bool(layout.feature_columns)
        return Items(
            ids=[row.id for row in rows],
            texts=[row.text for row in rows],
            cells=[row.cells for row in rows],
            unread={
                place: Result("error", [], [], f"{name}, {layout.where(row.place)}: {row.problem}")
                for place, row in enumerate(rows)
                if row.problem is not None
            },
            inputs=Rows.from_matrix(layout.matrix(good)) if numeric else [r.text for r in good],
            sources=(row_source(path, row.number, layout.text_columns) for row in rows),
        )


def _digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()
