import os

import pytest

from textcat import __version__
from textcat.cli.app import COMMANDS


@pytest.mark.parametrize("words", ["--help", "classify wheat.txt", "classify wheat.txt --explain"])
def test_a_cold_start_imports_nothing_heavy(textcat, sample_model, stories, words):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "TEXTCAT_MODEL": str(sample_model)}
    log = textcat(*words.split(), env=environment, cwd=stories).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "scipy", "sklearn", "nltk"}


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_every_help_has_examples(textcat, name):
    examples = textcat(*name.split(), "--help").stdout.partition("Examples:")[2]
    assert f"  textcat {name}" in examples


def test_version(textcat):
    assert textcat("--version").stdout == f"textcat {__version__}\n"


def test_wrong_usage_exits_with_2(textcat):
    assert "trian" in textcat("trian", status=2).stderr


@pytest.mark.parametrize(("typed", "offered"), [("cla", "classify"), ("train --pres", "--preset")])
def test_shell_completion(textcat, typed, offered):
    request = {
        "_TEXTCAT_COMPLETE": "complete_bash",
        "COMP_WORDS": f"textcat {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert textcat(env=os.environ | request).stdout.split() == [offered]
