"""Write documents as each kind of corpus."""

import csv
import gzip
from collections.abc import Iterable, Sequence
from functools import partial
from html import escape
from pathlib import Path
from zlib import crc32

import orjson

from benchmarks.inputs.words import Document

Documents = Sequence[Document]
ARFF_WORDS = 1000


def write_jsonl(path: Path, documents: Iterable[Document], labelled: bool = True) -> None:
    with (gzip.open if path.suffix == ".gz" else open)(path, "wb") as file:
        for number, (text, labels) in enumerate(documents):
            row = {"id": str(number), "text": text} | ({"labels": labels} if labelled else {})
            file.write(orjson.dumps(row) + b"\n")


def write_texts(path: Path, documents: Iterable[Document]) -> None:
    path.mkdir()
    for number, (text, _) in enumerate(documents):
        (path / f"{number:07}.txt").write_bytes(text.encode())


def write_json(path: Path, documents: Documents) -> None:
    path.write_bytes(orjson.dumps([document._asdict() for document in documents]))


def _cells(documents: Documents) -> list[tuple[str, str]]:
    return [("text", "labels"), *((text, "|".join(labels)) for text, labels in documents)]


def write_delimited(path: Path, documents: Documents, dialect: str = "excel") -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, dialect).writerows(_cells(documents))


def write_xlsx(path: Path, documents: Documents) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(_cells(documents)):
            sheet.write_row(number, 0, row)


def write_parquet(path: Path, documents: Documents) -> None:
    from pyarrow import Table, parquet

    parquet.write_table(Table.from_pylist([document._asdict() for document in documents]), path)


def write_fasttext(path: Path, documents: Documents) -> None:
    with path.open("w", encoding="utf-8") as file:
        for text, labels in documents:
            print(*(f"__label__{label}" for label in labels), *text.split(), file=file)


def write_annif(path: Path, documents: Documents) -> None:
    with path.open("w", encoding="utf-8") as file:
        for text, labels in documents:
            uris = " ".join(f"<http://example.org/{label}>" for label in labels)
            print(" ".join(text.split()), uris, sep="\t", file=file)


def write_arff(path: Path, documents: Documents) -> None:
    names = sorted({label for _, labels in documents for label in labels})
    lines = [f"@relation 'stories: -C {len(names)}'"]
    lines += [f"@attribute {name} {{0,1}}" for name in names]
    lines += [*(f"@attribute w{number} numeric" for number in range(ARFF_WORDS)), "@data"]
    for text, labels in documents:
        words = {len(names) + crc32(word) % ARFF_WORDS for word in text.encode().split()}
        columns = sorted({*map(names.index, labels), *words})
        lines.append("{" + ",".join(f"{column} 1" for column in columns) + "}")
    path.write_text("\n".join(lines))


def write_sgml(path: Path, documents: Documents) -> None:
    stories = [
        f'<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="{number}">\n'
        f"<TOPICS>{''.join(f'<D>{label}</D>' for label in labels)}</TOPICS>\n"
        f"<TEXT><BODY>{escape(text, quote=False)}</BODY></TEXT>\n</REUTERS>\n"
        for number, (text, labels) in enumerate(documents, 1)
    ]
    path.write_text("".join(stories), "latin-1")


def write_categories(path: Path, documents: Documents) -> None:
    for number, (text, labels) in enumerate(documents):
        for label in labels:
            (path / label).mkdir(parents=True, exist_ok=True)
            (path / label / f"{number}.txt").write_bytes(text.encode())


def write_nltk(path: Path, documents: Documents) -> None:
    write_texts(path, documents)
    lines = [f"{n:07}.txt {' '.join(labels)}\n" for n, (_, labels) in enumerate(documents)]
    (path / "cats.txt").write_text("".join(lines))


CORPUS_FILES = {
    "JSON Lines": ("rows.jsonl", write_jsonl),
    "gzipped JSON Lines": ("rows.jsonl.gz", write_jsonl),
    "JSON array": ("rows.json", write_json),
    "CSV": ("rows.csv", write_delimited),
    "TSV": ("rows.tsv", partial(write_delimited, dialect="excel-tab")),
    "XLSX": ("rows.xlsx", write_xlsx),
    "Parquet": ("rows.parquet", write_parquet),
    "fastText": ("fasttext.txt", write_fasttext),
    "Annif": ("annif.tsv", write_annif),
    "ARFF": ("rows.arff", write_arff),
    "Reuters SGML": ("stories.sgm", write_sgml),
    "category folders": ("categories", write_categories),
    "NLTK": ("nltk", write_nltk),
}
