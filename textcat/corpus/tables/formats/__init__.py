"""Which files are tables, and the module that opens each."""

from importlib import import_module
from pathlib import Path

from textcat.corpus.options import ReadOptions
from textcat.corpus.tables.source import Source
from textcat.corpus.text_file import TextFile
from textcat.errors import CorpusError

# Each module here has `open_file(path, options) -> Source`.
BINARY_FORMATS = {
    "spreadsheet": (".xlsx", ".xlsm", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
}
# Each has `recognises(head) -> bool` and `open_text(file, options) -> Source`. Content decides,
# in this order, then the extension.
TEXT_FORMATS = {
    "fasttext": (),
    "arff": (".arff",),
    "json_records": (".json", ".jsonl", ".ndjson"),
    "delimited": (".csv", ".tsv", ".tab"),
}
DOCUMENT_SUFFIXES = (".pdf", ".docx", ".odt", ".rtf", ".eml", ".html", ".htm", ".md", ".sgm")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def has_table_suffix(path: Path) -> bool:
    return _by_suffix(path, BINARY_FORMATS | TEXT_FORMATS) is not None


def is_table(path: Path) -> bool:
    """Whether a file has a row for each document. A .txt is one if its content leaves no doubt."""
    if not path.is_file() or suffix_of(path) in DOCUMENT_SUFFIXES:
        return False
    try:
        return has_table_suffix(path) or _by_content(TextFile(path, head_only=True)) is not None
    except CorpusError:
        return False


def open_source(path: Path, options: ReadOptions) -> Source:
    if path.exists() and not path.is_file():
        raise CorpusError(f"{path} is not a regular file; save the table in one")
    if name := _by_suffix(path, BINARY_FORMATS):
        return import_module(f"{__package__}.{name}").open_file(path, options)
    file = TextFile(path)
    if not file.head.strip():
        raise CorpusError(f"{path} is empty; name a table with a row for each document")
    by_suffix = _by_suffix(path, TEXT_FORMATS)
    name = _by_content(file, by_suffix) or by_suffix or "delimited"
    return import_module(f"{__package__}.{name}").open_text(file, options)


def _by_suffix(path: Path, formats: dict[str, tuple[str, ...]]) -> str | None:
    suffix = suffix_of(path)
    return next((name for name, suffixes in formats.items() if suffix in suffixes), None)


def _by_content(file: TextFile, expected: str | None = None) -> str | None:
    for name in ("fasttext", expected) if expected else TEXT_FORMATS:
        if import_module(f"{__package__}.{name}").recognises(file.head):
            return name
    return None
