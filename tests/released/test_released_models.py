"""Models saved by released versions. Never retrain these: add a folder for each new format.

Each was trained on the bundled sample. Its .jsonl is what `classify --json --top 9 --precision 0.8`
then said of the bundled stories.
"""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from textcat.learners.catalog import LEARNERS
from textcat.model.file import FORMAT, load_model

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


@pytest.mark.parametrize(("format", "widens"), [(1, False), (2, True)])
def test_a_crowded_document_gets_more_candidates_only_from_format_2(stories, format, widens):
    model = load_model(FOLDER / f"format-{format}/default.textcat")
    scorer = replace(model.scorer, base=replace(model.scorer.base, candidate_count=2))
    rows = model.features([(stories / "wheat.txt").read_text()]).rows
    scorer = replace(scorer, label_thresholds=0 * scorer.label_thresholds)
    assert (scorer.rank(rows, 2).labels.shape[1] > 2) == widens
