"""What `label` and `audit -o` replace, and what they leave behind."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time

import openpyxl
import pandas
import polars
import psutil
import pytest

from textcat import read_corpus
from textcat.errors import OutputError
from textcat.jobs.audit import job, report
from textcat.jobs.label.job import LabelJob, LabelRequest

posix = pytest.mark.posix("permission bits")
windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")
FORMATS = ["out.jsonl", "out.csv", "out.xlsx"]
CORPUS = "text,labels\none text,x\nOne text,y\n"

EDITS = {
    "column added": lambda rows: [[*row, "note"] for row in rows],
    "own column deleted": lambda rows: [row[1:] for row in rows],
    "last column deleted": lambda rows: [row[:-1] for row in rows],
    "row added": lambda rows: [*rows, rows[1]],
    "row deleted": lambda rows: [rows[0], *rows[2:]],
    "last row deleted": lambda rows: rows[:-1],
    "rows sorted": lambda rows: [rows[0], *rows[:0:-1]],
    "own cell edited": lambda rows: [rows[0], ["mine", *rows[1][1:]], *rows[2:]],
}


def edit(path, change=EDITS["own cell edited"]):
    """Text is saved as it was written, so that only the change itself can give it away."""
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = change(list(csv.reader(file)))
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(rows)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in change(list(map(list, openpyxl.load_workbook(path).active.values))):
            book.active.append(row)
        book.save(path)
    else:
        body = path.read_bytes().rstrip()
        objects = list(map(json.loads, body.splitlines()))
        header, *rows = change([list(objects[0]), *(list(row.values()) for row in objects)])
        objects = [dict(zip(header, row, strict=True)) for row in rows]
        lines = "\n".join(json.dumps(row, separators=(",", ":")) for row in objects)
        path.write_bytes(lines.encode() + path.read_bytes()[len(body) :])
    return path.read_bytes()


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture(scope="module")
def table(texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "in.jsonl"
    path.write_text("".join(json.dumps({"agent": "a", "text": text}) + "\n" for text in texts))
    return path


@pytest.mark.parametrize("name", FORMATS)
def test_only_an_untouched_output_is_replaced(
    textcat, sample_model, stories, table, tmp_path, name
):
    out = tmp_path / name
    out.touch()
    textcat("label", table, "-m", sample_model, "-o", out)
    copy = shutil.copy(out, tmp_path / f"copy of {name}")
    textcat("label", stories, "-m", sample_model, "-o", copy)
    assert copy.read_bytes() != out.read_bytes()
    edited = edit(out)
    done = textcat("label", table, "-m", sample_model, "-o", out, status=1)
    assert f"{out} is not an untouched output" in done.stderr
    assert out.read_bytes() == edited
    assert names_in(tmp_path) == [copy.name, name]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("change", EDITS)
def test_any_edit_keeps_an_output(label, table, tmp_path, name, change):
    label(table, to=tmp_path / name)
    edited = edit(tmp_path / name, EDITS[change])
    with pytest.raises(OutputError, match="not an untouched output"):
        label(table, to=tmp_path / name)
    assert (tmp_path / name).read_bytes() == edited


def test_an_added_sheet_keeps_a_workbook(label, table, tmp_path):
    label(table, to=tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    book.create_sheet("notes").append(["mine"])
    book.save(tmp_path / "out.xlsx")
    with pytest.raises(OutputError, match="not an untouched output"):
        label(table, to=tmp_path / "out.xlsx")


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("content", [CORPUS, "\n", '{"id":1,"topics":["grain"]}\n'])
def test_a_file_of_the_users_stays(label, stories, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(OutputError, match="not an untouched output"):
        label(stories, to=tmp_path / name)
    assert (tmp_path / name).read_text() == content


def test_other_programs_do_not_mind_the_seal(label, table, texts, tmp_path):
    for name in FORMATS:
        label(table, to=tmp_path / name)
    jsonl, sheet, book = (tmp_path / name for name in FORMATS)
    frames = [
        pandas.read_json(jsonl, lines=True),
        pandas.read_csv(sheet),
        pandas.read_excel(book, engine="openpyxl"),
    ]
    for frame in [*frames, polars.read_ndjson(jsonl), polars.read_csv(sheet)]:
        assert list(frame["text"]) == texts


@pytest.mark.parametrize("name", ["out.csv", "out.json"])
def test_an_edited_audit_stays(textcat, tmp_path, name):
    (tmp_path / "corpus.csv").write_text(CORPUS)
    textcat("audit", "corpus.csv", "-o", name, cwd=tmp_path)
    edited = (tmp_path / name).read_bytes().replace(b"training", b"checked", 1)
    (tmp_path / name).write_bytes(edited)
    textcat("audit", "corpus.csv", "-o", name, cwd=tmp_path, status=1)
    assert (tmp_path / name).read_bytes() == edited


def test_an_audit_does_not_replace_labels(textcat, label, table, tmp_path):
    (tmp_path / "corpus.csv").write_text(CORPUS)
    label(table, to=tmp_path / "out.csv")
    done = textcat("audit", "corpus.csv", "-o", "out.csv", cwd=tmp_path, status=1)
    assert "output of `textcat audit`" in done.stderr


@pytest.mark.parametrize("name", FORMATS)
def test_edits_saved_during_a_run_and_its_result_are_both_kept(
    label, midway, table, big_table, tmp_path, name
):
    out, taken = tmp_path / name, tmp_path / name.replace(".", "-2.")
    label(table, to=out)
    taken.write_text("mine")
    run = midway(big_table, out, "--jobs", "1")
    edited = edit(out)
    run.resume()
    errors = run.communicate()[1]
    new = tmp_path / name.replace(".", "-3.")
    assert (out.read_bytes(), taken.read_text(), run.returncode) == (edited, "mine", 1)
    assert f"the new result is in {new}" in errors
    assert names_in(tmp_path) == [taken.name, new.name, name]
    label(table, to=new)  # only a whole output has its seal


def test_a_file_that_appears_during_an_audit_stays(tmp_path):
    (tmp_path / "corpus.csv").write_text(CORPUS)
    destination = report.check_destination(tmp_path / "out.json", [])
    (tmp_path / "out.json").write_text("mine")
    with pytest.raises(OutputError, match="changed during this run"):
        report.write_report(job.audit_corpus(read_corpus(tmp_path / "corpus.csv")), destination)
    assert (tmp_path / "out.json").read_text() == "mine"
    assert json.loads((tmp_path / "out-2.json").read_bytes())["counts"]["conflict"] == 1


@posix
def test_working_files_are_as_private_as_the_output(midway, big_table, tmp_path):
    out = tmp_path / "out.csv"
    for words in ([], ["--resume"]):  # the output is made private between the two runs
        run = midway(big_table, out, "--jobs", "1", *words)
        if not words:
            run.kill()
            run.wait()
            (tmp_path / "out.csv.textcat-journal").write_text("")
            out.touch(0o600)
    assert len(names_in(tmp_path)) > 2
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {0o600}


@posix
@pytest.mark.parametrize("name", FORMATS)
def test_a_replaced_output_keeps_its_group_and_permissions(label, table, tmp_path, name):
    out, group = tmp_path / name, 12345 if os.geteuid() == 0 else os.getgroups()[-1]
    label(table, to=out)
    (tmp_path / "usual").touch()
    assert out.stat().st_mode == (tmp_path / "usual").stat().st_mode
    os.chown(out, -1, group)
    out.chmod(0o640)
    os.utime(out, (0, 0))
    label(table, to=out)
    assert (out.stat().st_mode & 0o777, out.stat().st_gid) == (0o640, group)
    assert out.stat().st_mtime > 0


def test_the_next_run_clears_up_after_a_kill_while_saving_a_workbook(
    textcat, command, sample_model, big_table, table, tmp_path
):
    words = ["-m", sample_model, "-o", tmp_path / "out.xlsx"]
    with psutil.Popen([*command, "label", big_table, *words], stderr=subprocess.DEVNULL) as run:
        while not any(tmp_path.glob("*/*")):
            assert run.poll() is None
            time.sleep(0.002)
        for process in [run, *run.children(recursive=True)]:
            process.kill()
    assert all(name.startswith("out.xlsx.textcat-") for name in names_in(tmp_path))
    textcat("label", table, *words)
    assert names_in(tmp_path) == ["out.xlsx"]


@pytest.mark.parametrize("nameless", [True, False])
def test_a_kill_while_saving_a_model_leaves_nothing(textcat, sample, tmp_path, nameless):
    if nameless and sys.platform != "linux":
        pytest.skip("only Linux has files with no name")
    model = tmp_path / "model.textcat"
    model.touch(0o600)
    dying = f"""
import os, pathlib, sys
from textcat import atomic
if not {nameless}:
    atomic.OPEN_FILES = pathlib.Path("nowhere")
with atomic.replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_bytes(b"half")
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", dying, model]).returncode == 9
    assert len(names_in(tmp_path)) == (1 if nameless else 2)
    assert {path.stat().st_mode for path in tmp_path.iterdir()} == {model.stat().st_mode}
    textcat("train", sample, "--preset", "fast", "-m", model)
    assert names_in(tmp_path) == [model.name]


@windows
@pytest.mark.parametrize("name", FORMATS)
def test_an_open_output_is_refused_before_the_work(textcat, sample_model, table, tmp_path, name):
    with (tmp_path / name).open("wb"):
        done = textcat("label", table, "-m", sample_model, "-o", tmp_path / name, status=1)
    assert "open in another program" in done.stderr
    assert names_in(tmp_path) == [name]


@windows
@pytest.mark.parametrize("name", FORMATS)
def test_an_output_opened_during_a_run_costs_nothing(label, table, model, tmp_path, name):
    out, opened = tmp_path / name, []
    label(table, to=out)
    with pytest.raises(OutputError, match=r"open in another program.*out-2"):
        LabelJob(model, LabelRequest([table], out, jobs=1)).run(
            lambda *_: opened.append(out.open())
        )
    for file in opened:
        file.close()
    assert names_in(tmp_path) == [name.replace(".", "-2."), name]
