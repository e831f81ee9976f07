"""The table formats and their suffixes, for the readers of both tables and documents."""

from pathlib import Path

TABLE_SUFFIXES = {
    "CSV": (".csv", ".tsv", ".tab"),
    "JSON": (".json", ".jsonl", ".ndjson"),
    "a spreadsheet": (".xlsx", ".xlsm", ".xls", ".ods"),
    "Parquet": (".parquet", ".pq"),
    "Arrow": (".arrow", ".feather"),
    "ARFF": (".arff",),
    "fastText": (),
}
TABLE_FORMATS = {suffix: name for name, some in TABLE_SUFFIXES.items() for suffix in some}


def suffix_of(path: Path) -> str:
    """In lower case, and without ".gz"."""
    stem, dot, suffix = path.name.lower().removesuffix(".gz").rpartition(".")
    return dot + suffix if stem and suffix else ""
