"""One small corpus, in every format and saved in every way, is the same corpus."""

import csv
import gzip
import io
import json

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from textcat.corpus.read import read_corpus
from textcat.corpus.tables.infer import open_table
from textcat.errors import CorpusError

EXPECTED = [
    ("Wheat and corn prices rose, traders said", ["corn", "wheat"]),
    ('"Crude" output fell; the café stayed open', ["oil"]),
    ("Die Ölpreise für März steigen überall", ["oil"]),
    ("A dry spring hurt the wheat harvest", ["wheat"]),
    ("Tankers of corn oil left the port", ["corn", "oil"]),
    ("Corn futures closed at 3 € a bushel", ["corn"]),
]
NAMES = ["corn", "oil", "wheat"]
RECORDS = [{"id": n, "text": t, "labels": x} for n, (t, x) in enumerate(EXPECTED, 1)]


def grid(join="|".join, header=("id", "text", "labels")):
    return [list(header), *([row["id"], row["text"], join(row["labels"])] for row in RECORDS)]


def one_hot(no=0, yes=1):
    return [["text", *NAMES], *([t, *(yes if n in x else no for n in NAMES)] for t, x in EXPECTED)]


def delimited(rows, **options):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | options).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


CSV = delimited(grid())
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in RECORDS)
FASTTEXT = "".join(f"{''.join(f'__label__{n} ' for n in x)}{t}\n" for t, x in EXPECTED)
TEXT_FILES = {
    "a.csv": CSV,
    "semicolons.csv": delimited(grid(), delimiter=";"),
    "semicolons-twice.csv": delimited(grid(";".join), delimiter=";"),
    "semicolons-and-commas.csv": delimited(grid(", ".join), delimiter=";"),
    "pipes.csv": delimited(grid(";".join), delimiter="|"),
    "hint.csv": "sep=;\n" + delimited(grid(), delimiter=";"),
    "quoted.csv": delimited(grid(), quoting=csv.QUOTE_ALL),
    "commas.csv": delimited(grid(", ".join)),
    "python.csv": delimited(grid(repr)),
    "numpy.csv": delimited(grid(lambda names: repr(names).replace(",", ""))),
    "json.csv": delimited(grid(json.dumps)),
    "postgres.csv": delimited(grid(lambda names: "{" + ",".join(names) + "}")),
    "spaces.csv": delimited(grid(" ".join)),
    "upper.CSV": delimited(grid(header=("ID", "TEXT", "LABELS"))),
    "padded.csv": delimited(grid(header=(" id", "text ", " labels "))),
    "german.csv": delimited(grid(header=("Nr.", "Inhalt", "Kategorien")), delimiter=";"),
    "unknown-names.csv": delimited(grid(header=("sorszám", "szöveg", "címke"))),
    "title.csv": "Market notes, 1987\n\n" + CSV,
    "padded-title.csv": delimited([["Notes", "", ""], ["By:", "Ann", ""], ["", "", ""], *grid()]),
    "title-unknown-names.csv": "Jelentés\n" + delimited(grid(header=("sor", "szöveg", "címke"))),
    "empty-rows.csv": "\n" + CSV.replace("\n", "\n\n,,\n"),
    "empty-columns.csv": delimited([["", *row, "", ""] for row in grid()]),
    "joined.csv": delimited(grid()[:3]) + delimited(grid()[:1] + grid()[3:]),
    "headerless.csv": delimited(grid()[1:]),
    "one-hot.csv": delimited(one_hot()),
    "true-false.csv": delimited(one_hot(False, True)),
    "savetxt.csv": delimited(one_hot("0.000e+00", "1.000e+00")),
    "crosses.csv": delimited(one_hot("", "x")),
    "a.tsv": delimited(grid(), delimiter="\t"),
    "tabs.txt": delimited(grid(), delimiter="\t"),
    "bare.tsv": "".join(f"{t}\t{','.join(x)}\n" for t, x in EXPECTED),
    "a.jsonl": LINES,
    "lines.json": LINES,
    "a.json": json.dumps(RECORDS, ensure_ascii=False),
    "pretty.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 2, "data": RECORDS}),
    "jq.json": "\n".join(json.dumps(row, indent=2) for row in RECORDS),
    "spacy.jsonl": "\n".join(
        json.dumps({"text": t, "cats": {n: float(n in x) for n in NAMES}}) for t, x in EXPECTED
    ),
    "a.train": FASTTEXT,
    "fasttext.csv": FASTTEXT,
    "labels-last.txt": "".join(f"{t} __label__{' __label__'.join(x)}\n" for t, x in EXPECTED),
}
SAVINGS = {
    "utf-8": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}
WORKBOOKS = {
    "plain": {"Sheet1": grid()},
    "title": {"Sheet1": [["Market notes"], [], *grid()]},
    "offset": {"Sheet1": [[], *([None, *row] for row in grid())]},
    "one-hot": {"Sheet1": one_hot()},
    "cover sheet": {"About": [["Read this first. " * 40]], "Empty": [], "Data": grid()},
    "two sheets": {"A": grid()[:4], "B": [row[::-1] for row in grid()[:1] + grid()[4:]]},
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXT_FILES)
def test_text_formats(name, saving, write, documents):
    assert documents(write(name, SAVINGS[saving](TEXT_FILES[name]))) == EXPECTED


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.json", "a.train"])
def test_gzipped(name, write, documents):
    assert documents(write(name + ".gz", gzip.compress(TEXT_FILES[name].encode()))) == EXPECTED


@pytest.mark.parametrize("name", WORKBOOKS)
def test_workbooks(name, write, documents):
    assert documents(write("a.xlsx", workbook(**WORKBOOKS[name]))) == EXPECTED


def test_workbook_numbers_are_whole_and_skipped_sheets_are_named(write):
    rows = [["id", "text", "label"], [7, "one text", 0], [8, "another text", 12]]
    corpus = read_corpus(write("a.xlsx", workbook(Data=rows, Totals=[["sum"], [12]])))
    assert (corpus.ids, corpus.labels) == (["7", "8"], [("0",), ("12",)])
    assert "'Totals'" in corpus.notes[0]


def test_workbook_rows_keep_their_numbers(write):
    rows = [[], [], ["text", "labels"], ["one text", "a"], [], ["another text"]]
    assert read_corpus(write("a.xlsx", workbook(Data=rows))).notes[0].endswith("a.xlsx, row 6")


def test_parquet(tmp_path, documents):
    pyarrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert documents(tmp_path / "a.parquet") == EXPECTED


def test_annif(write, documents):
    uri = "http://example.org/a,b;{}".format
    lines = "".join(f"{t}\t{' '.join(f'<{uri(n)}>' for n in x)}\n" for t, x in EXPECTED)
    assert documents(write("a.tsv", lines)) == [(t, list(map(uri, x))) for t, x in EXPECTED]


def test_category_folders(write, tmp_path, documents):
    for number, (text, labels) in enumerate(EXPECTED):
        for label in labels:
            write(f"{label}/{number}", text + "\n")
    assert sorted(documents(tmp_path)) == sorted(EXPECTED)


def test_nltk_layout(write, tmp_path, documents):
    names = [f"{'test' if number > 3 else 'training'}/{number}" for number in range(6)]
    for name, (text, _) in zip(names, EXPECTED, strict=True):
        write(name, text)
    lines = [f"{name} {' '.join(x)}\r\n\r\n" for name, (_, x) in zip(names, EXPECTED, strict=True)]
    write("cats.txt", "".join(lines).encode("utf-8-sig"))
    assert documents(tmp_path) == documents(tmp_path / "cats.txt") == EXPECTED
    assert read_corpus(tmp_path).test_part().ids == names[4:]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_first_accent_after_a_megabyte(name, encoding, write, documents):
    first, second, *rest = TEXT_FILES[name].splitlines(keepends=True)
    content = first + (second if name == "a.csv" else first) * 30_000 + second + "".join(rest)
    assert documents(write(name, content.encode(encoding)))[-5:] == EXPECTED[1:]


def test_a_sheet_that_repeats_its_header(write, documents):
    assert documents(write("a.xlsx", workbook(joined=grid() * 2))) == EXPECTED * 2


def test_a_code_page_is_found_however_late_it_shows(tmp_path):
    late = "Экспорт пшеницы резко вырос после хорошего урожая на юге страны"
    rows = [
        "text,label",
        *["wheat exports rose sharply this year,grain"] * 60_000,
        *[f"{late},зерно"] * 5,
    ]
    (tmp_path / "late.csv").write_bytes("\n".join(rows).encode("cp1251"))
    assert read_corpus(tmp_path / "late.csv").label_names == ("grain", "зерно")


@given(st.lists(st.sampled_from([0, 1, 5, 400]), max_size=40), st.integers(1, 9), st.booleans())
def test_json_lines_in_batches_are_the_same_rows(tmp_path_factory, sizes, most, ended):
    lines = [f'{{"text": "é{"x" * size}"}}' if size else " " for size in [1, 1, *sizes]]
    (path := tmp_path_factory.mktemp("t") / "a.jsonl").write_text(
        "\n".join(lines) + "\n" * ended, "utf-8"
    )
    table = open_table(path)
    batches = list(map(table.layout.parse, table.batches(most)))
    assert max(map(len, batches)) <= most
    rows = [(row.number, row.place, len(row.text)) for batch in batches for row in batch]
    filled = [(line, size + 1) for line, size in enumerate([1, 1, *sizes], 1) if size]
    assert rows == [(number, *pair) for number, pair in enumerate(filled, 1)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_keep_their_numbers_across_blocks_and_blank_lines(tmp_path, encoding):
    lines = [f'{{"text": "récolte {"x" * n}", "labels": ["a"]}}' for n in range(900)]
    lines[500:500] = ["", " \r", "\u3000"]
    (path := tmp_path / "a.jsonl").write_bytes("\n".join(lines).encode(encoding))
    assert [len(text) for text in read_corpus(path).texts][1:] == list(range(9, 908))
    path.write_bytes("\n".join([*lines, '{"text": "cut']).encode(encoding))
    with pytest.raises(CorpusError, match="line 904"):
        read_corpus(path)


@pytest.mark.parametrize("text", ["oil fell a lot\t\nagain", "oil fell a lot\tcrude\nand again"])
def test_a_spreadsheets_cell_with_a_tab_and_a_line_feed_stays_whole(text, tmp_path):
    rows = ["text\tlabels", "wheat rose a lot\tgrain", f'"{text}"\tcrude', ""]
    (tmp_path / "c.tsv").write_bytes("\r\n".join(rows).encode())
    assert list(read_corpus(tmp_path / "c.tsv").texts) == ["wheat rose a lot", text]
