"""The page and the report, with models that are unlike the default and very long topic names."""

import json
import random

import pytest
from playwright.sync_api import expect

from tests.encoder.conftest import write_folder

WORDS = {
    "Donaudampfschifffahrt" * 12: "alpha bravo charlie delta fox",
    "a topic whose name is a whole sentence, " * 6 + "and more": "golf hotel india juliet dog",
    "short": "kilo lima mike oscar papa",
}


def write_table(path, labels, count):
    chance = random.Random(count)
    rows = [
        {"text": " ".join(chance.choices(words.split(), k=6)), "labels": [label]}
        for label, words in [*zip(labels, WORDS.values(), strict=True)] * count
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def overflowing(page):
    """What sticks out of the screen, outside the tables, which scroll."""
    return page.locator("body :visible:not(.sheet *, svg *)").evaluate_all(
        """all => all.filter(one => one.getBoundingClientRect().right > innerWidth + 1)
                     .map(one => one.outerHTML.slice(0, 80))"""
    )


@pytest.mark.parametrize("kind", ["encoder", "paper"])
def test_both_screens(page, textcat, serving, tmp_path, kind):
    labels, model, report = list(WORDS), tmp_path / "m.textcat", tmp_path / "report.html"
    options = ["--preset=paper", "--keep-top=100"]
    if kind == "encoder":
        options = ["--encoder", write_folder(tmp_path / "encoder")]
    textcat("train", write_table(tmp_path / "train.jsonl", labels, 20), "-m", model, *options)
    page.set_viewport_size({"width": 390, "height": 800})

    with serving(model) as server:
        page.goto(server.url)
        page.fill("#text", "alpha bravo charlie fox")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#verdict .label bdi")).to_have_text([labels[0]], timeout=15_000)
        assert page.locator("#passage mark.for").count() > 0
        assert page.locator("#share").is_visible() == (kind == "encoder")
        assert ("%" in page.text_content("#topics")) == (kind == "encoder")
        assert ("not probabilities" in page.text_content("#score-meaning")) == (kind == "paper")
        page.focus("#other")
        assert set(page.locator(".choice").all_text_contents()) == set(labels)
        assert not overflowing(page)
        [plain] = server.client.post("/classify", json={"texts": ["golf hotel dog"]}).json()
        assert plain["labels"] == [labels[1]]

    swapped = write_table(tmp_path / "test.jsonl", [labels[1], labels[0], labels[2]], 3)
    textcat("evaluate", swapped, "-m", model, "--html", report)
    page.goto(report.as_uri())
    assert set(page.locator("#never-found bdi").all_text_contents()) == set(labels[:2])
    page.locator("#most-errors a").first.click()
    assert page.locator(".topic-errors:visible article").count() == 6
    assert page.locator("#missed .passage mark").count() > 0
    assert not overflowing(page)
    f1 = page.get_by_role("button", name="F1").bounding_box()
    assert f1["x"] + f1["width"] < 370
