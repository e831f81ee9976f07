import json
import os
import subprocess

import pytest

from textcat import __version__
from textcat.cli.app import COMMANDS


@pytest.mark.parametrize("words", ["--help", "classify wheat.txt", "classify wheat.txt --explain"])
def test_a_cold_start_imports_nothing_heavy(textcat, sample_model, stories, words):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "TEXTCAT_MODEL": str(sample_model)}
    log = textcat(*words.split(), env=environment, cwd=stories).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "scipy", "sklearn", "nltk", "pydantic"}


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_every_help_has_examples_and_fits_80_columns(textcat, name):
    shown = textcat(*name.split(), "--help", env=os.environ | {"COLUMNS": "80"}).stdout
    assert f"  textcat {name}" in shown.partition("Examples:")[2]
    assert max(map(len, shown.splitlines())) <= 80


def test_version(textcat):
    assert textcat("--version").stdout == f"textcat {__version__}\n"


@pytest.mark.parametrize(
    "words",
    ["trian", "train c --learner trian", "train c --preset trian", "compare c --learners trian"],
)
def test_wrong_usage_exits_with_2(textcat, words):
    assert "trian" in textcat(*words.split(), status=2).stderr


@pytest.mark.posix("pseudo-terminals")
def test_long_labels_keep_a_table_within_the_terminal(command, textcat, tmp_path):
    start = "http://example.org/ontology/general-subject-headings/"
    rows = [{"text": word, "labels": [start + word]} for word in ("wheat", "oil") * 4]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, rows)))
    textcat("train", "c.jsonl", "--preset", "FAST", cwd=tmp_path)
    assert f"{start}wheat" in textcat("evaluate", "c.jsonl", cwd=tmp_path).stdout

    screen, terminal = os.openpty()
    options = {"cwd": tmp_path, "env": os.environ | {"COLUMNS": "80"}, "check": True}
    subprocess.run([*command, "evaluate", "c.jsonl"], stdout=terminal, **options)
    os.close(terminal)
    with os.fdopen(screen) as shown:
        table = [shown.readline().rstrip() for _ in range(3)]
    assert list(map(len, table)) == [80] * 3
    assert sorted(line.split()[0].rpartition("/")[2] for line in table[1:]) == ["oil", "wheat"]


@pytest.mark.parametrize(("typed", "offered"), [("cla", "classify"), ("train --pres", "--preset")])
def test_shell_completion(textcat, typed, offered):
    request = {
        "_TEXTCAT_COMPLETE": "complete_bash",
        "COMP_WORDS": f"textcat {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert textcat(env=os.environ | request).stdout.split() == [offered]
