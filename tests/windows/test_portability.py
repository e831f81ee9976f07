"""What differs on Windows and macOS. These tests run everywhere, and never fork a worker."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.extract.samples import docx, lines, paragraph, pdf
from textcat.cli.app import expand_patterns

SPAWNING = [
    *(sys.executable, "-P", "-c"),
    "from textcat import cli, processes; processes.CAN_FORK = False; cli.main()",
]
TOPICS = {"小麦": "wheat harvest grain farm", "нефть": "crude oil barrel well"}
FILES = 600


def run(*words, **options):
    done = subprocess.run([*SPAWNING, *map(str, words)], capture_output=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def is_worker(process):
    """Windows starts programs of its own beside them, such as a console's host."""
    try:
        return "textcat.processes" in " ".join(process.cmdline())
    except psutil.Error, OSError:  # it is only just starting
        return False


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with a corpus, its model, and an inbox of PDFs on wheat and Word files on oil."""
    home = tmp_path_factory.mktemp("home") / "Zoë's files"
    (home / "inbox/sub").mkdir(parents=True)
    rows = [f"{text} {n * 'x'},{label}\r\n" for n in range(20) for label, text in TOPICS.items()]
    (home / "corpus.csv").write_bytes("".join(["text,label\r\n", *rows]).encode("utf-8-sig"))
    for number in range(FILES // 2):
        (home / f"inbox/{number:03}.pdf").write_bytes(pdf(lines(TOPICS["小麦"])))
        (home / f"inbox/sub/é{number:03}.docx").write_bytes(docx(paragraph(TOPICS["нефть"])))
    run("train", "corpus.csv", cwd=home)
    return home


@pytest.mark.parametrize("way", ["kill", "ctrl-c"])
def test_a_folder_of_documents_is_labelled_after_a_stop(
    home, tmp_path, interruptible, wait_for_the_end, way
):
    out, draft = tmp_path / "out.jsonl", tmp_path / "out.jsonl.textcat-draft"
    words = ["label", "inbox", "-o", out, "--jobs", "2"]
    with interruptible([*SPAWNING, *words], cwd=home, stderr=subprocess.PIPE) as labelling:
        while not draft.exists() or draft.stat().st_size < 10_000:
            assert labelling.poll() is None, labelling.stderr.read()
            time.sleep(0.002)
        labelling.suspend()
        started = list(filter(is_worker, labelling.children(recursive=True)))
        if way == "kill":
            labelling.kill()
        else:
            labelling.press_ctrl_c()
            labelling.resume()
        errors = labelling.communicate(timeout=60)[1]
    assert b"Traceback" not in errors and (b"--resume" in errors) == (way == "ctrl-c")
    assert len(started) >= 3  # two workers, and a parser at least
    for process in started:
        wait_for_the_end(process)
    assert not out.exists()

    assert b"resumed with" in run(*words, "--resume", cwd=home).stderr
    rows = map(json.loads, out.read_bytes().splitlines())
    assert [(row["id"], row["labels"]) for row in rows] == [
        *((f"{number:03}.pdf", ["小麦"]) for number in range(FILES // 2)),
        *((f"sub/é{number:03}.docx", ["нефть"]) for number in range(FILES // 2)),
    ]
    assert list(tmp_path.iterdir()) == [out]


def test_spawned_workers_compare_as_one_process_does(home):
    words = ["compare", "corpus.csv", "--learners", "svm,mlrs", "--folds", "2", "--json", "--jobs"]
    alone, spawned = (run(*words, jobs, cwd=home).stdout for jobs in (1, 2))
    assert without_times(alone) == without_times(spawned)


def without_times(printed):
    def keep(pairs):
        return {key: value for key, value in pairs if "seconds" not in key}

    return [json.loads(line, object_pairs_hook=keep) for line in printed.splitlines()]


@pytest.mark.parametrize(
    "words",
    [
        "classify inbox/000.pdf inbox/sub/é000.docx --explain",
        "evaluate corpus.csv --html report.html",
        "inspect corpus.csv",
    ],
)
def test_a_stream_that_lacks_a_character_gets_its_escape(home, words):
    shown = run(*words.split(), cwd=home, env=os.environ | {"PYTHONIOENCODING": "cp850"}).stdout
    assert rb"\u5c0f\u9ea6" in shown


@pytest.mark.parametrize(
    ("option", "environment"), [("--explain", {}), ("--json", {"PYTHONIOENCODING": "cp850"})]
)
def test_a_pipe_gets_utf_8_by_default_and_json_always(home, option, environment):
    shown = run("classify", "inbox/000.pdf", option, cwd=home, env=os.environ | environment).stdout
    assert "小麦".encode() in shown


@pytest.mark.parametrize("words", ["classify inbox/000.pdf", "label inbox -o -"])
def test_a_reader_that_has_gone_ends_the_run_quietly(home, words):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SPAWNING, *words.split()], cwd=home, **streams) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


def test_patterns_are_expanded_but_brackets_are_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a1.pdf", "a[1].pdf", "b.txt"):
        (tmp_path / name).touch()
    words = ["a[1].pdf", "*.pdf", "a[1].*", "*.doc", "%PATH%"]
    assert expand_patterns(words) == ["a[1].pdf", "a1.pdf", "a[1].pdf", "a[1].pdf", *words[3:]]
