"""The texts of anything that `label` reads, for work that needs no model."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from textcat.corpus.extract.extracted import NO_TEXT, Extracted
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.tables.table import Table
from textcat.errors import CorpusError
from textcat.jobs.label.earlier import any_batches, open_any_input

BATCH = 1000
BLANK = Extracted(status="empty", reason=NO_TEXT)


def readable_texts(
    paths: Sequence[Path],
    options: ReadOptions = DEFAULTS,
    left_out: Callable[[Any, Extracted], None] = lambda id, why: None,
    own_files: Sequence[Path] = (),
) -> Iterator[tuple[Any, str]]:
    """The id and text of each document in folders, tables, archives, mailboxes and files.

    Ids and order are those of `label`. Documents are read as they are asked for, but a path that
    is missing, or a table that cannot be opened or holds only numbers, raises CorpusError at once.
    A document that was read in part gives what it has. One with no text is passed to `left_out`,
    with its id, status and reason. `own_files` in a folder are passed over.
    """
    ocr = options.ocr_languages
    inputs = [open_any_input(path, options, alone=True) for path in map(Path, paths)]
    for given in inputs:
        if isinstance(given, Table) and given.layout.feature_columns:
            raise CorpusError(f"{given.path} holds numbers, not text; name documents or a table")

    def texts() -> Iterator[tuple[Any, str]]:
        for batch in any_batches(inputs, list(own_files), BATCH, ocr):
            for content in batch.read(ocr):
                for place, (id, text) in enumerate(zip(content.ids, content.texts, strict=True)):
                    if place in content.documents.unread or not text.strip():
                        left_out(id, content.documents.unread.get(place, BLANK))
                    else:
                        yield id, text

    return texts()
