"""The promised figures that are not benchmarks: calibration, estimates, evidence and review.

`pytest -s` prints those that the docs quote.
"""

import random
import re
from functools import cache

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from textcat import Categorizer, ReadOptions, read_corpus
from textcat.model.file import load_model


@pytest.fixture(scope="session")
def split(data):
    @cache
    def split(name):
        if name == "banking":
            folds = [data / f"nlupp/banking/fold{fold}.json" for fold in range(20)]
            options = ReadOptions(blank_labels="none")
            return tuple(read_corpus(*some, options=options) for some in (folds[:4], folds[4:]))
        options = ReadOptions(subset="apte90" if name == "reuters" else None)
        corpus = read_corpus(data / name, options=options)
        return corpus.training_part(), corpus.test_part()

    return split


@pytest.fixture(scope="session")
def trained(split):
    return cache(lambda name: Categorizer.train(split(name)[0].texts, split(name)[0].labels))


def share(results, condition):
    return np.mean([bool(condition(result)) for result in results])


def shown(name, fraction):
    print(f"\n{name}: {100 * fraction:.1f}", end=" ")
    return fraction


def is_handled(result):
    return result.status == "ok" and result.labels


def is_flagged(result):
    return result.status == "review"


@pytest.mark.parametrize("name", ["reuters", "goemotions", "cooking", "banking"])
def test_scores_are_calibrated(trained, split, name, tmp_path):
    trained(name).save(tmp_path / "model")
    model, test = load_model(tmp_path / "model"), split(name)[1]
    scores = model.predict_all(test.texts).scores
    true = np.array([[label in some for label in model.labels] for some in test.labels])
    scores, true = scores[scores > 0.05], true[scores > 0.05]
    gaps = np.bincount(np.minimum(scores * 10, 9).astype(int), scores - true)
    assert np.abs(gaps).sum() / len(scores) <= 0.03


def misestimate(model, test):
    tested = model.evaluate(test.texts, test.labels)["micro_f1"]
    return abs(model.about["held_out"]["micro_f1"] - tested)


@pytest.mark.parametrize("name", ["goemotions", "cooking"])
def test_the_estimate_is_within_two_points(trained, split, name):
    assert misestimate(trained(name), split(name)[1]) <= 0.02


@pytest.mark.parametrize("seed", range(3))
def test_the_estimate_from_100_stories_is_within_ten_points(split, seed):
    training, test = split("reuters")
    few = training.take(random.Random(seed).sample(range(len(training)), 100))
    assert misestimate(Categorizer.train(few.texts, few.labels), test) <= 0.1


def test_the_best_evidence_matters_more_than_tfidf_or_random_words(trained, split):
    model, (training, test), rng = trained("reuters"), split("reuters"), random.Random(0)
    tfidf = TfidfVectorizer(token_pattern="[a-z]+").fit(training.texts)
    vocabulary, drops = tfidf.get_feature_names_out(), []
    for text in rng.sample(list(test.texts), 200):
        [result] = model.classify([text], top=1, explain=True)
        if not result.labels:
            continue
        topic, row = result.topics[0], tfidf.transform([text])
        words = list(vocabulary[row.indices[np.argsort(-row.data)]])
        best = [word.text for word in topic.evidence if word.weight > 0]
        variants = [
            re.sub(rf"(?i)(?<![a-z])({'|'.join(map(re.escape, some[:5]))})(?![a-z])", " ", text)
            for some in (best, words, rng.sample(words, len(words)))
        ]
        after = model.classify(variants, top=len(model.labels))
        scores = [sum(t.score for t in each.topics if t.label == topic.label) for each in after]
        drops.append(topic.score - np.array(scores))
    names = ("fall without the evidence", "without TF-IDF's words", "without random words")
    by_evidence, by_tfidf, by_chance = map(shown, names, np.mean(drops, axis=0))
    assert by_evidence > by_tfidf and by_evidence >= 5 * by_chance


@pytest.mark.parametrize(
    ("name", "asked", "kept", "handled"),
    [("reuters", 0.95, 0.94, 0.85), ("cooking", 0.8, 0.78, 0.28)],
)
def test_the_precision_asked_for_is_kept(trained, split, name, asked, kept, handled):
    test = split(name)[1]
    results = trained(name).classify(test.texts, precision=asked)
    answers = zip(results, test.labels, strict=True)
    right = [
        label in true for result, true in answers if is_handled(result) for label in result.labels
    ]
    assert shown(f"{name}: precision", np.mean(right)) >= kept
    assert shown(f"{name}: ok with a topic", share(results, is_handled)) >= handled


def test_a_reuters_model_doubts_cooking_but_not_its_own_stories(trained, split):
    model = trained("reuters")
    titles, stories = (model.classify(split(name)[1].texts) for name in ("cooking", "reuters"))
    assert shown("cooking titles ok with a topic", share(titles, is_handled)) < 0.1
    assert shown("own stories flagged", share(stories, is_flagged)) < 0.03


@pytest.mark.parametrize(
    "text",
    [
        "Die Bundesregierung hat am Montag neue Regeln für den Handel mit Weizen beschlossen.",
        "Whisk the eggs with sugar, fold in the flour and butter, then bake the cake until golden",
        "Preheat the oven and grease a round tin. Whisk the eggs with sugar, fold in the flour and "
        "melted butter, then bake the cake until golden. Let it cool, and spread it with icing.",
    ],
)
def test_a_reuters_model_sends_german_and_recipes_to_review(trained, text):
    assert is_flagged(trained("reuters").classify([text])[0])


def test_length_is_not_what_makes_a_text_unfamiliar(trained, split):
    stories = split("reuters")[1].texts
    headlines = [text for text in stories if "\n" not in text.strip()]
    assert len(headlines) > 150
    short, foreign = trained("reuters").classify(headlines), trained("cooking").classify(stories)
    assert shown("headlines flagged", share(short, is_flagged)) < 0.1
    assert shown("stories flagged by the cooking model", share(foreign, is_flagged)) >= 0.9
