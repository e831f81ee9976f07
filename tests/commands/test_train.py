import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from textcat.loops import IS_NATIVE


def one_error(done):
    [line] = [line for line in done.stderr.splitlines() if line.startswith("error:")]
    assert not done.stdout
    return line


def test_a_seed_fixes_the_file_whatever_the_cores(textcat, sample, sample_model, tmp_path):
    for jobs in (1, 3):
        done = textcat("train", sample, "--jobs", jobs, cwd=tmp_path)
        assert (tmp_path / "model.textcat").read_bytes() == sample_model.read_bytes()
    assert "test documents" in done.stdout and "micro-F1" in done.stdout
    assert not {"\x1b", "\r"} & set(done.stdout + done.stderr)
    assert [path.name for path in tmp_path.iterdir()] == ["model.textcat"]


def test_a_second_training_loads_no_compiler(textcat, sample, sample_model, tmp_path):
    done = textcat("train", sample, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, cwd=tmp_path)
    assert (" numba\n" in done.stderr) != IS_NATIVE


def test_options_reach_the_model_and_inspect_shows_them(textcat, sample, sample_model, tmp_path):
    (tmp_path / "stop.txt").write_text("wheat\n")
    options = "--weighting counts --min-df 3 --keep-top 200 --seed 7 --optimize macro"
    textcat("train", sample, *options.split(), "--stoplist", tmp_path / "stop.txt", cwd=tmp_path)
    (tmp_path / "stop.txt").unlink()
    facts, usual = (
        json.loads(textcat("inspect", model, "--json").stdout)
        for model in (tmp_path / "model.textcat", sample_model)
    )
    settings = facts["settings"]
    assert (settings["seed"], settings["optimize"]) == (7, "macro")
    assert (settings["features"]["weighting"], settings["features"]["min_df"]) == ("counts", 3)
    assert sum(facts["features"]["counts"].values()) == 200
    assert facts["fingerprint"] == usual["fingerprint"]
    assert facts["thresholds"].keys() == facts["labels"].keys()
    assert "stop.txt" in textcat("inspect", tmp_path / "model.textcat").stdout


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.jsonl", None, "does not exist"),
        ("empty.jsonl", "", "empty"),
        ("cut.sgm", '<REUTERS TOPICS="YES" NEWID="1"><TOPICS><D>earn</D></TOPICS><TEXT>Net', "cut"),
        ("one.jsonl", '{"text": "wheat rose", "labels": ["grain"]}\n' * 3, "one label"),
    ],
)
def test_a_bad_corpus_gets_one_line(textcat, tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_text(content)
    error = one_error(textcat("train", name, status=1, cwd=tmp_path))
    assert name in error and message in error
    assert not (tmp_path / "model.textcat").exists()


@pytest.mark.parametrize("place", ["notes.txt", "link", "folder", "no/model", "notes.txt/model"])
@pytest.mark.posix("symbolic links for ordinary users")
def test_a_bad_destination_is_found_before_the_corpus_is_read(textcat, tmp_path, place):
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "link").symlink_to("notes.txt")
    (tmp_path / "folder").mkdir()
    assert place in one_error(textcat("train", "absent", "-m", place, status=1, cwd=tmp_path))
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.posix("named pipes in folders")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_stopping_leaves_the_previous_model_whole(command, sample, sample_model, tmp_path, stop):
    model, stoplist = shutil.copy(sample_model, tmp_path / "model"), tmp_path / "stoplist"
    os.mkfifo(stoplist)
    words = [*command, "train", sample, "-m", model, "--stoplist", stoplist, "--ensemble", "50"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as training:
        # Writing to the pipe waits until training has begun and opens it.
        stoplist.write_text("the\n")
        training.send_signal(getattr(signal, stop))
        assert "Traceback" not in training.communicate()[1]
    assert training.returncode != 0
    assert model.read_bytes() == sample_model.read_bytes()
    assert set(tmp_path.iterdir()) == {model, stoplist}


def test_escape_sequences_and_markup_in_labels_stay_text(textcat, tmp_path):
    labels = {"wheat crop": "\x1b[31mred\x07", "oil well": "[bold]b[/]\u202e"}
    rows = [json.dumps({"text": text, "labels": [label]}) for text, label in labels.items()]
    (tmp_path / "c.jsonl").write_text("\n".join(rows * 4))
    name = "\u202e.txt" if sys.platform == "win32" else "\x1b[2J.txt"
    (tmp_path / name).write_text("wheat crop")
    assert "cross-validation" in textcat("train", "c.jsonl", cwd=tmp_path).stdout
    for words in (f"classify {name} --explain", "evaluate c.jsonl", "inspect model.textcat"):
        done = textcat(*words.split(), cwd=tmp_path)
        assert not set("\x1b\x07\u202e") & set(done.stdout + done.stderr)
        assert "[31mred" in done.stdout and "[bold]b[/]" in done.stdout
