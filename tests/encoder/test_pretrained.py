"""A real encoder on a real corpus."""

import json
import random

import pytest

from textcat import Categorizer

NAME = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def banking(data):
    """Messages with codes for labels, and what each code means."""
    files = sorted((data / "nlupp").rglob("fold*.json"))
    rows = [row for path in files for row in json.loads(path.read_bytes())]
    random.Random(0).shuffle(rows)
    intents = sorted({name for row in rows for name in row.get("intents", [])})
    codes = {name: f"K{number}" for number, name in enumerate(intents)}
    labels = [[codes[name] for name in row.get("intents", [])] for row in rows]
    meanings = {code: name.replace("_", " ") for name, code in codes.items()}
    return [row["text"] for row in rows], labels, meanings


def test_the_encoder_helps_a_small_corpus_and_descriptions_help_more(banking):
    texts, labels, meanings = banking
    plain, encoded, described = (
        Categorizer.train(texts[:100], labels[:100], jobs=1, **options).evaluate(
            texts[100:500], labels[100:500]
        )["micro_f1"]
        for options in ({}, {"encoder": NAME}, {"encoder": NAME, "label_descriptions": meanings})
    )
    assert plain < encoded < described


def test_the_model_records_the_revision_and_explains(textcat, banking, tmp_path):
    texts, labels, _ = banking
    rows = [{"text": texts[place], "labels": labels[place]} for place in range(100)]
    (tmp_path / "c.json").write_text(json.dumps(rows))
    textcat("train", "c.json", "--encoder", NAME, cwd=tmp_path)
    facts = json.loads(textcat("inspect", "model.textcat", "--json", cwd=tmp_path).stdout)
    assert (facts["features"]["encoder"], len(facts["features"]["revision"])) == (NAME, 40)
    done = textcat("classify", "-", "--explain", "--json", input=texts[0], cwd=tmp_path)
    assert 0 < json.loads(done.stdout)["topics"][0]["word_share"] < 1
