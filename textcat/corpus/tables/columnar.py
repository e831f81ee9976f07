"""Parquet and Arrow files, with the names that Hugging Face stores for numbered classes."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from textcat.corpus.files import damaged
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.records import Cells, Place, RawTable
from textcat.installation import require_extra

BATCH_ROWS = 1000

Content = tuple[Any, Iterable[Any]]  # a schema, and batches of rows


def open_parquet(path: Path, options: ReadOptions) -> RawTable:
    return _open(path, "Parquet", _parquet_content)


def open_arrow(path: Path, options: ReadOptions) -> RawTable:
    return _open(path, "Arrow", _arrow_content)


def _parquet_content(file: IO[bytes]) -> Content:
    from pyarrow import parquet

    reader = parquet.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
    return reader.schema_arrow, reader.iter_batches(BATCH_ROWS, use_threads=False)


def _arrow_content(file: IO[bytes]) -> Content:
    from pyarrow import ipc

    has_index = file.read(6) == b"ARROW1"
    file.seek(0)
    if has_index:
        reader = ipc.open_file(file)
        return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
    stream = ipc.open_stream(file)
    return stream.schema, stream


def _open(path: Path, format: str, content: Callable[[IO[bytes]], Content]) -> RawTable:
    require_extra("parquet", "pyarrow")
    import pyarrow

    @contextmanager
    def opened() -> Iterator[Content]:
        with path.open("rb") as file:
            try:
                yield content(file)
            except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
                raise damaged(path, str(error).partition("\n")[0]) from error

    def records() -> Iterator[tuple[Place, Cells]]:
        with opened() as (schema, batches):
            coarse = pyarrow.schema(map(_in_microseconds, schema))
            if coarse != schema:
                batches = (batch.cast(coarse, safe=False) for batch in batches)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)

    with opened() as (schema, _):
        columns, names = tuple(dict.fromkeys(schema.names)), _class_names(schema.metadata or {})
    return RawTable(path, format, records, dict, columns, unit="row", class_names=names)


def _in_microseconds(field: Any) -> Any:
    """Python's times hold no nanoseconds, which pandas and Spark write."""
    import pyarrow
    from pyarrow import types

    kind = field.type
    if types.is_struct(kind):
        kind = pyarrow.struct(map(_in_microseconds, kind))
    elif types.is_list(kind) or types.is_large_list(kind):
        listed = pyarrow.list_ if types.is_list(kind) else pyarrow.large_list
        kind = listed(_in_microseconds(kind.value_field))
    elif getattr(kind, "unit", None) == "ns":
        if types.is_timestamp(kind):
            kind = pyarrow.timestamp("us", kind.tz)
        else:
            kind = pyarrow.time64("us") if types.is_time(kind) else pyarrow.duration("us")
    return field.with_type(kind)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """For each column that is a ClassLabel, or a list of them."""
    found = {}
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        for column, feature in json.loads(metadata[b"huggingface"])["info"]["features"].items():
            item = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if isinstance(item, dict) and item.get("_type") == "ClassLabel" and item.get("names"):
                found[column] = list(map(str, item["names"]))
    return found
