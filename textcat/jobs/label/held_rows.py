"""Rows that are read before they go to a worker: those of an earlier output, and picked ones."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from textcat.corpus.extract.extracted import Extracted
from textcat.jobs.documents import Documents
from textcat.jobs.label.batches import BatchContent


class Row(NamedTuple):
    id: Any
    document: Extracted
    cells: dict[str, Any]  # the user's own columns
    source: str
    asked: str = ""  # of a picked row: see `corpus.answers`


@dataclass(frozen=True)
class HeldBatch:
    rows: list[Row]

    def __len__(self) -> int:
        return len(self.rows)

    def fingerprint(self) -> str:
        return hashlib.blake2b(ascii(self.rows).encode(), digest_size=12).hexdigest()

    def read(self, ocr: str | None) -> Iterator[BatchContent]:
        ids, documents, cells, sources, asked = map(list, zip(*self.rows, strict=True))
        yield BatchContent(
            ids,
            [document.text for document in documents],
            list(map(dict, cells)),
            [document.file_type for document in documents],
            Documents.of(documents),
            sources,
            {"asked": asked} if any(asked) else {},
        )


def readable_rows(content: BatchContent) -> Iterable[Row]:
    """Those that have a text."""
    losses = content.documents.losses
    columns = content.ids, content.texts, content.cells, content.file_types, content.sources
    for place, (id, text, cells, file_type, source) in enumerate(zip(*columns, strict=True)):
        if place not in content.documents.unread and text.strip():
            document = Extracted(text, file_type=file_type)
            if place in losses:
                document = document._replace(status="review", reason=losses[place])
            yield Row(id, document, cells, source)
