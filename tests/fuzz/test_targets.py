"""The fuzz targets still run, and pass on their own seeds. This needs no atheris."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest

from textcat.errors import TextcatError

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", sorted(path.stem for path in HERE.glob("targets/*.py")))
def test_seeds(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    monkeypatch.chdir(tmp_path)
    target = import_module(f"targets.{name}")
    accepted = 0
    for seed in target.SEEDS:
        with suppress(TextcatError):
            target.check(seed)
            accepted += 1
    assert accepted
