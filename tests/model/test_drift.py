import json
import re
from pathlib import Path

import pytest

from textcat import Categorizer, read_corpus
from textcat.categorizer import Policy
from textcat.jobs.drift import RecentAnswers

RELEASED = Path(__file__).parents[1] / "released/format-1/default.textcat"
FOREIGN = "How long should I simmer a risotto before adding the saffron?"


def drift_of(categorizer, texts, **options):
    recent, policy = RecentAnswers(categorizer), Policy(**options)
    recent.add(categorizer.answer(texts, policy), policy)
    return recent.drift()


@pytest.fixture(scope="module")
def model(sample_model):
    return Categorizer.load(sample_model)


@pytest.fixture(scope="module")
def own(sample):
    return read_corpus(sample).test_part()


@pytest.mark.parametrize(
    "options",
    [{}, {"precision": 1}, {"threshold": 0.001}, {"min_labels": 5}, {"exclude": ("earn",)}],
    ids=str,
)
def test_a_corpus_own_documents_are_no_drift_under_any_option(model, own, options):
    assert drift_of(model, list(own.texts) * 5, **options).notes(str) == []


def test_unfamiliar_documents_are_drift_and_empty_ones_do_not_hide_it(model, own):
    texts = [*own.texts, *[FOREIGN] * len(own), *[""] * 500]
    note = drift_of(model, texts).notes(str)[0]
    assert re.match(r"Drift: 5\d% of these documents need review", note)


def test_another_mix_of_topics_is_drift(model, own):
    crude = [text for text, labels in zip(own.texts, own.labels, strict=True) if "crude" in labels]
    drift = drift_of(model, crude * 10)
    assert drift.in_topics and not drift.in_review
    assert "training's: CRUDE 100% (expected " in drift.notes(str.upper)[0]


def test_there_is_no_verdict_on_too_little(model, own):
    assert drift_of(model, [FOREIGN] * 49) is None
    assert drift_of(Categorizer.load(RELEASED), [FOREIGN] * 500) is None
    small = Categorizer.train(own.texts[:40], own.labels[:40], preset="fast")
    assert drift_of(small, [FOREIGN] * 500) is None


def test_label_says_so_in_its_summary(textcat, sample_model, own, tmp_path):
    def summary(texts, *options):
        table = tmp_path / "texts.jsonl"
        table.write_text("\n".join(json.dumps({"text": text}) for text in texts))
        return textcat("label", table, "-m", sample_model, "-o", "-", *options).stderr

    assert "Drift" not in summary(list(own.texts) * 3, "--precision=1")
    assert "Drift: 100% of these documents need review" in summary([FOREIGN] * 50, "--precision=1")
    crude = [text for text, labels in zip(own.texts, own.labels, strict=True) if "crude" in labels]
    assert "differ from training's: crude oil 100%" in summary(crude * 10)
