"""Parquet, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textcat.corpus.compressed import damaged
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.source import Cells, Place, Source
from textcat.installation import require_extra

BATCH_ROWS = 1000


def open_file(path: Path, options: ReadOptions) -> Source:
    require_extra("parquet", "pyarrow")

    def records() -> Iterator[tuple[Place, Cells]]:
        with _opened(path) as file:
            batches = file.iter_batches(BATCH_ROWS, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)

    with _opened(path) as file:
        columns = tuple(dict.fromkeys(file.schema_arrow.names))
    return Source("Parquet", records, dict, columns, unit="row")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from pyarrow import ArrowException, parquet

    with path.open("rb") as raw:
        try:
            yield parquet.ParquetFile(raw, pre_buffer=False, buffer_size=2**20)
        except (ArrowException, OSError, UnicodeError) as error:
            raise damaged(path, str(error).partition("\n")[0]) from error
