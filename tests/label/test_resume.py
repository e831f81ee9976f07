import errno
import gc
import os
import sys
from pathlib import Path

import pytest
import xlsxwriter

from textcat.errors import OutputError
from textcat.jobs.label import batches, journal, outputs
from textcat.jobs.label.job import LabelJob, LabelRequest
from textcat.model.policy import Policy


@pytest.fixture(scope="module")
def whole(label, big_table, tmp_path_factory):
    out = tmp_path_factory.mktemp("whole") / "out.csv"
    label(big_table, to=out)
    return out.read_bytes()


@pytest.mark.parametrize(
    "way", ["kill", pytest.param("ctrl-c", marks=pytest.mark.posix("queued Ctrl-C"))]
)
def test_a_stopped_run_resumes(
    textcat, sample_model, midway, wait_for_the_end, big_table, whole, tmp_path, way
):
    out = tmp_path / "out.csv"
    run = midway(big_table, out, "--jobs", "2")
    workers = run.children(recursive=True)
    assert len(workers) == 2 or (sys.platform == "win32" and len(workers) > 2)  # with its console
    if way == "kill":
        run.kill()
    else:
        run.press_ctrl_c()
        run.resume()
    errors = run.communicate(timeout=30)[1]
    assert "Traceback" not in errors
    assert ("--resume" in errors) == (way == "ctrl-c")
    for worker in workers:
        wait_for_the_end(worker)
    assert not out.exists()
    done = textcat("label", big_table, "-m", sample_model, "-o", out, "--resume")
    assert "resumed with" in done.stderr
    assert "20,000 rows" in done.stdout
    assert out.read_bytes() == whole
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("start", [0, 5000])
def test_a_damaged_draft_is_mended(
    textcat, sample_model, midway, big_table, whole, tmp_path, start
):
    out = tmp_path / "out.csv"
    run = midway(big_table, out, "--jobs", "1")
    run.kill()
    run.wait()
    with (tmp_path / "out.csv.textcat-draft").open("r+b") as draft:
        draft.seek(start)
        draft.write(bytes(20))
    textcat("label", big_table, "-m", sample_model, "-o", out, "--resume")
    assert out.read_bytes() == whole


def test_a_second_run_is_refused(
    textcat, sample_model, stories, midway, big_table, whole, tmp_path
):
    out = tmp_path / "out.csv"
    run = midway(big_table, out, "--jobs", "1")
    if sys.platform != "win32":  # which starts threads and a console of its own
        assert (run.children(), run.num_threads()) == ([], 1)
    done = textcat("label", stories, "-m", sample_model, "-o", out, status=1)
    assert "another run is writing" in done.stderr
    run.resume()
    assert run.wait() == 0
    assert out.read_bytes() == whole


@pytest.mark.posix("limit on a file's size")
def test_a_full_disk_loses_nothing(
    textcat, sample_model, label, stories, big_table, whole, tmp_path
):
    import resource

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) // 2, len(whole) // 2))

    out = tmp_path / "out.csv"
    label(stories, to=out)
    before = out.read_bytes()
    words = ["label", big_table, "-m", sample_model, "-o", out]
    assert "make room" in textcat(*words, status=1, preexec_fn=little_room).stderr
    assert out.read_bytes() == before
    textcat(*words, "--resume")
    assert out.read_bytes() == whole


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_full_disk_under_a_workbook_is_one_error():
    with pytest.raises(OSError, match="No space"):
        outputs._save(xlsxwriter.Workbook("/dev/full"))
    gc.collect()


@pytest.fixture
def stopped(model, texts, tmp_path, monkeypatch):
    """A folder of six files, and an output inside it that was stopped after four."""
    monkeypatch.setattr(batches, "BATCH_WORK", 1)
    for number in range(6):
        (tmp_path / f"{number}.txt").write_text(texts[number % len(texts)])

    def stop(activity, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        LabelJob(model, LabelRequest([tmp_path], tmp_path / "out.jsonl", jobs=1)).run(stop)
    return tmp_path


def cut_short(path, by):
    path.write_bytes(path.read_bytes()[:-by])


def misspell(path, word):
    """Its third occurrence."""
    *before, after = path.read_bytes().split(word, 3)
    path.write_bytes(word.join(before) + word.upper() + after)


def zero_line(path, number):
    """As a power cut leaves a file whose length reached the disk, and not all of its data."""
    lines = path.read_bytes().splitlines(keepends=True)
    lines[number] = bytes(len(lines[number]))
    path.write_bytes(b"".join(lines))


CHANGES = {
    "nothing": (lambda root: None, 4),
    "file added": (lambda root: (root / "1a.txt").write_text("oil"), 2),
    "file removed": (lambda root: (root / "3.txt").unlink(), 3),
    "file edited": (lambda root: (root / "1.txt").write_text("oil"), 1),
    "last files removed": (lambda root: [(root / f"{n}.txt").unlink() for n in (3, 4, 5)], 3),
    "journal torn": (lambda root: cut_short(root / "out.jsonl.textcat-journal", 1), 3),
    "journal damaged": (lambda root: misspell(root / "out.jsonl.textcat-journal", b"counts"), 2),
    "draft torn": (lambda root: cut_short(root / "out.jsonl.textcat-draft", 9), 3),
    "draft zeroed": (lambda root: zero_line(root / "out.jsonl.textcat-draft", 2), 2),
    "draft zeroed from its start": (lambda root: zero_line(root / "out.jsonl.textcat-draft", 0), 0),
    "draft edited": (lambda root: misspell(root / "out.jsonl.textcat-draft", b"status"), 2),
    "journal zeroed": (lambda root: zero_line(root / "out.jsonl.textcat-journal", 2), 1),
    "draft lost": (lambda root: (root / "out.jsonl.textcat-draft").unlink(), 0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_resuming_redoes_what_changed(model, label, stopped, change):
    make_change, kept = CHANGES[change]
    make_change(stopped)
    out = stopped / "out.jsonl"
    job = LabelJob(model, LabelRequest([stopped], out, resume=True, jobs=1))
    counts = job.run()
    assert job.notes == ([f"resumed with {kept} rows already done"] if kept else [])
    resumed = out.read_bytes()
    assert len(label(stopped, to=out)) == counts.rows
    assert out.read_bytes() == resumed


def test_resuming_refuses_another_model(textcat, sample, stopped, tmp_path_factory):
    other = tmp_path_factory.mktemp("other") / "other.textcat"
    textcat("train", sample, "-m", other, "--preset", "fast")
    draft = (stopped / "out.jsonl.textcat-draft").read_bytes()
    words = ["label", stopped, "-m", other, "-o", stopped / "out.jsonl"]
    assert "the model changed" in textcat(*words, "--resume", status=1).stderr
    assert (stopped / "out.jsonl.textcat-draft").read_bytes() == draft
    assert "6 rows" in textcat(*words).stdout


def test_resuming_refuses_other_options(label, stopped):
    with pytest.raises(OutputError, match="the options changed"):
        label(stopped, to=stopped / "out.jsonl", resume=True, policy=Policy(top=1))


def test_a_write_that_the_disk_loses_is_an_error(label, stories, tmp_path, monkeypatch):
    failures, fsync = [OSError(errno.EIO, "Input/output error")], os.fsync

    def fail_once(descriptor):
        if failures:
            raise failures.pop()
        fsync(descriptor)

    monkeypatch.setattr(journal, "SYNC_BYTES", 1)
    monkeypatch.setattr(os, "fsync", fail_once)
    with pytest.raises(OutputError, match="Input/output error"):
        label(stories, to=tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()
