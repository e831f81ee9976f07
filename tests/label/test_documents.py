"""Archives, mailboxes and partly read documents, through the commands."""

import csv
import json
import shutil

import openpyxl
import pytest

from tests.extract.samples import (
    BINARY,
    drawn_picture,
    lines,
    mail,
    mbox,
    page_of,
    pdf,
    saved,
    tarred,
    zipped,
)
from textcat.corpus.read import read_corpus
from textcat.errors import CorpusError
from textcat.jobs.texts import readable_texts

MESSAGES = 1500


def message(text):
    return b"Subject: news\n\n" + text.encode()


@pytest.fixture
def drive(tmp_path, texts):
    (root := tmp_path / "drive").mkdir()
    files = {
        "a#1.zip": zipped({"in/b#2.tar": tarred({"c.txt": texts[0].encode()}), "d.png": "a"}),
        "box.mbox": mbox(message(texts[1]), message(texts[2])),
        "lost.eml": mail(texts[0], files={"a.bin": BINARY}),
        "scans.pdf": pdf(lines("wheat harvest"), drawn_picture(), drawn_picture()),
        "scans2.pdf": pdf(lines("wheat harvest"), drawn_picture()),
        "table.csv": b"wheat,harvest\n",
    }
    for name, data in files.items():
        (root / name).write_bytes(data)
    return root


def test_the_summary_counts_by_file_type_and_by_reason(textcat, sample_model, drive):
    done = textcat("label", drive, "-m", sample_model, "-o", "-", "--jobs", 1)
    rows = {row["id"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert list(rows)[:4] == [
        "a#1.zip#in/b%232.tar/c.txt",
        "a#1.zip#d.png",
        "box.mbox#1",
        "box.mbox#2",
    ]
    assert rows["lost.eml"]["status"] == "review"
    assert rows["lost.eml"]["labels"] == rows["a#1.zip#in/b%232.tar/c.txt"]["labels"] != []
    summary = [" ".join(line.split()) for line in done.stderr.splitlines()]
    assert {
        "file type rows ok review skipped",
        "pdf 2 0 2 0",
        "mbox 2 2 0 0",
        "png 1 0 0 1",
        "review: some pages have no text 2",
        "review: an attachment could not be read 1",
        "skipped: it is an image 1",
    } <= set(summary)


def test_classify_gives_review_for_a_partly_read_document(textcat, sample_model, drive):
    done = textcat("classify", drive / "lost.eml", drive / "scans.pdf", "-m", sample_model)
    assert "review: an attachment could not be read: 'a.bin'" in done.stdout
    assert "review: 2 of 3 pages have no text" in done.stdout


def test_the_server_gives_review_and_bounds_an_archive(model, drive):
    client = pytest.importorskip("fastapi.testclient").TestClient
    from textcat.web.app import App

    post = client(App(model)).post
    file = {"file": ("lost.eml", (drive / "lost.eml").read_bytes())}
    for route in ("/extract", "/classify/file?highlight=true", "/classify/file"):
        [answer] = post(route, files=file).json()
        assert answer["status"] == "review" and "'a.bin'" in answer["reason"]
    assert answer["labels"]
    many = zipped({f"{number}.txt": "a" for number in range(10_001)})
    assert post("/extract", files={"file": ("a.zip", many)}).status_code == 413


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
@pytest.mark.parametrize("words", [("classify", "--json"), ("label", "-o", "-")])
def test_ocr(textcat, sample_model, texts, tmp_path, words):
    (tmp_path / "a.png").write_bytes(saved(page_of(texts[-1], (1500, 700))))
    (tmp_path / "a.txt").write_text(texts[-1])
    done = textcat(*words, "a.png", "a.txt", "-m", sample_model, "--ocr", cwd=tmp_path)
    scanned, typed = map(json.loads, done.stdout.splitlines())
    assert scanned["labels"] == typed["labels"] != []


@pytest.mark.parametrize("name", ["a.mbox", "Inbox", "a.zip", "a.tar.gz"])
def test_a_kill_in_the_middle_of_a_file_resumes(
    textcat, sample_model, midway, label, texts, tmp_path, name
):
    messages = [message(f"{texts[n % len(texts)] * 4} {n}") for n in range(MESSAGES)]
    members = {f"{number}.eml": data for number, data in enumerate(messages)}
    pack = {"a.zip": lambda: zipped(members), "a.tar.gz": lambda: tarred(members, "gz")}
    (source := tmp_path / name).write_bytes(pack[name]() if name in pack else mbox(*messages))
    assert name != "Inbox" or source.stat().st_size > 2_000_000
    run = midway(source, out := tmp_path / "out.jsonl", "--jobs", 1)
    run.kill()
    run.wait()
    done = textcat("label", source, "-m", sample_model, "-o", out, "--resume", "--jobs", 2)
    already = int(done.stderr.split("resumed with ")[1].split()[0].replace(",", ""))
    assert 0 < already < MESSAGES
    assert len(label(source, to=tmp_path / "whole.jsonl")) == MESSAGES
    assert out.read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
    assert f"{'eml' if name in pack else 'mbox'} 1,500" in " ".join(done.stdout.split())


def test_corrections_reach_members(label, sample, drive, texts, tmp_path):
    label(drive, to=(out := tmp_path / "out.csv"))
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        if row["id"].endswith(("c.txt", "mbox#2", "lost.eml")):
            row["labels"] = "corrected"
    with out.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    corpus = read_corpus(sample, out)
    pairs = zip(corpus.texts, corpus.labels, strict=True)
    found = [text.split() for text, labels in pairs if "corrected" in labels]
    assert found == [text.split() for text in (texts[0], f"news {texts[2]}", f"Récolte {texts[0]}")]


def test_readable_texts_are_the_rows_that_label_classifies(label, drive, tmp_path):
    (table := tmp_path / "rows.jsonl").write_text('{"id": "r", "text": "oil"}\n{"text": " "}\n')
    rows, left = label(drive, table, to=tmp_path / "out.jsonl"), []
    found = dict(readable_texts([drive, table], left_out=lambda id, why: left.append(why.status)))
    assert list(found) == [row["id"] for row in rows if row["status"] in ("ok", "review")]
    assert (found["r"], found["scans.pdf"], left) == ("oil", "wheat harvest", ["skipped", "empty"])
    with pytest.raises(CorpusError, match="does not exist"):
        readable_texts([drive, tmp_path / "gone"])


def test_excel_cells_are_cut_by_utf16_units(label, tmp_path):
    (table := tmp_path / "a.jsonl").write_text(json.dumps({"text": "wheat " + "😀" * 20_000}))
    job = label(table, to=tmp_path / "out.xlsx")
    assert (
        openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == "wheat " + "😀" * 16_380
    )
    assert "cells cut" in job.notes[0]
