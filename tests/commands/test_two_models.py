import json
import os
import random

import pytest

from textcat import Categorizer

WORDS = {
    "fruit": "apple pear plum cherry grape",
    "metal": "iron zinc copper nickel cobalt",
    "river": "danube volga nile amazon ganges",
    "bird": "robin heron finch swallow eagle",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`muddled` learned half of the metals as fruit, and `narrow` has never heard of birds."""
    folder, chance = tmp_path_factory.mktemp("two"), random.Random(0)

    def rows(labels):
        fillers = (f"w{chance.choice('bcdfg')}{chance.choice('klmnp')}" for _ in range(10**6))
        return [
            (" ".join([*chance.choices(WORDS[label].split(), k=2), next(fillers)]), label)
            for label in list(labels) * 30
        ]

    def muddle(text, label):
        return text, "fruit" if label == "metal" and ("iron" in text or "zinc" in text) else label

    for name, examples in {
        "good": rows(WORDS),
        "muddled": [muddle(*row) for row in rows(WORDS)],
        "narrow": rows(list(WORDS)[:3]),
    }.items():
        Categorizer.train(*zip(*examples, strict=True), learner="svm").save(folder / name)
    test = [
        {"id": f"t{n}", "text": text, "labels": [label]}
        for n, (text, label) in enumerate(rows(WORDS))
    ]
    (folder / "test.jsonl").write_text("\n".join(map(json.dumps, test)))
    return folder


@pytest.fixture(scope="module")
def evaluate(textcat, folder):
    def run(*words, **options):
        models = [word if word.startswith("-") else f"--model={word}" for word in words]
        done = textcat("evaluate", "test.jsonl", *models, cwd=folder, **options)
        return json.loads(done.stdout) if "--json" in words else done.stdout + done.stderr

    return run


def test_a_worse_model_and_where_it_is_worse(evaluate):
    found = evaluate("good", "muddled", "--json")
    old, new = found["models"]
    assert old == evaluate("good", "--json")
    assert new == evaluate("--json", env=os.environ | {"TEXTCAT_MODEL": "muddled"})
    assert set(found["difference"]) == set(old) - {"documents", "copies_left_out", "per_topic"}
    for name, interval in found["difference"].items():
        assert interval["value"] == pytest.approx(new[name] - old[name])
        assert interval["low"] <= interval["value"] <= interval["high"]
    assert found["difference"]["micro_f1"]["high"] < 0
    assert (found["only_old"], found["only_new"], found["shared_difference"]) == ([], [], None)

    missed = round(30 * (1 - new["per_topic"]["metal"]["recall"]))
    worse = {row["label"]: (row["broken"], row["fixed"]) for row in found["worse_topics"]}
    assert worse == {"metal": (missed, 0), "fruit": (missed, 0)}
    assert (found["changed"]["better"], found["changed"]["worse"]) == (0, missed)
    for example in found["changed"]["examples"]:
        assert (example["labels"], example["old"], example["new"]) == (
            ["metal"],
            ["metal"],
            ["fruit"],
        )

    printed = evaluate("good", "muddled")
    assert "Overall, the new model is worse: micro-F1 -0." in printed
    assert "gained    fruit\n    lost      metal" in printed
    assert "Overall, the new model is better" in evaluate("muddled", "good")


def test_a_model_is_no_better_than_itself(evaluate):
    printed = evaluate("muddled", "muddled")
    assert "neither is clearly better" in printed
    assert "0 documents got worse." in printed


def test_topics_that_one_model_knows_are_set_apart(evaluate):
    found = evaluate("good", "narrow", "--json")
    assert (found["only_old"], found["only_new"]) == (["bird"], [])
    assert "bird" not in [row["label"] for row in found["worse_topics"]]
    assert found["difference"]["micro_recall"]["value"] == pytest.approx(-0.25)
    assert found["shared_difference"]["micro_recall"] == {"value": 0, "low": 0, "high": 0}
    printed = evaluate("narrow", "good")
    assert "Only the new model knows bird." in printed
    assert "On the topics that both know" in printed


def test_no_model_is_silently_ignored(evaluate):
    assert "give -m once, or twice" in evaluate("good", "good", "good", status=2)
    assert "--html reports on one model" in evaluate("good", "good", "--html=r.html", status=2)
