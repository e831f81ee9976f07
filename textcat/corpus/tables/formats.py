"""The list of table formats and which one a file is in, with the two smallest readers."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from textcat.corpus.extract.formats import BY_EXTENSION
from textcat.corpus.files import TextFile, damaged
from textcat.corpus.options import ReadOptions
from textcat.corpus.tables import arff, delimited, json_records, spreadsheet
from textcat.corpus.tables.records import Cells, Place, RawTable
from textcat.errors import CorpusError
from textcat.installation import require_extra

LABEL_MARK = "__label__"  # in fastText's lines, any word that starts so is a label
MARKED_LABEL = re.compile(rf"(?<!\S){LABEL_MARK}(\S+)[ \t]*")
PARQUET_BATCH_ROWS = 1000
# Plain text may hold a table; a file in any other document format never does.
DOCUMENT_SUFFIXES = {f".{extension}" for extension in BY_EXTENSION} - {".txt", ".text"}


class TableFormat(NamedTuple):
    suffixes: tuple[str, ...]
    open: Callable[[Any, ReadOptions], RawTable]  # given a TextFile; if binary, a Path
    recognises: Callable[[str], bool] | None = None  # from the text's start; None if binary


def _is_fasttext(head: str) -> bool:
    """A label starts the first line, or starts or ends most lines: prose may mention the mark."""
    lines = [line for line in head.splitlines() if line.strip()][:200]
    marked = sum(x.startswith(LABEL_MARK) or x.split()[-1].startswith(LABEL_MARK) for x in lines)
    return bool(lines) and (lines[0].lstrip().startswith(LABEL_MARK) or marked * 2 > len(lines))


def _open_fasttext(file: TextFile, options: ReadOptions) -> RawTable:
    return RawTable(file.path, "fastText lines", file.filled_lines, _cells, ("labels", "text"))


def _cells(line: str) -> Cells:
    # Some write "__label__1, text", or "__label__1 , text".
    labels = [label.rstrip(",") for label in MARKED_LABEL.findall(line)]
    return {"labels": labels or None, "text": MARKED_LABEL.sub("", line).strip().removeprefix(", ")}


def _open_parquet(path: Path, options: ReadOptions) -> RawTable:
    require_extra("parquet", "pyarrow")

    def records() -> Iterator[tuple[Place, Cells]]:
        with _parquet_file(path) as file:
            batches = file.iter_batches(PARQUET_BATCH_ROWS, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)

    with _parquet_file(path) as file:
        columns = tuple(dict.fromkeys(file.schema_arrow.names))
    return RawTable(path, "Parquet", records, dict, columns, unit="row")


@contextmanager
def _parquet_file(path: Path) -> Iterator[Any]:
    from pyarrow import ArrowException, parquet

    with path.open("rb") as raw:
        try:
            yield parquet.ParquetFile(raw, pre_buffer=False, buffer_size=2**20)
        except (ArrowException, OSError, UnicodeError) as error:
            raise damaged(path, str(error).partition("\n")[0]) from error


FASTTEXT = TableFormat((), _open_fasttext, _is_fasttext)
DELIMITED = TableFormat((".csv", ".tsv", ".tab"), delimited.open_text, delimited.recognises)
# A file with none of these suffixes is in the first format that recognises it.
FORMATS = (
    FASTTEXT,
    TableFormat((".arff",), arff.open_text, arff.recognises),
    TableFormat((".json", ".jsonl", ".ndjson"), json_records.open_text, json_records.recognises),
    DELIMITED,
    TableFormat((".xlsx", ".xlsm", ".xls", ".ods"), spreadsheet.open_workbook),
    TableFormat((".parquet", ".pq"), _open_parquet),
)
BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    """Whether a file has a row for each document. A .txt is one if its content leaves no doubt."""
    if not path.is_file() or suffix_of(path) in DOCUMENT_SUFFIXES:
        return False
    try:
        return suffix_of(path) in BY_SUFFIX or bool(_recognised(TextFile(path, head_only=True)))
    except CorpusError:
        return False


def open_raw_table(path: Path, options: ReadOptions) -> RawTable:
    """Find the format, which finds its encoding, delimiter and header."""
    if path.exists() and not path.is_file():
        raise CorpusError(f"{path} is not a regular file; save the table in one")
    format = BY_SUFFIX.get(suffix_of(path))
    if format and not format.recognises:
        return format.open(path, options)
    file = TextFile(path)
    if not file.head.strip():
        raise CorpusError(f"{path} is empty; name a table with a row for each document")
    if _is_fasttext(file.head):  # it has no suffix of its own, and is often saved as .csv
        format = FASTTEXT
    return (format or _recognised(file) or DELIMITED).open(file, options)


def _recognised(file: TextFile) -> TableFormat | None:
    return next((kind for kind in FORMATS if kind.recognises and kind.recognises(file.head)), None)
