"""Models saved by released versions. Never retrain these: add a folder for each new format.

Each was trained on the bundled sample. Its .jsonl is what `classify --json --top 9 --precision 0.8`
then said of the bundled stories.
"""

import json
from pathlib import Path

import pytest

from textcat.learners.catalog import LEARNERS
from textcat.model.file import FORMAT

FOLDER = Path(__file__).parent


def test_the_present_format_has_a_model_for_every_learner():
    assert {path.stem for path in (FOLDER / f"format-{FORMAT}").iterdir()} >= {"default", *LEARNERS}


@pytest.mark.parametrize("model", sorted(FOLDER.glob("*/*.textcat")), ids=lambda path: path.stem)
def test_a_released_model_gives_its_answers(textcat, stories, model):
    expected = list(map(json.loads, model.with_suffix(".jsonl").read_text().splitlines()))
    options = ("-m", model, "--json", "--top", 9, "--precision", 0.8)
    printed = textcat("classify", *(row["id"] for row in expected), *options, cwd=stories).stdout
    for found, row in zip(map(json.loads, printed.splitlines()), expected, strict=True):
        topics = {topic["label"]: topic for topic in found.pop("topics")}
        assert topics == {t["label"]: pytest.approx(t, abs=1e-4) for t in row.pop("topics")}
        assert found == row
    assert json.loads(textcat("inspect", model, "--json").stdout)["documents"] == 117
