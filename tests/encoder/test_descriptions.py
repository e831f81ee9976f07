"""Every form of a file of label descriptions reads the same."""

import json

import openpyxl
import pytest

from textcat import TextcatError
from textcat.corpus.descriptions import read_descriptions

WORDS = ["lost or stolen card", "fees, and other charges", "opening an account"]
HEADER = ["label", "description"]


@pytest.fixture(params=["K1 K2 K3", "cards fees accounts", "0 1 2"])
def meanings(request):
    return dict(zip(request.param.split(), WORDS, strict=True))


@pytest.mark.parametrize("header", [[HEADER], []], ids=["header", "bare"])
@pytest.mark.parametrize("order", [1, -1], ids=["label first", "label last"])
@pytest.mark.parametrize("form", ["csv,", "csv;", "tsv\t", "txt\t", "xlsx "])
def test_tables(meanings, tmp_path, header, order, form):
    path, rows = tmp_path / f"d.{form[:-1]}", [row[::order] for row in (*header, *meanings.items())]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        gap = form[-1]
        lines = (gap.join(f'"{cell}"' if gap in cell else cell for cell in row) for row in rows)
        path.write_text("\n".join(lines))
    assert read_descriptions(path, list(meanings)) == meanings


@pytest.mark.parametrize("form", ["object", "array", "lines"])
def test_json(meanings, tmp_path, form):
    records = [dict(zip(HEADER, row, strict=True)) for row in meanings.items()]
    name, content = {
        "object": ("d.json", json.dumps(meanings)),
        "array": ("d.json", json.dumps(records)),
        "lines": ("d.jsonl", "\n".join(map(json.dumps, records))),
    }[form]
    (tmp_path / name).write_text(content)
    assert read_descriptions(tmp_path / name, list(meanings)) == meanings


def test_columns_beside_the_description_are_not_part_of_it(tmp_path):
    (tmp_path / "d.csv").write_text("label,owner,Description\nK1,sales,lost cards\nK2,legal,fees\n")
    assert read_descriptions(tmp_path / "d.csv", ["K1", "K2"]) == {"K1": "lost cards", "K2": "fees"}


def test_a_file_about_other_labels_is_refused(tmp_path):
    (tmp_path / "d.csv").write_text("label,description\nx,one thing\ny,another\n")
    with pytest.raises(TextcatError, match="describes none"):
        read_descriptions(tmp_path / "d.csv", ["a", "b"])
