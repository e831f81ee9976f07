import io
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from textcat import Categorizer, ReadOptions, TextcatError, read_corpus
from textcat.corpus.in_memory import read_labelled, read_labels, read_texts

FRAMES = [pd.DataFrame, pl.DataFrame, pl.LazyFrame]
COLUMNS = [list, tuple, iter, pd.Series, pl.Series, pa.array, lambda items: np.array(items, object)]
COLUMNS += [lambda items, frame=frame: frame({"x": items}) for frame in FRAMES]
TEXTS = ["wheat crop grows", "wheat harvest", "oil well drilled", "oil barrel"] * 2


@pytest.mark.parametrize("form", COLUMNS)
def test_a_column_in_any_form(form):
    assert read_texts(form(["wheat crop", None, "oil"])) == ["wheat crop", "", "oil"]
    labels = read_labels(form(["grain;wheat", None, "Grain", "grain", "", "NULL", "[]"]))
    assert labels == [("grain", "wheat"), None, ("grain",), ("grain",), None, None, ()]
    assert read_labels(form([["a;b", "c"], [], None])) == [("a;b", "c"), (), None]
    assert read_labels(form([7.0, float("nan"), 2.0])) == [("7",), None, ("2",)]


def test_every_kind_of_missing_value_is_missing():
    missing = [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT]
    assert read_texts(missing) == [""] * 5
    assert read_labels([*missing, ["a", *missing]]) == [None] * 5 + [("a",)]
    assert read_labels(pd.Series([1, None], dtype="Int64")) == [("1",), None]
    assert read_labels(pd.Series(["a", None], dtype="category")) == [("a",), None]


def test_a_number_among_texts_is_a_text_and_an_array_of_one_column_is_that_column():
    assert read_texts(["error", 404.0]) == ["error", "404"]
    assert read_texts(np.array([["a b"], ["c"]])) == ["a b", "c"]
    assert read_labels(np.array([["a;b"], ["a"]])) == [("a", "b"), ("a",)]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_gives_the_text_columns_that_the_command_chooses(frame):
    rows = {"id": [1, 2], "body": ["It rose.", None], "title": ["Wheat", "Oil"]}
    assert read_texts(frame(rows)) == ["Wheat\nIt rose.", "Oil"]
    assert read_texts(frame(rows).head(0)) == []
    with pytest.raises(TextcatError, match=r"which columns.*'a', 'b'"):
        read_texts(frame({"a": TEXTS[:4], "b": TEXTS[:4]}))


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("kind", [int, float, bool])
def test_an_indicator_frame_gives_its_column_names(frame, kind):
    marks = {"grain": [1, 1, 0], "wheat": [0, 1, 0]}
    columns = {name: [*map(kind, column), None] for name, column in marks.items()}
    assert read_labels(frame(columns)) == [("grain",), ("grain", "wheat"), (), None]


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, sparse.csr_array])
@pytest.mark.parametrize("kind", [int, float, bool])
def test_an_indicator_matrix_without_names_is_refused(form, kind):
    with pytest.raises(TextcatError, match="no names"):
        read_labels(form(np.array([[1, 0], [0, 1]], kind)))


@pytest.mark.parametrize(
    ("read", "values", "message"),
    [
        (read_texts, {"text": ["a"]}, "list of strings"),
        (read_texts, None, "list of strings"),
        (read_texts, [1, 2], "text 0 is int"),
        (read_texts, ["a", b"b"], "text 1 is bytes"),
        (read_texts, sparse.csr_matrix(np.eye(2)), "list of strings"),
        (read_texts, np.eye(2), "text 0 is list"),
        (read_texts, pd.DataFrame([["a", "b"]], columns=["x", "x"]), "data frame"),
        (read_labels, "ab", "an item for each text"),
        (read_labels, [["a"], [["b"]]], "text 1: its labels are nested"),
        (read_labels, [[1, None], [0, 1]], "no names"),
        (read_labels, ["a", "b", "a b"], "'a b' may be one label or several; give each text a"),
        (read_labels, pd.DataFrame({"a": [1] * 9 + [2], "b": 0}), "text 9: '2' .* 'a' is not 0"),
        (read_corpus, ["a", "b"], "a path or a data frame, not list"),
    ],
)
def test_values_of_the_wrong_kind_are_named(read, values, message):
    with pytest.raises(TextcatError, match=message):
        read(values)


def test_rows_with_no_labels_or_no_text_are_left_out_and_counted():
    with pytest.warns(UserWarning) as warned:
        kept = read_labelled(["a", "b", None, "d"], ["x", None, "y", []])
    assert kept == (["a", "d"], [("x",), ()], ["b"])
    assert [str(warning.message) for warning in warned] == [
        "1 row left out as not labelled: 1",
        "1 row left out for having no text: 2",
    ]


@pytest.mark.filterwarnings("ignore:1 row left out")
def test_a_categorizer_takes_frames():
    tags = ["grain;wheat", "grain;wheat", "crude", "crude"] * 2
    frame = pd.DataFrame({"title": [*TEXTS, "wheat"], "tags": [*tags, None]})
    trained = Categorizer.train(frame[["title"]], frame["tags"], preset="fast")
    assert trained.labels == ("crude", "grain", "wheat")
    assert trained.about["corpus"]["documents"] == 8
    assert trained.evaluate(frame, frame["tags"])["micro_f1"] == 1
    results = trained.classify(pl.DataFrame({"title": ["oil barrel", None]}))
    assert results[0].labels == ["crude"] and results[1].status == "empty"


@pytest.mark.parametrize("load", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("id,title,body,tags,split\n7,A,b c,x|y,train\n8,D,,X,test\n9,E,f,,train\n", {}),
        ("text,a,b,c\none two,1,0,0\nthree,0,1,1\nfour,,,\nTotal,1,1,1\n", {}),
        ("p,q,r\none,a/b,k1\ntwo,,k2\n", {"label_separator": "/", "blank_labels": "none"}),
    ],
)
def test_a_frame_is_the_same_corpus_as_its_file(write, load, table, options):
    named = {"text_columns": ("p",), "label_columns": ("2",), "id_column": "r"} if options else {}
    file, frame = (
        read_corpus(given, options=ReadOptions(**options, **named))
        for given in (write("a.csv", table), load(io.StringIO(table)))
    )
    assert len(file) == 2 and frame.description.startswith("the data frame as")
    for field in ("ids", "texts", "labels", "in_test"):
        assert list(getattr(frame, field)) == list(getattr(file, field))


def test_frames_and_files_join_and_a_named_index_holds_ids(write):
    frame = pd.DataFrame({"id": ["k"], "text": ["oil"], "labels": [np.array(["crude"])]})
    corpus = read_corpus(frame.set_index("id"), write("a.csv", "text,labels\nwheat,grain\n"))
    assert (corpus.ids, corpus.labels) == (["k", "a.csv:1"], [("crude",), ("grain",)])


@pytest.mark.parametrize("frame", FRAMES)
def test_label_columns_of_cells_are_one_list_even_if_the_first_rows_are_blank(frame):
    columns = {"tag 1": [None] * 2500 + ["a;b"] * 500, "tag 2": [None] * 2999 + ["c"]}
    assert read_labels(frame(columns))[-2:] == [("a", "b"), ("a", "b", "c")]


@pytest.mark.parametrize("seed", range(20))
def test_a_series_of_cells_has_the_labels_of_the_same_column_in_a_file(seed, write):
    random = Random(seed)
    mark = random.choice([";", "|", ",", ", ", "\n"])
    names = ["grain", "Grain", "crude oil", "c++", "7", "体育"]
    cells = [mark.join(random.sample(names, random.randint(1, 3))) for _ in range(40)]
    frame = pd.DataFrame({"text": "some text", "tags": [*cells, "n/a", None, "[]"]})
    in_python = [labels for labels in read_labels(frame["tags"]) if labels is not None]
    assert in_python == read_corpus(write("a.csv", frame.to_csv(index=False))).labels
    assert len(in_python) == 41 and max(map(len, in_python)) == 3
