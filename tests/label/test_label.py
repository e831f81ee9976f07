import csv
import json
import os
import shutil
import subprocess
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from textcat.corpus import review_table
from textcat.corpus.extract import documents
from textcat.corpus.read import read_corpus
from textcat.errors import OutputError, TextcatError
from textcat.jobs.label.outputs import Xlsx

LINKED = [
    pytest.param(way, marks=pytest.mark.posix("symbolic links for every user"))
    for way in ("symlink", "linked in folder")
]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_sheet(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [{n: "" if c is None else c for n, c in zip(header, row, strict=True)} for row in rows]


def write_sheet(path, rows):
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(lines)
        return
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(lines):
            sheet.write_row(number, 0, line)


@pytest.fixture
def folder(tmp_path, texts):
    root = tmp_path / "in"
    (root / "sub").mkdir(parents=True)
    (root / "a.txt").write_text(texts[0])
    (root / "sub" / "b.HTML").write_text(f"<p>{texts[1]}</p>")
    return root


@pytest.mark.posix("named pipes in folders")
def test_a_folder_gets_a_row_for_every_entry(textcat, sample_model, model, texts, folder, tmp_path):
    (folder / "cut\x1b[31m[bold].pdf").write_bytes(b"%PDF-1.4")
    (folder / "empty.txt").touch()
    (folder / "loop").symlink_to(".")
    (folder / os.fsdecode(b"n\xe9.txt")).write_text(texts[0])
    (folder / "photo.png").write_bytes(b"\x89PNG")
    os.mkfifo(folder / "pipe.txt")
    out = tmp_path / "out.jsonl"
    done = textcat("label", folder, "-m", sample_model, "-o", out, status=1)
    rows = list(map(json.loads, out.read_text().splitlines()))
    first, second = model.classify(texts[:2])
    assert [(row["id"], row["status"], row["labels"]) for row in rows] == [
        ("a.txt", first.status, first.labels),
        ("cut\x1b[31m[bold].pdf", "error", []),
        ("empty.txt", "empty", []),
        ("loop", "skipped", []),
        ("n\\xe9.txt", first.status, first.labels),
        ("photo.png", "skipped", []),
        ("pipe.txt", "skipped", []),
        ("sub/b.HTML", second.status, second.labels),
    ]
    assert all(("reason" in row) == (row["status"] != "ok") for row in rows)
    counts = dict(line.rsplit(maxsplit=1) for line in done.stdout.splitlines()[1:] if line)
    assert (counts["skipped"], counts["error"]) == ("3", "1")
    assert int(counts[model.topics.shown(first.labels[0])]) == sum(
        first.labels[0] in row["labels"] for row in rows
    )
    assert r"cut\x1b[31m[bold].pdf" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out.jsonl"]


def test_a_parser_that_hangs_costs_one_file(label, folder, tmp_path, monkeypatch):
    (folder / "deep.html").write_text("<div></span>" * 500_000)
    monkeypatch.setattr(documents.limits, "PARSER_SECONDS", 1.5)
    rows = label(folder, to=tmp_path / "out.jsonl")
    assert [row["status"] == "error" for row in rows] == [False, True, False]
    assert "took over" in rows[1]["reason"]


def test_policy_options_and_the_precision_summary(textcat, sample_model, model, stories):
    words = ["label", stories, "-m", sample_model, "-o", "-"]
    done = textcat(*words, "--min-labels", 2, "--max-labels", 2, "--top", 3, "--precision", 0.9)
    rows = list(map(json.loads, done.stdout.splitlines()))
    assert {(len(row["labels"]), len(row["topics"])) for row in rows} == {(2, 3)}
    assert f"({sum(row['status'] == 'ok' for row in rows)} of {len(rows)})" in done.stderr
    assert model.precision_note(0.9) in done.stderr


def test_json_lines_keep_the_users_fields(label, texts, tmp_path):
    theirs = {"id": 0, "text": texts[0], "labels": ["x"], "input_labels": 1, "more": {"a": [None]}}
    source = write_rows(tmp_path / "in.jsonl", [theirs, {"text": "", "status": "open"}])
    source.write_text(source.read_text() + "{oops\n")
    first, second, third = label(source, to=tmp_path / "out.jsonl")
    assert first["labels"] != ["x"]
    assert first["input_input_labels"] == theirs.pop("labels")
    assert first.items() >= theirs.items()
    assert (second["id"], second["status"], second["input_status"]) == (2, "empty", "open")
    assert (third["id"], third["status"]) == (3, "error")
    assert "line 3" in third["reason"]


def test_several_inputs_keep_their_order_and_name_their_source(label, folder, texts, tmp_path):
    table = write_rows(tmp_path / "in.jsonl", [{"text": texts[0]}])
    rows = label(folder / "a.txt", table, folder / "sub", to=tmp_path / "out.jsonl")
    assert [row["id"] for row in rows] == [(folder / "a.txt").as_posix(), 1, "b.HTML"]
    assert rows[2]["source"] == str(folder / "sub" / "b.HTML")


def test_bad_tables_do_not_stop_other_inputs(label, folder, tmp_path):
    cut, damaged = tmp_path / "cut.json", tmp_path / "damaged.xlsx"
    cut.write_text(json.dumps([{"text": "wheat rose"}] * 1500)[:-9])
    damaged.write_text("PK")
    *rows, first, second, third, _ = label(cut, damaged, folder, to=tmp_path / "out.jsonl")
    assert (first["status"], second["status"], third["id"]) == ("error", "error", "a.txt")
    assert f"after row {len(rows):,}" in first["reason"]
    with pytest.raises(TextcatError, match=r"damaged\.xlsx"):
        label(damaged, to=tmp_path / "out.jsonl")


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
def test_a_folders_sheet_is_ready_for_corrections(label, model, folder, texts, tmp_path, extension):
    out = tmp_path / f"out{extension}"
    label(folder, to=out)
    row = read_sheet(out)[0]
    assert tuple(row) == review_table.COLUMNS
    assert review_table.labels_from_cell(row["labels"]) == ["interest rates"]
    assert (row["predicted"], row["confirmed"]) == (row["labels"], "")
    assert (row["id"], row["source"]) == ("a.txt", str(folder / "a.txt"))
    assert row["hash"] == review_table.text_hash(texts[0])


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
def test_a_tables_sheet_keeps_its_columns_as_text(label, texts, tmp_path, extension):
    notes = ["=SUM(A1)", "{=A1}", "<r>&</r>", "http://a.example", 'é, "b"\nc', "007"]
    rows = [{"ID": f"t{n}", "text": texts[0], "Labels": "x", "=n": v} for n, v in enumerate(notes)]
    out = tmp_path / f"out{extension}"
    label(write_rows(tmp_path / "in.jsonl", rows), to=out)
    written = read_sheet(out)
    if extension == ".csv":
        assert out.read_bytes().startswith(b"\xef\xbb\xbfID,text,Labels,'=n,status,")
        assert [row["'=n"] for row in written] == ["'=SUM(A1)", *notes[1:]]
    else:
        assert [row["=n"] for row in written] == notes
        assert {cell.data_type for cell in openpyxl.load_workbook(out).active["D"]} == {"s"}
    assert (written[0]["ID"], written[0]["Labels"]) == ("t0", "x")
    assert written[0]["textcat_labels"] == written[0]["predicted"] != ""


@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
@pytest.mark.parametrize("kind", ["folder", "table"])
def test_a_corrected_sheet_is_a_corpus(label, folder, texts, tmp_path, kind, extension):
    rows = [{"text": f"={text}", "labels": ["theirs"]} for text in texts[:2]]
    out = tmp_path / f"out{extension}"
    label(folder if kind == "folder" else write_rows(tmp_path / "in.jsonl", rows), to=out)
    sheet = read_sheet(out)
    sheet[1]["labels" if kind == "folder" else "textcat_labels"] = 'new; "a, b"'
    write_sheet(out, sheet)
    corpus = read_corpus(out)
    assert [set(labels) for labels in corpus.labels] == [{"new", "a, b"}]
    assert review_table.text_hash(corpus.texts[0]) == sheet[1]["hash"]


def test_a_workbook_keeps_numbers_and_dates_and_reports_cut_cells(label, texts, tmp_path):
    book = openpyxl.Workbook()
    cells = [texts[0].strip(), 7, 1.5, True, datetime(2020, 2, 3, 4, 5)]
    for row in (["text", "count", "price", "paid", "when"], cells):
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    long = write_rows(tmp_path / "in.jsonl", [{"text": "wheat " * 9000, "count": 2**60}])
    job = label(tmp_path / "in.xlsx", long, to=tmp_path / "out.xlsx")
    first, second = read_sheet(tmp_path / "out.xlsx")
    assert list(first.values())[:5] == cells
    assert (len(second["text"]), second["count"]) == (review_table.CELL_LIMIT, str(2**60))
    assert "cells cut" in job.notes[0]


def test_too_many_rows_for_a_worksheet(label, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(Xlsx, "max_rows", 1)
    with pytest.raises(OutputError, match=r"not 2; write \.csv"):
        label(folder, to=tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_an_output_inside_the_folder_is_never_an_input(label, folder, name):
    for _ in range(2):
        label(folder, to=folder / name)
    rows = label(folder, to=folder / name) if "json" in name else read_sheet(folder / name)
    assert [row["id"] for row in rows] == ["a.txt", "sub/b.HTML"]


@pytest.mark.parametrize("way", ["itself", "hardlink", "in folder", *LINKED])
def test_an_input_is_never_overwritten(label, folder, texts, tmp_path, way):
    source = out = precious = write_rows(tmp_path / "mine.jsonl", [{"id": 1, "text": texts[0]}])
    before = precious.read_bytes()
    if way in ("symlink", "hardlink"):
        out = tmp_path / "link.jsonl"
        getattr(out, f"{way}_to")(precious)
    elif way == "in folder":
        source = tmp_path
    elif way == "linked in folder":
        (folder / "link").symlink_to(precious)
        source = folder
    with pytest.raises(OutputError, match=r"also an input" if source == precious else "untouched"):
        label(source, to=out)
    assert precious.read_bytes() == before


def test_a_drive_that_numbers_every_file_0_loses_no_row(label, folder, monkeypatch):
    stat = os.stat

    def unnumbered(*arguments, **options):
        about = stat(*arguments, **options)
        times = {name: getattr(about, name) for name in dir(about) if "time" in name}
        return os.stat_result((about[0], 0, *about[2:]), times)

    monkeypatch.setattr(os, "stat", unnumbered)
    for _ in range(2):
        rows = label(folder, to=folder / "out.jsonl")
        assert [row["id"] for row in rows] == ["a.txt", "sub/b.HTML"]


def test_the_model_is_never_overwritten(textcat, sample_model, folder, tmp_path):
    copy = shutil.copy(sample_model, tmp_path / "model.csv")
    assert "also an input" in textcat("label", folder, "-m", copy, "-o", copy, status=1).stderr


@pytest.mark.parametrize(
    ("source", "out", "message"),
    [
        ("gone", "out.csv", "does not exist"),
        ("in", "out.txt", ".jsonl, .csv or .xlsx"),
        ("in", "gone/out.csv", "cannot write"),
        ("in", "in/a.txt/out.csv", "cannot write"),
    ],
)
def test_bad_requests_write_nothing(label, folder, tmp_path, source, out, message):
    with pytest.raises(TextcatError, match=message):
        label(tmp_path / source, to=tmp_path / out)
    assert list(tmp_path.iterdir()) == [folder]


def test_a_closed_pipe_ends_the_run_quietly(command, sample_model, big_table):
    words = [*command, "label", big_table, "-m", sample_model, "-o", "-"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert json.loads(run.stdout.readline())["id"] == "r0"
        run.stdout.close()
        assert len(run.stderr.read().splitlines()) == 1  # what the table was read as


def test_numeric_rows(textcat, label, folder, tmp_path):
    header = "@relation 'r: -C 2'\n" + "".join(
        f"@attribute {name}\n" for name in ("up {0,1}", "down {0,1}", "x numeric", "y numeric")
    )
    rows = "".join(f"{n % 2},{1 - n % 2},{n % 2 * 9 + n / 99},{n % 7}\n" for n in range(60))
    (tmp_path / "train.arff").write_text(f"{header}@data\n{rows}")
    (tmp_path / "new.arff").write_text(f"{header}@data\n?,?,9.3,1\n0,0,oops\n{{2 0.2,3 1}}\n")
    numeric = ["-m", tmp_path / "numeric.textcat"]
    textcat("train", tmp_path / "train.arff", *numeric)
    done = textcat("label", tmp_path / "new.arff", *numeric, "-o", "-", status=1)
    assert [json.loads(line)["labels"] for line in done.stdout.splitlines()] == [
        ["up"],
        [],
        ["down"],
    ]
    assert "numeric rows" in textcat("label", folder, *numeric, "-o", "-", status=1).stderr
    with pytest.raises(TextcatError, match="the model reads text"):
        label(tmp_path / "new.arff", to=tmp_path / "out.csv")


def test_a_table_is_read_as_the_options_say(textcat, sample_model, tmp_path):
    (tmp_path / "a.csv").write_bytes("report\nid:text\nżyto:wheat, oil\n".encode("cp852"))
    words = ["--encoding", "cp852", "--delimiter", ":", "--header", 2]
    done = textcat("label", tmp_path / "a.csv", "-m", sample_model, "-o", "-", *words)
    assert json.loads(done.stdout).items() >= {"id": "żyto", "text": "wheat, oil"}.items()


def test_the_text_is_in_the_columns_that_the_model_was_trained_on(
    label, model, texts, tmp_path, monkeypatch
):
    table = write_rows(tmp_path / "in.jsonl", [{"text": texts[0], "note": texts[-1]}])
    monkeypatch.setitem(model.about, "corpus", {"text_columns": ["note"]})
    [row] = label(table, to=tmp_path / "out.jsonl")
    usual, trained_on = model.classify([texts[0], texts[-1]])
    assert row["labels"] == trained_on.labels != usual.labels


@pytest.mark.parametrize("options", [{}, {"threshold": -0.5, "top": 0}, {"min_labels": 3}])
def test_rows_are_the_results_of_the_library(
    textcat, sample_model, model, texts, tmp_path, options
):
    given = [*texts[:40], "", "zzzz"]
    source = write_rows(tmp_path / "in.jsonl", [{"text": text} for text in given])
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    printed = textcat("label", source, "-m", sample_model, "-o", "-", *words).stdout
    results = enumerate(zip(model.classify(given, **options), given, strict=True), 1)
    expected = [result.as_json(id) | {"text": text} for id, (result, text) in results]
    assert list(map(json.loads, printed.splitlines())) == expected


def test_a_tables_hashes_are_those_that_corrections_look_for(label, tmp_path):
    texts = ["wheat  and\toil\r\n", "ble\u0301 小麦\x0b\x0c rose", "x", "a\u00a0b " * 300]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    label(tmp_path / "in.jsonl", to=tmp_path / "out.csv")
    rows = read_sheet(tmp_path / "out.csv")
    assert [row["hash"] for row in rows] == list(map(review_table.text_hash, texts))
