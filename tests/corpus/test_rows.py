"""No row is lost: odd quoting, bad rows, and streaming tables that have no labels."""

import gzip
import json
import os
import pickle

import pytest

from textcat.corpus import files
from textcat.corpus.read import read_corpus
from textcat.corpus.tables.formats import is_table
from textcat.corpus.tables.infer import open_table
from textcat.errors import CorpusError


@pytest.mark.parametrize("rows_before", [0, 1500])
@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ('"never closed\ta\nplain\tb\n', ['"never closed', "plain"]),
        ('"Hi" she said\ta\n', ['"Hi" she said']),
        ('"opens\ta\nplain\tb\na 12"\tc\n', ['"opens', "plain", 'a 12"']),
        ('"two\nlines"\ta\n"a ""b"""\tb\n"a\tb"\tc\n', ["two\nlines", 'a "b"', "a\tb"]),
        ('bare\rCR\ta\nand\r"so"\tb\n"in\rquotes"\tc\n', ["bare\rCR", 'and\r"so"', "in\rquotes"]),
        ("line\u2028separator\x0c\x85 and \0\ta\n", ["line\u2028separator\x0c\x85 and \0"]),
    ],
)  # fmt: skip
def test_tsv_quoting(rows, texts, rows_before, write):
    path = write("a.tsv", "text\tlabel\n" + "some text\tz\n" * rows_before + rows)
    assert read_corpus(path).texts[rows_before:] == texts


def test_a_cell_may_be_long(write):
    text = "word, " * 200_000 + "end"
    assert read_corpus(write("a.csv", f'text,label\n"{text}",a\nshort,b\n')).texts[0] == text


def test_a_json_array_longer_than_the_reading_window(write):
    rows = [{"text": f"text {n} " + "]}," * (n % 900), "labels": [n % 3]} for n in range(3000)]
    corpus = read_corpus(write("a.json", json.dumps(rows)))
    assert corpus.texts[:] == [row["text"].strip() for row in rows]


def test_rows_without_text_are_counted(write):
    corpus = read_corpus(write("a.csv", "text,label\nsome text,a\n ,b\nmore text\n"))
    assert (len(corpus), corpus.documents_read) == (1, 3)
    assert [note.rpartition(", ")[2] for note in corpus.notes] == ["line 3", "line 4"]


GOOD = '{"text": "some text", "labels": ["a"]}'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "text,labels\n", "has no rows"),
        ("a.csv", "text,labels\nsome text,\n", "no labelled document.*--blank-labels"),
        ("a.csv", 'text,labels\n"a\nb",x\nc, d,y\n', "line 4: it has 3 cells"),
        ("a.csv", 'text,labels\nfine,x\n"cut sho', "line 3: a quote is not closed"),
        ("a.csv", bytes(range(256)) * 9, "binary"),
        ("a.csv.gz", gzip.compress(b"text,labels\n" + b"a b,c\n" * 999)[:-20], "cut short"),
        ("a.jsonl", f"{GOOD}\n\n{GOOD[:-5]}\n", "line 3: it is not JSON"),
        ("a.jsonl", f"{GOOD}\n[1]\n", "line 2: it is not an object"),
        ("a.jsonl", '{"text": "some text", "labels": [["a"]]}', "line 1: its labels are nested"),
        ("a.jsonl", '{"text": "some text"}', "no column that looks like labels"),
        ("a.json", f"[{GOOD},\n{GOOD}", "never closes"),
        ("a.json", f"[{GOOD}]\n[{GOOD}]", "line 2: more follows"),
        ("a.json", "[" * 100_000, "not JSON"),
        ("a.json", '{"text": ["a b", "c d"], "labels": ["x", "y"]}', "orient='records'"),
        ("a.json", "[]", "has no rows"),
        ("a.xlsx", "text,labels\n", "damaged"),
        ("a.pdf", "%PDF-1.4", "is one document"),
        ("a.txt", "Wheat rose, traders said.\nCorn fell.\n", "label"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_tables(name, content, message, write):
    with pytest.raises(CorpusError, match=f"{name}.*{message}"):
        read_corpus(write(name, content))


def test_a_line_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", files.MB)
    with pytest.raises(CorpusError, match="over the limit of 1 MB"):
        read_corpus(write("a.jsonl.gz", gzip.compress(GOOD.encode() + b" " * 2**21)))


def test_a_compression_bomb_is_refused(write):
    rows = gzip.compress(b"a" * 2**20 + b",b\n")
    with pytest.raises(CorpusError, match="unpacks to over 500 times its size"):
        read_corpus(write("a.csv.gz", gzip.compress(b"text,labels\n") + rows * 199))


def test_a_tsv_that_escapes_its_quotes_may_quote_what_looks_like_rows(write):
    corpus = read_corpus(write("a.tsv", 'text\tlabels\n"a ""b"" c"\tx\n"d e\t\nf g"\ty\n'))
    assert list(corpus.texts) == ['a "b" c', "d e\t\nf g"]


@pytest.mark.posix("named pipes in folders")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.csv")
    with pytest.raises(CorpusError, match="not a regular file"):
        read_corpus(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n5,first text\n6,"never closed\n,third text\n'),
        ("a.jsonl", '{"id": "5", "text": "first text"}\n{oops\n\n{"text": "third text"}\n'),
    ],
)
def test_a_bad_row_does_not_stop_the_stream(name, content, write):
    table = open_table(write(name, content))
    layout, chunks = pickle.loads(pickle.dumps((table.layout, list(table.batches(2)))))
    rows = [row for chunk in chunks for row in layout.parse(chunk)]
    assert [(row.id, row.text) for row in rows] == [("5", "first text"), (2, ""), (3, "third text")]
    assert [bool(row.problem) for row in rows] == [False, True, False]
    assert layout.where(rows[2].place) == "line 4"


@pytest.mark.parametrize("header", ["", "text\n", "Feedback\n", "panasz\n"])
def test_one_column_of_texts_with_commas(header, write):
    texts = ["Late again, and cold", "The driver was kind", "Yes, no, maybe so", "It broke; sadly"]
    table = open_table(write("a.csv", header + "\n".join(texts)))
    assert [row.text for row in table.rows()] == texts


def test_one_column_with_a_comma_in_every_text(write):
    texts = [f"Hello, my parcel {n} is late" for n in range(9)]
    assert [row.text for row in open_table(write("a.csv", "\n".join(texts))).rows()] == texts


def test_a_file_full_of_bad_quotes_has_a_row_for_each_line(write):
    table = open_table(write("a.csv", "text,label\nsome text,a\n" + 'a","b\n' * 600))
    assert [bool(row.problem) for row in table.rows()] == [False] + [True] * 600


def test_half_an_emoji_is_no_error(write):
    line = '{"text": "cut \\ud83d", "labels": ["a"]}'
    assert read_corpus(write("a.jsonl", line)).texts[0] == "cut ?"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.CSV", "", True),
        ("a.jsonl.gz", "", True),
        ("a.txt", "id\ttext\n1\tsome text\n2\tmore text\n", True),
        ("a.valid", "__label__a some text\n", True),
        ("a.txt", "Dear Ann,\nit rained, so we left.\nYours, Li\n", False),
        ("a.txt", "\tAn indented paragraph.\n\tAnd another.\n\tAnd a third.\n", False),
        ("a.txt", "From:\tAnn\nTo:\tLi\n\nIt rained.\nWe left.\n", False),
        ("a.txt", "Write labels as __label__a in fastText.\n", False),
        ("a.md", "id\ttext\n1\tsome text\n2\tmore text\n", False),
        ("a.markdown", "id\ttext\n1\tsome text\n2\tmore text\n", False),
    ],
)
def test_table_or_document(name, content, expected, write):
    assert is_table(write(name, content)) == expected


@pytest.mark.parametrize(
    "content",
    [
        "text,labels\nwheat rose,a\nTotal,b\nTotal,2\n",
        "text,a,b\nwheat rose,1,0\nTotal,0,yes\nGrand Total:,1,1\n",
        "id;text;a;b\n1;wheat rose;1;0\n2;Total;0;1\nSumme;2;10;0,5\n",
        "id,text,labels\n1,wheat rose,a\n2,Total,b\n,Total: 2 rows,\n",
    ],
)
def test_a_row_of_totals_is_no_document(content, write):
    corpus = read_corpus(write("a.csv", content))
    assert (corpus.texts[:], corpus.labels) == (["wheat rose", "Total"], [("a",), ("b",)])
    assert corpus.notes[-1].startswith("1 row left out as a total of other rows")


def test_a_header_inside_a_quoted_text_is_text(write):
    text = "See the export:\n\nTitel;Inhalt;Kategorien\nOil;it fell;a\nGas;it rose;b"
    assert read_corpus(write("a.csv", f'text\tlabels\n"{text}"\ta\n')).texts[:] == [text]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text,"one\nname"\nsome text,0.5\nmore text,1.5\n'),
        ("a.csv", "text,a,b\n" + "some text,1,0\n" * 9 + 'more text,1,"one\ncell"\n'),
        ("a.jsonl", json.dumps({"one\nkey" * 999: "some long text", "b": "more long text"})),
    ],
    ids=range(3),
)
def test_a_message_is_one_short_line_whatever_it_quotes(name, content, write):
    with pytest.raises(CorpusError, match=r"^.{,200}'one\\n.{,200}$"):
        read_corpus(write(name, content))


def test_a_json_error_far_past_the_reading_window_names_its_line(write):
    rows = [GOOD] * 60_000
    with pytest.raises(CorpusError, match="line 60001: the row that starts here is not JSON"):
        read_corpus(write("a.json", "[" + ",\n".join([*rows, "{oops}", GOOD]) + "]"))
