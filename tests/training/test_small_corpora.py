"""A handful of documents must give a model that knows them again."""

import random

import pytest

from textcat import Categorizer


def own_rows_right(texts, labels, **options):
    results = Categorizer.train(texts, labels, jobs=1, **options).classify(texts)
    pairs = zip(results, labels, strict=True)
    return sum(set(result.labels) == set(some) for result, some in pairs) / len(texts)


def unrelated(count, rng):
    """No text has a word of another, so held-out scores are noise."""
    return [" ".join("".join(rng.choices("abcdefgh", k=6)) for _ in range(4)) for _ in range(count)]


@pytest.mark.parametrize("preset", ["default", "fast"])
@pytest.mark.parametrize("count", [2, 3, 4, 6, 10, 16, 20, 40])
def test_labels_are_never_swapped(count, preset):
    for seed in range(4):
        names = "abc"[: 2 + seed % 2]
        labels = [[names[number % len(names)]] for number in range(count)]
        assert own_rows_right(unrelated(count, random.Random(seed)), labels, preset=preset) == 1


@pytest.mark.parametrize("repeats", [5, 60])
def test_nor_when_the_rows_are_repeated(repeats):
    for seed in range(3):
        texts, labels = unrelated(20, random.Random(seed)), [["yes"], ["no"]] * 10
        assert own_rows_right(texts * repeats, labels * repeats) == 1
