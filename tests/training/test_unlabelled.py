"""Learning from texts that nobody labelled, and from the topics' names alone."""

import json
import random

import numpy as np
import pytest

from textcat import Categorizer
from textcat.features.rows import Rows
from textcat.training.label_spreading import Guesses, balanced, neighbour_graph, spread

TOPICS = ["refund", "password", "parcel", "invoice"]
WORDS = {
    topic: [
        "".join(random.Random(f"{topic}{n}").choices("bcdfgklmnprstaeiou", k=7)) for n in range(40)
    ]
    for topic in [*TOPICS, "", "foreign"]
}


def messages(count, seed, named=0.0):
    """A few documents show only some of a topic's many words."""
    rng, labels = random.Random(seed), [TOPICS[n % 4] for n in range(count)]
    words = [rng.sample(WORDS[label], 3) + rng.sample(WORDS[""][:12], 4) for label in labels]
    names = [[label] * (rng.random() < named) for label in labels]
    return [" ".join(own + name) for own, name in zip(words, names, strict=True)], labels


def accuracy(model):
    texts, labels = messages(400, 99)
    results = model.classify(texts)
    return np.mean([one.labels == [label] for one, label in zip(results, labels, strict=True)])


def test_blank_rows_help_and_the_estimate_stays_honest(textcat, tmp_path):
    texts, labels = messages(1200, 0)
    rows = [f"{text},{labels[n] * (n < 32)}" for n, text in enumerate(texts)]
    (tmp_path / "c.csv").write_text("\n".join(["text,label", *rows]))
    assert "also learned from" in textcat("train", "c.csv", cwd=tmp_path).stdout
    taught, plain = (
        Categorizer.load(tmp_path / "model.textcat"),
        Categorizer.train(texts[:32], labels[:32]),
    )
    assert accuracy(taught) > max(0.95, accuracy(plain) + 0.1)
    assert taught.about["held_out"]["documents"] == 32


def test_no_guess_carries_a_held_out_label():
    """The labels are random, and each labelled text has many look-alikes in the pool."""
    rng = random.Random(0)
    kinds = [["".join(rng.choices("abcdefghij", k=6)) for _ in range(12)] for _ in range(120)]
    texts, *pools = ([" ".join(rng.sample(words, 6)) for words in kinds] for _ in range(9))
    labels, pool = rng.choices(TOPICS, k=120), [text for some in pools for text in some]
    trained = Categorizer.train(texts, labels, unlabelled=pool)
    assert trained.about["pool"]["documents"] > 500
    assert trained.about["held_out"]["micro_f1"] < 0.4


def test_a_pool_of_another_subject_changes_nothing():
    texts, labels = messages(200, 0)
    rng = random.Random(0)
    pool = [" ".join(rng.sample(WORDS["foreign"], 7)) for _ in range(600)]
    plain, taught = (
        Categorizer.train(texts, labels),
        Categorizer.train(texts, labels, unlabelled=pool),
    )
    assert not taught.about["pool"]["used"]
    assert taught.classify([*texts, *pool]) == plain.classify([*texts, *pool])


def test_test_documents_are_never_learned_from(textcat, tmp_path):
    for name, seed, count in (("train", 0, 32), ("test", 1, 200)):
        rows = map(",".join, zip(*messages(count, seed), strict=True))
        (tmp_path / f"{name}.csv").write_text("\n".join(["text,label", *rows]))
    (tmp_path / "inbox").mkdir()
    for number, text in enumerate(messages(200, 1)[0] + messages(30, 2)[0]):
        (tmp_path / f"inbox/{number}.txt").write_text(text.upper())
    done = textcat("train", "train.csv", "test.csv", "--unlabelled", "inbox", cwd=tmp_path)
    pool = Categorizer.load(tmp_path / "model.textcat").about["pool"]
    assert "230 documents" in done.stderr and pool["documents"] + pool["unfamiliar"] <= 30


@pytest.mark.parametrize("form", ["one column", "other columns", "blank labels", "folders"])
def test_names_alone_give_a_model_whose_answers_are_all_reviewed(textcat, tmp_path, form):
    texts = messages(400, 0, named=0.3)[0]
    header, row = {
        "other columns": ("body,priority,channel", "{0},p{1},c{1}"),
        "blank labels": ("text,labels", "{0},"),
    }.get(form, ("text", "{0}"))
    inbox = tmp_path / ("inbox" if form == "folders" else "inbox.csv")
    if form == "folders":
        for number, text in enumerate(texts):
            (inbox / f"week{number % 3}").mkdir(parents=True, exist_ok=True)
            (inbox / f"week{number % 3}/{number}.txt").write_text(text)
    else:
        inbox.write_text("\n".join([header, *(row.format(t, n % 3) for n, t in enumerate(texts))]))
    (tmp_path / "topics.txt").write_text("\n".join(TOPICS))
    printed = textcat("train", inbox, "--topics", "topics.txt", cwd=tmp_path).stdout
    assert "F1" not in printed and "review" in printed
    model = Categorizer.load(tmp_path / "model.textcat")
    assert accuracy(model) > 0.7
    assert {result.status for result in model.classify(texts)} == {"review"}
    assert not model.classify([" ".join(WORDS[""][:4])])[0].labels
    assert json.loads(textcat("inspect", "--json", cwd=tmp_path).stdout)["held_out"] == {}
    textcat("classify", "-", "--precision", 0.9, input=texts[0], cwd=tmp_path, status=1)


@pytest.mark.parametrize("seed", range(3))
def test_spreading_and_balancing_are_what_dense_algebra_gives(seed):
    rng = np.random.default_rng(seed)
    graph, free = (
        neighbour_graph(rng.normal(size=(60, 8)).astype(np.float32), 1),
        rng.random(60) > 0.2,
    )
    dense = rng.dirichlet(np.full(5, 9), 60).astype(np.float32)
    labels = np.argsort(-dense, axis=1)
    first = Guesses(labels, np.take_along_axis(dense, labels, axis=1))

    def to_dense(guesses):
        return Rows(np.arange(61) * 5, *map(np.ravel, guesses), 5).to_dense()

    expected = np.where(free[:, None], 0.85 * graph.to_dense() @ dense + 0.15 * dense, dense)
    assert np.allclose(to_dense(spread(graph, first, first, free, 1, 5)), expected, atol=1e-5)
    prior = rng.dirichlet(np.full(5, 9))
    assert np.allclose(to_dense(balanced(first, prior, True, 1)).mean(axis=0), prior, atol=1e-3)
