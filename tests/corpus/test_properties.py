"""Any input gives documents or a textcat error, and whatever a writer writes is read back."""

import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from textcat.corpus.label_cells import split_cells
from textcat.corpus.read import read_corpus
from textcat.corpus.reuters import parse_stories
from textcat.errors import CorpusError

SGML = [
    *[
        '<REUTERS NEWID="1">',
        "</REUTERS>",
        "<TEXT>",
        '<TEXT TYPE="UNPROC">',
        "</TEXT>",
        "<BODY>",
        "</BODY>",
    ],
    *["<TITLE>", "</TITLE>", "<TOPICS>", "<D>a</D>", "</TOPICS>", "&#3;", "&#" + "9" * 5000, "&"],
]
TABLE = [*",;|\t\n\r\"'[]{}: \0", "text", "labels", "id", "0", "1", "a", "some more words", "é"]
JSON = [*"[]{},:\n", '"text"', '"labels"', '"a b"', "1", "1e999", "null", "NaN", '"\\ud800"']
ARFF = [*"{},?'\n %", "0", "1", "x", "@data\n", "@attribute c {a,b}\n", "@attribute "]
ARFF_HEAD = "@relation 'r -C 1'\n@attribute a {0,1}\n@attribute b real\n"


def soup(pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=30).map("".join)


@given(soup(SGML))
def test_sgml(markup):
    with suppress(CorpusError):
        stories = list(parse_stories(markup.encode(), "x"))
        assert len(stories) == markup.count("</REUTERS>")


@pytest.mark.parametrize(
    ("name", "start", "pieces"),
    [
        ("a.csv", "", TABLE),
        ("a.csv", "text,labels\n", TABLE),
        ("a.tsv", "text\tlabels\n", TABLE),
        ("a.txt", "__label__a ", TABLE),
        ("a.json", "", JSON),
        ("a.json", '[{"text": "a b", "labels": ', JSON),
        ("a.jsonl", '{"labels": ["a"], "text": ', JSON),
        ("a.arff", ARFF_HEAD, ARFF),
        ("a.arff", ARFF_HEAD + "@data\n", ARFF),
    ],
)
@given(data=st.data())
def test_tables(name, start, pieces, data, write):
    with suppress(CorpusError):
        corpus = read_corpus(write(name, start + data.draw(soup(pieces))))
        assert 0 < len(corpus) == len(corpus.labels) <= corpus.documents_read


@given(st.sampled_from(["csv", "json", "xlsx", "parquet", "tar.gz"]), st.binary(max_size=200))
def test_bytes(write, suffix, content):
    with suppress(CorpusError):
        assert len(read_corpus(write(f"a.{suffix}", content)))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@given(st.lists(st.dictionaries(st.sampled_from(["text", "labels", "id", "x", ""]), VALUES)))
def test_json_values(write, rows):
    with suppress(CorpusError):
        assert read_corpus(write("a.json", json.dumps(rows))).documents_read == len(rows)


@given(st.sets(soup([*TABLE, "<a:b>", "\\", "NA"]).filter(str.strip), max_size=5), st.booleans())
def test_label_cells(cells, plural):
    with suppress(CorpusError):
        splits, _ = split_cells(cells, None, plural, "x")
        assert splits.keys() == cells
        assert all(isinstance(name, str) for names in splits.values() for name in names or ())


@given(st.lists(st.text(',;|\t\n\r" ab', max_size=12), min_size=1), st.sampled_from(",;\t|"))
def test_what_csv_writes_is_read_back(write, cells, delimiter):
    texts = [f"x{cell}y" for cell in cells]
    # A quoted cell with a tab on each line is also two rows with bare quotes.
    assume(not any(delimiter == "\t" in text and "\n" in text for text in texts))
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([["text", "label"], *([t, "a"] for t in texts)])
    assert read_corpus(write("a.csv", out.getvalue())).texts[:] == texts
