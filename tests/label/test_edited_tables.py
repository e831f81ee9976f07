"""An output of `label`, edited as people do, teaches the right rows or names what is wrong."""

import csv
import json

import pytest
import xlsxwriter

from textcat.corpus.read import read_corpus
from textcat.errors import CorpusError


@pytest.fixture(scope="module")
def written(label, texts, tmp_path_factory):
    """The rows of an output, for a table without labels of its own and for one with."""
    folder, tables = tmp_path_factory.mktemp("written"), {}
    for kind, theirs in (("plain", {}), ("tagged", {"labels": "theirs", "confirmed": "x"})):
        lines = (json.dumps({"text": text, **theirs}) + "\n" for text in texts)
        (folder / f"{kind}.jsonl").write_text("".join(lines))
        label(folder / f"{kind}.jsonl", to=folder / f"{kind}.csv")
        with (folder / f"{kind}.csv").open(encoding="utf-8-sig", newline="") as file:
            tables[kind] = list(csv.DictReader(file))
    return tables


@pytest.fixture(params=["csv", "xlsx"])
def edited(request, written, tmp_path):
    """Save the table with `cells` typed into its second row. The first is always corrected."""

    def save(cells=(), without=(), renamed=(), kind="plain", everywhere=()):
        rows = [row | dict(everywhere) for row in written[kind]]
        rows[0]["labels" if kind == "plain" else "textcat_labels"] = "mine"
        rows[1].update(cells)
        names = [name for name in rows[1] if name not in without]
        header = [dict(renamed).get(name, name) for name in names]
        grid = [header, *([row.get(name, "") for name in names] for row in rows)]
        path = tmp_path / f"edited.{request.param}"
        if request.param == "csv":
            with path.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows(grid)
        else:
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for number, line in enumerate(grid):
                    sheet.write_row(number, 0, line)
        return path

    return save


@pytest.fixture
def guess(written):
    """The model's labels for the second row."""
    return tuple(written["plain"][1]["predicted"].split("; "))


def taught(path):
    first, *others = read_corpus(path).labels
    assert first == ("mine",)
    return others


@pytest.mark.parametrize("word", ["x", "Yes", "OK.", "TRUE", "1", "✔️", "ja", "Да", "はい", "是"])
def test_a_yes_confirms(edited, guess, word):
    assert taught(edited({"confirmed": word})) == [guess]


@pytest.mark.parametrize("word", ["wrong", "Nein", "✗", "×", "-", "0", "нет", "いいえ", "❌"])
def test_a_no_confirms_nothing_and_its_fix_counts(edited, word):
    assert taught(edited({"confirmed": word})) == []
    assert taught(edited({"confirmed": word, "labels": "fix"})) == [("fix",)]


@pytest.mark.parametrize("word", ["?", "x?", "maybe", "not ok", "vielleicht", "不确定", "tak", "."])
def test_any_other_word_is_an_error(edited, word):
    for labels in ({}, {"labels": "fix"}):
        with pytest.raises(CorpusError, match=r"\d, column 'confirmed': .* no plain yes or no"):
            taught(edited({"confirmed": word, **labels}))


@pytest.mark.parametrize("typed", ["grain?", "wrong", "grain; ?", "x"])
def test_a_remark_does_not_become_a_label(edited, typed):
    with pytest.raises(CorpusError, match=r"column 'labels': .* a new label or a remark"):
        taught(edited({"labels": typed}))


@pytest.mark.parametrize("without", [[], ["check"], ["scores"]])
@pytest.mark.parametrize("confirmed", ["", "x"])
def test_a_fix_typed_into_predicted_is_taken(edited, without, confirmed):
    assert taught(edited({"predicted": "fix", "confirmed": confirmed}, without)) == [("fix",)]


def test_the_next_best_topic_typed_into_either_column_is_taken(edited, written, guess):
    ranked = [score.split()[0] for score in written["plain"][1]["scores"].split("; ")]
    more = ranked[: len(guess) + 1]
    for column in ("predicted", "labels"):
        assert taught(edited({column: "; ".join(more)})) == [tuple(more)]


@pytest.mark.parametrize(
    "cells",
    [
        {"predicted": ""},
        {"predicted": "one", "labels": "other", "confirmed": "x"},
        {"predicted": "renamed", "labels": "renamed"},
    ],
)
def test_other_changes_to_predicted_are_errors(edited, cells):
    with pytest.raises(CorpusError, match=r"\d, column 'predicted': it was changed"):
        taught(edited(cells))
    assert taught(edited({"predicted": "fix", "labels": "fix", "confirmed": "x"})) == [("fix",)]


@pytest.mark.parametrize("name", ["id", "status", "predicted", "scores", "source", "check"])
def test_columns_that_can_be_spared(edited, guess, name):
    assert taught(edited({"confirmed": "x"}, without=[name])) == [guess]
    assert taught(edited({"confirmed": "x"}, renamed={name: "other"})) == [guess]


@pytest.mark.parametrize("older", [[], ["check"]])
@pytest.mark.parametrize("name", ["labels", "confirmed", "hash"])
def test_a_column_that_is_needed_is_named(edited, name, older):
    for edits in ({"without": [name, *older]}, {"without": older, "renamed": {name: "tags"}}):
        with pytest.raises(CorpusError, match=f"its column '{name}' is deleted or renamed"):
            taught(edited(**edits))


@pytest.mark.parametrize(
    "left", ["predicted", "confirmed", "scores", "source", "hash", "check", "status confirmed"]
)
def test_any_telling_column_keeps_guesses_out(edited, written, left):
    without = set(written["plain"][0]) - {"text", "labels", *left.split()}
    with pytest.raises(CorpusError, match="deleted or renamed"):
        taught(edited(without=without))


@pytest.mark.parametrize("without", [[], ["check"]])
def test_an_emptied_predicted_column_keeps_guesses_out(edited, without):
    with pytest.raises(CorpusError, match="column 'predicted'"):
        taught(edited(without=without, everywhere={"predicted": ""}))


def test_a_label_of_the_corpus_is_no_remark(edited, tmp_path):
    (tmp_path / "corpus.csv").write_text("text,labels\nwheat rose,a; wrong\noil fell,a; b\n")
    corpus = read_corpus(tmp_path / "corpus.csv", edited({"labels": "b; wrong"}))
    assert corpus.labels[-1] == ("b", "wrong")


def test_translated_headers_keep_guesses_out(edited, written):
    with pytest.raises(CorpusError, match="deleted or renamed"):
        taught(edited(renamed={name: f"Spalte {name[::-1]}" for name in written["plain"][0]}))


@pytest.mark.parametrize("older", [[], ["check"]])
@pytest.mark.parametrize("name", ["textcat_labels", "textcat_confirmed"])
def test_the_users_own_column_does_not_stand_in(edited, name, older):
    assert taught(edited(without=older, kind="tagged")) == []
    with pytest.raises(CorpusError, match=name):
        taught(edited(without=[name, *older], kind="tagged"))


@pytest.mark.parametrize("name", ["labels", "Labels"])
def test_a_second_column_of_the_same_name_is_an_error(edited, name):
    with pytest.raises(CorpusError, match="rename the one that you added"):
        taught(edited({"mine": "note"}, renamed={"mine": name}))


@pytest.mark.parametrize(
    "table",
    [
        "id,text,labels,predicted\n1,wheat rose,a,b\n2,oil fell,b,b\n",
        "text,labels,confirmed\nwheat rose,a,yes\noil fell,b,x\n",
        "hash,text,status,labels,check\nab12,wheat rose,ok,a,x\ncd34,oil fell,error,b,\n",
    ],
)
def test_a_corpus_with_like_names_is_a_corpus(tmp_path, table):
    (tmp_path / "corpus.csv").write_text(table)
    assert read_corpus(tmp_path / "corpus.csv").labels == [("a",), ("b",)]


def test_the_command_names_the_cell(textcat, sample, edited, tmp_path):
    done = textcat("train", sample, edited({"confirmed": "?"}), cwd=tmp_path, status=1)
    assert "column 'confirmed': '?'" in done.stderr


def test_json_lines_of_guesses_are_no_corpus(textcat, label, texts, tmp_path):
    lines = (json.dumps({"text": text, "labels": ["theirs"]}) + "\n" for text in texts)
    (tmp_path / "in.jsonl").write_text("".join(lines))
    label(tmp_path / "in.jsonl", to=(out := tmp_path / "out.jsonl"))
    assert "the model's own answers" in textcat("inspect", out, status=1).stderr
    done = textcat("inspect", out, "--label-column", "input_labels", "--json")
    assert json.loads(done.stdout)["labels"] == {"theirs": len(texts)}
