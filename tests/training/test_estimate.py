import random

import pytest

from textcat import Categorizer

NAMES = ["ant", "bee", "cow", "doe"]


def shuffled(count, seed=0):
    return [[name] for name in random.Random(seed).choices(NAMES, k=count)]


def estimate(texts, labels, **options):
    quality = Categorizer.train(texts, labels, **options).about["held_out"]
    assert quality["method"] == "cross-validation"
    return quality["micro_f1"]


@pytest.mark.parametrize("preset", ["default", "fast", "paper"])
def test_shuffled_labels_are_estimated_at_chance(invent, preset):
    # Giving every document every label has an F1 of 0.4, and guessing one has 0.25.
    ceiling = 0.42 if preset == "paper" else 0.33
    assert estimate(invent(shuffled(300)), shuffled(300, 1), preset=preset) < ceiling


@pytest.mark.parametrize("copy", [str, str.upper, " ({}).\n".format])
def test_copies_do_not_inflate_the_estimate(invent, copy):
    texts, labels = invent(shuffled(150), shared=20), shuffled(150, 1)
    assert estimate(texts + list(map(copy, texts)), labels * 2) < 0.38


def test_the_estimate_is_near_the_quality_on_new_documents(invent):
    def noisy(seed):
        rng, labels = random.Random(seed), shuffled(500, seed)
        return invent(labels, seed), [
            s if rng.random() < 0.7 else [rng.choice(NAMES)] for s in labels
        ]

    trained = Categorizer.train(*noisy(1))
    assert trained.about["corpus"]["documents"] == 500
    tested = trained.evaluate(*noisy(2))["micro_f1"]
    assert trained.about["held_out"]["micro_f1"] == pytest.approx(tested, abs=0.07)


def test_optimizing_macro_f1_is_more_generous_to_rare_labels(invent):
    rng = random.Random(0)
    labels = [[rng.choice(NAMES), *[f"rare{rng.randrange(20)}"][: n % 4 == 0]] for n in range(400)]

    def rare_answers(goal):
        trained = Categorizer.train(invent(labels, own=1), labels, optimize=goal)
        results = trained.classify(invent(labels, 1, own=1))
        return sum(label not in NAMES for result in results for label in result.labels)

    assert rare_answers("macro") > rare_answers("micro")
