import csv
import json

import openpyxl
import pytest

from textcat import Categorizer, read_corpus

MATCHES = [
    f"The {side} striker scored {goals} as the football club won the league match, the coach said."
    for side in ("home", "visiting", "young")
    for goals in ("twice", "a penalty")
]


def corrected(header, rows, spam):
    """A new label for the matches, none for the spam, and one story confirmed."""
    for row in rows:
        cells = dict(zip(header, row, strict=True))
        if cells["id"].startswith("match"):
            cells["labels"] = "football"
        elif cells["id"].startswith(spam):
            assert cells["predicted"]
            cells["labels"] = None
        elif cells["id"].startswith("oil"):
            cells["confirmed"] = "yes"
        yield list(cells.values())


def edit(path, spam):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        with path.open("w", encoding="cp1252", newline="") as file:
            csv.writer(file, delimiter=";").writerows([header, *corrected(header, rows, spam)])
    else:
        header, *rows = openpyxl.load_workbook(path).active.values
        book = openpyxl.Workbook()
        for row in [header, *corrected(header, rows, spam)]:
            book.active.append(row)
        book.save(path)


@pytest.mark.parametrize(("source", "sheet"), [("inbox", "new.xlsx"), ("inbox.jsonl", "new.csv")])
def test_edited_labels_are_learned(textcat, sample, sample_model, stories, tmp_path, source, sheet):
    before = read_corpus(sample).training_part()
    texts = {f"match{number}": text for number, text in enumerate(MATCHES)}
    texts |= {name: (stories / f"{name}.txt").read_text() for name in ("oil", "wheat")}
    texts["known"] = before.texts[0]
    (tmp_path / "inbox").mkdir()
    for name, text in texts.items():
        (tmp_path / f"inbox/{name}.txt").write_text(text)
    rows = (json.dumps({"id": name, "text": text}) for name, text in texts.items())
    (tmp_path / "inbox.jsonl").write_text("\n".join(rows))

    textcat("label", source, "-m", sample_model, "-o", sheet, cwd=tmp_path)
    edit(tmp_path / sheet, spam="known")
    textcat("train", sample, tmp_path / sheet, "-m", tmp_path / "new.textcat")

    assert read_corpus(sample, tmp_path / sheet).training_part().labels[0] == ()
    model = Categorizer.load(tmp_path / "new.textcat")
    assert model.about["corpus"]["documents"] == len(before) + len(MATCHES) + 1
    [result] = model.classify(["A late penalty by their striker won the club the football match."])
    assert result.labels == ["football"]
