import json

import pytest

from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus
from textcat.errors import CorpusError

COMPLAINTS = [
    "Credit reporting, credit repair services, or other personal consumer reports",
    "Money transfer, virtual currency, or money service",
    "Mortgage",
]


@pytest.fixture
def read(write):
    def read(cells, key="labels", **options):
        rows = [json.dumps({"text": f"text {n}", key: cell}) for n, cell in enumerate(cells)]
        return read_corpus(write("a.jsonl", "\n".join(rows)), options=ReadOptions(**options))

    return read


@pytest.mark.parametrize(
    ("key", "cells", "expected"),
    [
        ("labels", ["a|b", "c"], "a+b c"),
        ("labels", ["a; b;", "c"], "a+b c"),
        ("labels", ["a,b", "c"], "a+b c"),
        ("labels", ["a, b", "a", "c, d"], "a+b a c+d"),
        ("category", ["a, b", "a", "b"], "a+b a b"),
        ("labels", ["a\nb", "c"], "a+b c"),
        ("labels", ["体育，财经", "体育、科技", "财经"], "体育+财经 体育+科技 财经"),
        ("labels", ["a|b", "a;b", "b, a", "a"], "a+b a+b b+a a"),
        ("labels", ["[a, b]", "[c]", "[]"], "a+b c "),
        ("labels", ["<a><c++>", "<b>"], "a+c++ b"),
        ("labels", [[1, 0, 1], "[0, 1, 0]", [0, 0, 0]], "0+2 1 "),
        ("labels", ["[np.str_('a'), np.str_('b,c')]", "[np.int64(3)]"], "a+b,c 3"),
        ("labels", ["array(['a', 'b'], dtype='<U1')", "array([], dtype=int64)"], "a+b "),
        ("labels", ["['a', None]", "['b', nan, 3]", ["c", float("nan")], "[2. 7.]"], "a b+3 c 2+7"),
        ("labels", ["(1, 2)", "(3,)", "set()", "(4)", "[007]"], "1+2 3  (4) 007"),
        ("label", ["2.0", "0.0", "-1.0", "2"], "2 0 -1 2"),
        ("label", ["2.0", "2.5"], "2.0 2.5"),
        ("labels", ["[1 2]", "[3]"], "1+2 3"),
        ("labels", ["[a]", "[c]", "[]"], "a c "),
        ("labels", ["('a',)", "{'a', 'b'}", '["c"]'], "a a+b c"),
        ("labels", ["0", "0,12", "3 4"], "0 0+12 3+4"),
        ("labels", [0, 7.0, [0, 1.0], 2.5], "0 7 0+1 2.5"),
        ("labels", [[{"name": "bug"}, {"name": "ui"}], ["bug", "bug", "", None]], "bug+ui bug"),
    ],
)
def test_split(key, cells, expected, read):
    assert " ".join(map("+".join, read(cells, key).labels)) == expected


@pytest.mark.parametrize(
    ("key", "cells"),
    [
        ("labels", ["c++", "c#", "tcp/ip", "machine learning", "машинное обучение", ".net"]),
        ("labels", ["[bold]", "=SUM(A1)", "<script>", "(other)"]),
        ("labels", ["credit card", "debit card", "card", "lost card"]),
        ("labels", ["Food &amp; drink", "Travel"]),
        ("labels", ["NA", "EU", "APAC"]),
        ("category", ["Food, drink", "Travel"]),
        ("category", COMPLAINTS),
    ],
)
def test_kept_whole(key, cells, read):
    assert read(cells, key).labels == [(cell,) for cell in cells]


def test_names_with_commas_between_other_separators(read):
    assert read(["Food, drink|Travel", "Travel"]).label_names == ("Food, drink", "Travel")
    assert read([["a, b", "c|d"], ["a"], ["b"]]).labels[0] == ("a, b", "c|d")


@pytest.mark.parametrize(
    ("key", "cells"),
    [
        ("labels", ["Food, drink", "Travel"]),
        ("category", ["Travel, domestic", "Travel, abroad"]),
        ("category", [*COMPLAINTS, "Credit reporting"]),
        ("category", ["under 1,000", "over 1,000"]),
        ("category", [f"{a} {b}" for a in "abcd" for b in "abcd"]),
        ("category", ["grain wheat", "grain", "wheat"]),
    ],
)
def test_ambiguous(key, cells, read):
    with pytest.raises(CorpusError, match="--label-separator"):
        read(cells, key)
    assert read(cells, key, label_separator="none").labels == [(cell,) for cell in cells]


def test_a_given_separator(read):
    assert read(["a / b|c", "d"], label_separator="/").labels == [("a", "b|c"), ("d",)]


def test_spellings_merge_into_the_commonest(read):
    corpus = read([["Café"], ["café"], [" café "], ["cafe\u0301", "CAFÉ", "ｃａｆé"], ["tea"]])
    assert corpus.labels == [("café",)] * 4 + [("tea",)]
    assert "'Café'" in corpus.notes[0]


def test_blank_is_not_labelled_but_an_empty_list_is_no_topic(read):
    cells = ["a", "", " ", None, float("nan"), "NA", [], "[]"]
    corpus = read(cells)
    assert (corpus.labels, corpus.documents_read) == ([("a",), (), ()], 8)
    assert corpus.notes[-1].startswith("5 rows left out as not labelled yet")
    assert read(cells, blank_labels="none").labels == [("a",)] + [()] * 7


def test_files_decide_on_the_separator_together(write, documents):
    first = write("1.csv", 'text,category\nsome text,"a, b"\n')
    second = write("2.csv", "text,category\nmore text,a\nyet more,b\n")
    assert documents(first, second)[0][1] == ["a", "b"]


@pytest.mark.parametrize("mark", [" / ", " + "])
def test_a_mark_that_keeps_joining_other_labels_is_asked_about(mark, read):
    cells = ["a", "b", "c", f"a{mark}b", f"b{mark}c", f"c{mark}a"]
    with pytest.raises(CorpusError, match=f"--label-separator '[{mark}]+'"):
        read(cells)
    assert read(cells, label_separator=mark).labels[3] == ("a", "b")
    assert read(cells[:4]).labels[3] == (cells[3],)


@pytest.mark.parametrize("blank", ["None", "-", "—", "?", "n/a", "N/a", "n.a.", "#REF!", "NA"])
@pytest.mark.parametrize(("cell", "separator"), [("a;b", None), ("a/b", "/"), ("['a', 'b']", None)])
def test_a_stand_in_for_blank_is_no_label(blank, cell, separator, read):
    corpus = read([cell, blank], label_separator=separator)
    assert corpus.labels == [("a", "b")]
    assert corpus.notes[0].startswith(f"read as blank: '{blank}'")
    assert read([cell, blank], label_separator=separator, blank_labels="none").labels[1] == ()
    assert read([cell, str([blank])], label_separator=separator).labels[1] == (blank,)


@pytest.mark.parametrize(
    "cells",
    [["none", "sexism"], ["None", "Low", "High"], ["NA", "EU"], ["-", "+"], ["null", "null;crash"]],
)
def test_a_label_that_looks_like_a_blank_is_kept_and_told(cells, read):
    corpus = read(cells)
    assert (len(corpus), corpus.labels[0]) == (len(cells), (cells[0],))
    assert corpus.notes[0].startswith(f"read as a label: '{cells[0]}'")


@pytest.mark.parametrize(
    "cells",
    [
        ["Food, drink;#b", "c"],
        [";#Food, drink;#b;#", ";#c;#"],
        ["Food, drink;#12;#b;#3", "c;#4"],
        ["12;#Food, drink;#3;#b", "4;#c"],
    ],
)
def test_sharepoints_cells(cells, read):
    assert read(cells).labels == [("Food, drink", "b"), ("c",)]


def test_hashtags_are_not_sharepoints(read):
    assert read(["#a;#b", "#c"]).labels == [("#a", "#b"), ("#c",)]
    assert read(["a;#b", "c;d"]).labels == [("a", "#b"), ("c", "d")]


@pytest.mark.parametrize("cell", ['["a\\ud83d"]', "['a\\ud83d']"])
def test_half_a_character_in_a_list(cell, read):
    assert read([cell]).labels == [("a?",)]


def test_lists_of_true_and_false_are_numbered_as_lists_of_0_and_1_are(write):
    rows = '{"text": "a b", "labels": [true, false]}\n{"text": "c d", "labels": [true, true]}'
    assert read_corpus(write("a.jsonl", rows)).labels == [("0",), ("0", "1")]
