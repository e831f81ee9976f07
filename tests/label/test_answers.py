"""`label --answers`, `--pick`, and labelling an earlier output."""

import csv
import json
from statistics import median

import openpyxl
import pytest

from textcat import read_corpus
from textcat.errors import TextcatError


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_sheet(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    header, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [{k: "" if v is None else v for k, v in zip(header, row, strict=True)} for row in rows]


def write_sheet(path, rows):
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    else:
        book = openpyxl.load_workbook(path)
        for number, row in enumerate(rows, 2):
            for column, cell in enumerate(row.values(), 1):
                book.worksheets[0].cell(number, column, str(cell)).data_type = "s"
        book.save(path)


@pytest.fixture
def table(texts, tmp_path):
    rows = [{"text": f"={text}", "labels": "theirs", "confidence": 3} for text in texts]
    return write_lines(tmp_path / "in.jsonl", rows)


@pytest.fixture(scope="module")
def pile(sample, tmp_path_factory):
    """Each story twice, the second time with a word more."""
    corpus = read_corpus(sample)
    rows = [
        {"id": f"{number}{copy}", "text": text + copy}
        for copy in ("", " thanks")
        for number, text in enumerate(corpus.texts)
    ]
    return write_lines(tmp_path_factory.mktemp("pile") / "pile.jsonl", rows)


def test_answers_stand_and_the_later_line_wins(textcat, sample_model, stories, texts, tmp_path):
    lines = [
        {"text": texts[0], "labels": ["earn"]},
        {"text": texts[1], "labels": []},
        {"text": texts[2], "labels": ["earn"]},
        {"text": f" {texts[0]}\r\n", "labels": ["brand new", "GRAIN"]},
        {"text": texts[2], "labels": None},
    ]
    answers = write_lines(tmp_path / "mine.jsonl", lines)
    answers.write_bytes(answers.read_bytes() + '{"text": "cut by a crash é'.encode()[:-1])
    words = "label", stories, "-m", sample_model, "-o", "-"
    plain = list(map(json.loads, textcat(*words).stdout.splitlines()))
    done = textcat(*words, "--answers", answers)
    first, second, *others = map(json.loads, done.stdout.splitlines())
    assert (first["labels"], first["status"]) == (["brand new", "grain"], "ok")
    assert [it["label"] for it in first["topics"] if it["score"] > it["threshold"]] == first[
        "labels"
    ]
    assert (second["labels"], second["status"]) == ([], "ok")
    assert first["decided_by"] == second["decided_by"] == "person"
    assert others == [row | {"decided_by": "model"} for row in plain[2:]]
    assert "People decided 2 of them" in done.stderr


@pytest.mark.parametrize("line", ['{"text": "a"}', '{"text": "a", "labels": [[]]}', '{"text": "a'])
def test_a_bad_answer_is_named(label, table, tmp_path, line):
    (tmp_path / "a.jsonl").write_text(f'{{"text": "b", "labels": []}}\n{line}\n')
    with pytest.raises(TextcatError, match=r"a\.jsonl, line 2"):
        label(table, to=tmp_path / "out.jsonl", answers=[tmp_path / "a.jsonl"])


def test_a_plain_table_of_texts_and_labels_stands_too(label, stories, texts, tmp_path):
    write_sheet(mine := tmp_path / "mine.csv", [{"text": texts[1], "tags": "mine"}])
    rows = label(stories, to=tmp_path / "out.jsonl", answers=[mine])
    assert [row["labels"] for row in rows if row["decided_by"] == "person"] == [["mine"]]


def test_the_answers_are_never_the_output(label, table, tmp_path):
    (answers := tmp_path / "a.jsonl").touch()
    with pytest.raises(TextcatError, match="also an input"):
        label(table, to=answers, answers=[answers])


@pytest.mark.parametrize(("name", "count"), [("my-answers.jsonl", 1), ("tickets.jsonl", 2)])
def test_only_in_an_answers_file_does_a_later_line_win(tmp_path, name, count):
    rows = [{"note": 1, "text": "same", "labels": [label]} for label in "ab"]
    corpus = read_corpus(write_lines(tmp_path / name, rows))
    assert (len(corpus), corpus.labels[-1]) == (count, ("b",))


def test_an_answers_file_is_a_corpus_and_corrects_another(tmp_path):
    corpus = write_lines(tmp_path / "c.jsonl", [{"text": it, "labels": ["old"]} for it in "ab"])
    lines = [("a", ["x"], "chosen"), ("c", ["x"], "random"), ("d", ["x"], "random")]
    lines += [("a", ["y, z"], "chosen"), ("d", None, "random")]
    rows = [{"text": text, "labels": labels, "asked": asked} for text, labels, asked in lines]
    answers = write_lines(tmp_path / "mine.jsonl", rows)
    alone, both = read_corpus(answers), read_corpus(answers, corpus)
    assert (list(alone.texts), alone.labels) == (["a", "c"], [("y, z",), ("x",)])
    assert (list(both.texts), both.labels) == (["a", "b", "c"], [("y, z",), ("old",), ("x",)])
    assert both.chosen == [True, False, False]


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
@pytest.mark.parametrize("kind", ["folder", "table"])
def test_corrections_outlast_labelling_again(label, stories, table, tmp_path, kind, extension):
    source, column = (stories, "labels") if kind == "folder" else (table, "textcat_labels")
    sheets = [tmp_path / f"{number}{extension}" for number in range(4)]
    label(source, to=sheets[0])
    before = read_sheet(sheets[0])
    before[0][column], before[1][column] = "weather", ""
    write_sheet(sheets[0], before)
    label(sheets[0], to=sheets[1])
    label(sheets[1], to=sheets[2])
    label(source, to=sheets[3], answers=[sheets[2]])
    for sheet in sheets[1:]:
        after = read_sheet(sheet)
        assert list(after[0])[:-2] == list(before[0])
        for name in (column, "id", "hash", "source", *["text", "labels"] * (kind == "table")):
            assert [str(row[name]) for row in after] == [str(row[name]) for row in before]
        assert [row["decided_by"] for row in after] == ["person"] * 2 + ["model"] * 4
        assert read_corpus(sheet).labels == [("weather",), ()]


def test_json_lines_labelled_again_are_the_same(label, table, texts, tmp_path):
    answers = write_lines(tmp_path / "a.jsonl", [{"text": f"={texts[1]}", "labels": ["mine"]}])
    for given in ([], [answers]):
        first = label(table, to=tmp_path / "1.jsonl", answers=given)
        assert label(tmp_path / "1.jsonl", to=tmp_path / "2.jsonl") == first
    assert first[1]["labels"] == ["mine"]


def test_an_earlier_output_needs_its_documents(label, texts, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    for name in ("a#1.txt", "b.txt"):
        (inbox / name).write_text(texts[0])
    label(inbox, to=tmp_path / "1.csv")
    label(inbox, to=tmp_path / "1.jsonl")
    (inbox / "b.txt").unlink()
    kept, gone = label(tmp_path / "1.csv", to=tmp_path / "2.jsonl")
    assert (kept["id"], kept["status"], gone["status"]) == ("a#1.txt", "ok", "error")
    with pytest.raises(TextcatError, match="holds no texts"):
        label(tmp_path / "1.jsonl", to=tmp_path / "3.jsonl")


def test_picked_rows_are_unsure_and_no_copies(label, pile, tmp_path):
    picked = label(pile, to=tmp_path / "picked.jsonl", pick=15)
    every = label(pile, to=tmp_path / "all.jsonl", pick=10_000)
    assert len({row["id"].split()[0] for row in picked}) == len(picked) == 15
    assert len({row["id"].split()[0] for row in every}) == len(every)
    ours, all = ([row["confidence"] for row in rows] for rows in (picked, every))
    assert median(ours) < median(all)


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
def test_a_picked_sheet_goes_round(label, model, pile, tmp_path, extension):
    label(pile, to=(sheet := tmp_path / f"todo{extension}"), pick=10)
    rows = read_sheet(sheet)
    assert [not row["scores"] for row in rows] == [False, False, False, False, True] * 2
    assert all(0 <= float(row["confidence"]) <= 1 for row in rows)
    names = sorted(map(model.topics.shown, model.labels), key=str.casefold)
    assert rows[0]["choices"].split("; ") == names
    if extension == ".xlsx":
        book = openpyxl.load_workbook(sheet)
        assert [name for (name,) in book["topics"].values] == names
        assert isinstance(rows[0]["confidence"], float)
    write_sheet(sheet, [row | {"labels": "grain", "confirmed": "x"} for row in rows])
    again = label(pile, to=tmp_path / "next.jsonl", pick=10, answers=[sheet])
    assert not {row["id"].split()[0] for row in rows} & {row["id"].split()[0] for row in again}
    whole = label(pile, to=tmp_path / "all.jsonl", answers=[sheet])
    assert {row["id"] for row in whole if row["decided_by"] == "person"} == {r["id"] for r in rows}
