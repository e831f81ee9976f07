"""Tables that `label` wrote, edited and read back."""

import csv
from pathlib import Path

import pytest
import xlsxwriter

from textcat.corpus import review_table
from textcat.corpus.read import read_corpus
from textcat.errors import CorpusError

CORPUS = "text,labels,split\nwheat rose,grain,train\noil fell,crude,train\ncorn fell,grain,test\n"


def row(text, predicted, labels, confirmed="", source="", **theirs):
    ours = {"predicted": predicted, "labels": labels, "confirmed": confirmed, "source": source}
    return theirs | ours | {"hash": review_table.text_hash(text)}


@pytest.fixture(params=["csv", "xlsx"])
def sheet(request, tmp_path):
    def sheet(*rows):
        path = tmp_path / f"review.{request.param}"
        grid = [list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]
        if request.param == "csv":
            with path.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows(map(review_table.escape_cell, line) for line in grid)
        else:
            with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
                page = book.add_worksheet()
                for number, line in enumerate(grid):
                    page.write_row(number, 0, line)
        return path

    return sheet


def test_only_reviewed_rows_are_truth(sheet, write):
    review = sheet(
        row("wheat  rose", "crude", "Grain; wheat"),
        row("oil fell", "grain; ship", "ship; grain"),
        row("oil fell", "ship", "ship", confirmed="no"),
        row("corn fell", "grain", ""),
    )
    corpus = read_corpus(review, write("a.csv", CORPUS))
    assert corpus.training_part().labels == [("Grain", "wheat"), ("crude",)]
    assert corpus.test_part().labels == [()]
    assert any(note.startswith("2 rows left out as neither") for note in corpus.notes)


def test_new_documents_come_from_the_row_or_the_source(sheet, write, documents):
    table = write("gone.csv", "head,story\nLong,the whole story\n")
    [source] = review_table.row_sources(str(table), [1], ["head", "story"])
    file = write("news#1.txt", "a filed story\n")
    review = sheet(
        row("=Up\nrates rose", "a", "a", "x", source, head="=Up", story="rates rose"),
        row("Long\nthe whole story", "a", "b", "", source, head="Long", story="the wh"),
        row("a filed story", "", '"c, d"', "", file, head="", story=""),
    )
    assert documents(review) == [
        ("=Up\nrates rose", ["a"]),
        ("Long\nthe whole story", ["b"]),
        ("a filed story", ["c, d"]),
    ]


def test_a_changed_source_is_refused(sheet, write):
    review = sheet(row("as it was", "a", "b", source=write("1.txt", "as it is")))
    with pytest.raises(CorpusError, match=r"2: its document, .*1.txt', is gone or has changed"):
        read_corpus(review)


def test_rows_that_disagree_are_refused(sheet, write):
    review = sheet(row("oil fell", "a", "b"), row("oil fell", "a", "c"))
    with pytest.raises(CorpusError, match="same text"):
        read_corpus(write("a.csv", CORPUS), review)


def test_predictions_alone_are_no_corpus(sheet):
    with pytest.raises(CorpusError, match="neither corrected nor confirmed"):
        read_corpus(sheet(row("oil fell", "a", "a", body="oil fell")))


def test_the_loop_through_the_command(textcat, sample, sample_model, stories, tmp_path):
    output = tmp_path / "labels.csv"
    textcat("label", stories, sample, "-m", sample_model, "-o", output)
    with output.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    before = read_corpus(sample)
    known = review_table.text_hash(before.texts[0])
    for edited in rows[0], next(row for row in rows if row["hash"] == known):
        edited["labels"] = "brand new"
    with output.open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    after = read_corpus(sample, output)
    assert after.labels == [("brand new",), *before.labels[1:], ("brand new",)]
    assert after.texts[-1] == Path(rows[0]["source"]).read_text().strip()


@pytest.mark.parametrize("typed", ["-", "none", "n/a"])
def test_a_typed_stand_in_does_not_become_a_label(typed, sheet, write):
    corpus = write("a.csv", CORPUS)
    with pytest.raises(CorpusError, match=f"2, column 'labels': '{typed}' may be a new label"):
        read_corpus(corpus, sheet(row("wheat rose", "grain", typed)))
    assert read_corpus(corpus, sheet(row("wheat rose", "a", f'"{typed}"'))).labels[0] == (typed,)


def test_a_known_label_called_none(sheet, write):
    corpus = write("a.csv", CORPUS.replace("crude", "none"))
    assert read_corpus(corpus, sheet(row("wheat rose", "grain", "none"))).labels[0] == ("none",)
