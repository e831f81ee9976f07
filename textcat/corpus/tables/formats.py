"""Which format a table is in, and the smallest reader, for fastText's lines."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from textcat.corpus.extract.formats import BY_EXTENSION
from textcat.corpus.files import TextFile
from textcat.corpus.names import role_of
from textcat.corpus.options import ReadOptions
from textcat.corpus.suffixes import TABLE_FORMATS, TABLE_SUFFIXES, suffix_of
from textcat.corpus.tables import arff, columnar, dialect, json_records, spreadsheet
from textcat.corpus.tables.header import HEAD_ROWS
from textcat.corpus.tables.records import Cells, RawTable, as_text
from textcat.errors import CorpusError

LABEL_MARK = "__label__"  # in fastText's lines, any word that starts so is a label
MARKED_LABEL = re.compile(rf"(?<!\S){LABEL_MARK}(\S+)[ \t]*")
# Plain text may hold a table; a file in any other document format never does.
DOCUMENT_SUFFIXES = {f".{extension}" for extension in BY_EXTENSION} - {".txt", ".text"}
DOCUMENT_SUFFIXES -= TABLE_FORMATS.keys()
# Formats whose lines could pass for rows: their suffixes, and how their files start.
NOT_TABLES = {
    "BibTeX": (".bib", r"(?:%.*+\s++)*+@[A-Za-z]+\s*\{[^\s,]*+(?:,\s*+\w+)?\s*="),
    "a list of references": (".ris .nbib .enw", r"TY  - |PMID- |%0 "),
    "YAML": (".yaml .yml", r"%YAML"),
    "XML or HTML": (".xml .rdf .owl", r"<\?xml|<!(?i:doctype)|<[\w:]+(?: [^<>]*)?>\s*\n\s*<"),
    "RDF": (".ttl .nt", r"@prefix |@base "),
}


def _is_fasttext(head: str) -> bool:
    """A label starts the first line, or starts or ends most lines: prose may mention the mark."""
    if LABEL_MARK not in head:
        return False
    lines = [line for line in head.splitlines() if line.strip()][:200]
    marked = sum(x.startswith(LABEL_MARK) or x.split()[-1].startswith(LABEL_MARK) for x in lines)
    return lines[0].lstrip().startswith(LABEL_MARK) or marked * 2 > len(lines)


def _open_fasttext(file: TextFile, options: ReadOptions) -> RawTable:
    columns = ("labels", "text")
    return RawTable(file.path, "fastText lines", file.filled_lines, _cells, columns)


def _cells(line: str) -> Cells:
    # Some write "__label__1, text", or "__label__1 , text".
    labels = [label.rstrip(",") for label in MARKED_LABEL.findall(line)]
    return {"labels": labels or None, "text": MARKED_LABEL.sub("", line).strip().removeprefix(", ")}


BINARY: dict[str, Callable[[Path, ReadOptions], RawTable]] = {
    "a spreadsheet": spreadsheet.open_workbook,
    "Parquet": columnar.open_parquet,
    "Arrow": columnar.open_arrow,
}
# A file with no table's suffix is in the first of these that recognises its start.
TEXT: dict[str, tuple[Callable[[str], bool], Callable[[TextFile, ReadOptions], RawTable]]] = {
    "fastText": (_is_fasttext, _open_fasttext),
    "ARFF": (arff.recognises, arff.open_text),
    "JSON": (json_records.recognises, json_records.open_text),
    "CSV": (dialect.recognises, dialect.open_text),
}


def is_table(path: Path) -> bool:
    """Whether a file has a row for each document. A .txt is one if its content leaves no doubt."""
    if not path.is_file() or suffix_of(path) in DOCUMENT_SUFFIXES:
        return False
    try:
        return suffix_of(path) in TABLE_FORMATS or bool(_recognised(TextFile(path, head_only=True)))
    except CorpusError:
        return False


def open_raw_table(path: Path, options: ReadOptions, as_corpus: bool = False) -> RawTable:
    """Find the format, which finds the encoding, delimiter and header.

    `as_corpus`: a file with no table's suffix must plainly have several columns.
    """
    if path.exists() and not path.is_file():
        raise CorpusError(f"{path} is not a regular file; save the table in one")
    format = TABLE_FORMATS.get(suffix_of(path))
    if format in BINARY:
        return BINARY[format](path, options)
    file = TextFile(path, options.encoding)
    if not file.head.strip():
        raise CorpusError(f"{path} is empty; name a table with a row for each document")
    if options.delimiter and format in (None, "CSV"):
        format = "CSV"
    elif _is_fasttext(file.head):  # it has no suffix of its own, and is often saved as .csv
        format = "fastText"
    elif other := _other_format(file):
        raise _no_table(path, f"is {other}, not a table")
    format = format or _recognised(file)
    table = TEXT[format or "CSV"][1](file, options)
    if as_corpus and not (format or _is_plainly_a_grid(table)):
        raise _no_table(path, "is not a table, or needs --delimiter")
    return replace(table, encoding=file.encoding_name)


def _recognised(file: TextFile) -> str | None:
    found = next((name for name, (recognises, _) in TEXT.items() if recognises(file.head)), None)
    return None if found == "CSV" and _other_format(file) else found


def _other_format(file: TextFile) -> str | None:
    start = file.head[:4000].lstrip()
    for name, (suffixes, pattern) in NOT_TABLES.items():
        if suffix_of(file.path) in suffixes.split() or re.match(pattern, start):
            return name
    return None


def _is_plainly_a_grid(table: RawTable) -> bool:
    """Known column names, or rows that nearly all have several cells and none too many."""
    if table.has_header and sum(role_of(name) is not None for name in table.all_columns()) > 1:
        return True
    sound = []
    for _, record in islice(table.records(), HEAD_ROWS):
        try:
            sound.append(sum(bool(as_text(cell)) for cell in table.parse(record).values()) > 1)
        except ValueError:
            sound.append(False)
    return sum(sound) > 0.8 * len(sound)


def _no_table(path: Path, problem: str) -> CorpusError:
    *some, last = TABLE_SUFFIXES
    return CorpusError(
        f"{path} {problem}; textcat reads texts and their labels from {', '.join(some)} or {last}, "
        "or from a folder for each category"
    )
