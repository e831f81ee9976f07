"""The promised figures that are not benchmarks: accuracy, estimates, evidence and review.

`pytest -s` prints those that the docs quote.
"""

import gzip
import json
import random
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from textcat import Categorizer, ReadOptions, read_corpus
from textcat.model.file import load_model

# The figures in docs/benchmarks.md, less what another seed or processor may lose.
FLOORS = {"reuters": 91.4, "goemotions": 58.8, "cooking": 59.4, "banking": 81.8, "clinc": 92.8}
FLOORS |= {"banking77": 92.2, "hallmarks": 74.8, "thai": 71.8, "emotions-russian": 80.6}
FLOORS |= {"emotions-german": 60.8, "emotions-hindi": 79.8, "emotions-chinese": 66.8}


@pytest.fixture(scope="session")
def split(data):
    @cache
    def split(name):
        if name == "banking":
            folds = [data / f"nlupp/banking/fold{fold}.json" for fold in range(20)]
            options = ReadOptions(blank_labels="none")
            return tuple(read_corpus(*some, options=options) for some in (folds[:4], folds[4:]))
        if (data / name / "train.jsonl.gz").exists():
            return tuple(
                read_corpus(data / name / f"{part}.jsonl.gz") for part in ("train", "test")
            )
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


def is_foreign(result):
    return is_flagged(result) and result.reason.startswith("it is unlike")


def precision_of(results, labels):
    answers = zip(results, labels, strict=True)
    return [
        label in true for result, true in answers if is_handled(result) for label in result.labels
    ]


@pytest.mark.parametrize("name", FLOORS)
def test_micro_f1_holds_its_floor_and_the_corpus_own_documents_stay_ok(trained, split, name):
    test = split(name)[1]
    assert 100 * trained(name).evaluate(test.texts, test.labels)["micro_f1"] >= FLOORS[name]
    assert shown(f"{name}: review", share(trained(name).classify(test.texts), is_flagged)) <= 0.08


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
    by_evidence, by_tfidf, by_chance = map(shown, names, np.mean(drops, axis=0), strict=True)
    assert by_evidence > by_tfidf and by_evidence >= 5 * by_chance


@pytest.mark.parametrize(
    ("name", "asked", "kept", "handled"),
    [("reuters", 0.95, 0.95, 0.85), ("cooking", 0.8, 0.8, 0.22), ("cooking", 0.77, 0.78, 0.28)],
)
def test_the_precision_asked_for_is_kept(trained, split, name, asked, kept, handled):
    test = split(name)[1]
    results = trained(name).classify(test.texts, precision=asked)
    right = precision_of(results, test.labels)
    assert shown(f"{name}: precision", np.mean(right)) >= kept
    assert shown(f"{name}: ok with a topic", share(results, is_handled)) >= handled


def test_a_reuters_model_doubts_cooking_but_not_its_own_stories(trained, split):
    model = trained("reuters")
    titles, stories = (model.classify(split(name)[1].texts) for name in ("cooking", "reuters"))
    assert shown("cooking titles ok with a topic", share(titles, is_handled)) < 0.1
    assert shown("own stories called foreign", share(stories, is_foreign)) < 0.03


@pytest.mark.parametrize(
    "text",
    [
        "Die Bundesregierung hat am Montag neue Regeln für den Handel mit Weizen beschlossen.",
        "Whisk the eggs with sugar, fold in the flour and butter, then bake the cake until golden",
        "Preheat the oven and grease a round tin. Whisk the eggs with sugar, fold in the flour and "
        "melted butter, then bake the cake until golden. Let it cool, and spread it with icing.",
        "Take some sugar, add water and flour, mix well and heat it until it rises. Cut the cake "
        "and share it with the family.",
        "A\nMerged B1-B3\nC",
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


def test_queries_that_fit_no_intent_go_to_review(trained, data):
    with gzip.open(data / "clinc/out-of-scope.jsonl.gz") as file:
        results = trained("clinc").classify([json.loads(line)["text"] for line in file])
    assert shown("out of scope, and ok with a topic", share(results, is_handled)) <= 0.2


def test_stories_of_other_topics_go_to_review(split):
    topics, (training, test) = {"earn", "acq", "crude", "grain"}, split("reuters")
    training, own = (
        part.take(n for n, some in enumerate(part.labels) if len(some) == 1 and some[0] in topics)
        for part in (training, test)
    )
    others = test.take(n for n, some in enumerate(test.labels) if not topics & set(some))
    model = Categorizer.train(training.texts, training.labels)
    assert shown("other topics, and ok", share(model.classify(others.texts), is_handled)) <= 0.12
    assert share(model.classify(own.texts), is_flagged) <= 0.08


@pytest.mark.parametrize("name", ["goemotions", "cooking", "reuters", "clinc"])
def test_a_few_real_documents_are_known_again(split, name):
    corpus = split(name)[0]
    common = Counter(label for some in corpus.labels for label in some).most_common(20)
    for seed in range(50):
        rng = random.Random(seed)
        names = {label for label, _ in rng.sample(common, rng.randint(2, 5))}
        pool, labels = [n for n, some in enumerate(corpus.labels) if names & set(some)], []
        while len(set().union(*labels)) < 2:
            few = corpus.take(rng.sample(pool, rng.randint(4, 60)))
            labels = [names & set(some) for some in few.labels]
        results = Categorizer.train(few.texts, labels, jobs=1).classify(few.texts)
        right = [set(result.labels) == true for result, true in zip(results, labels, strict=True)]
        assert np.mean(right) >= 0.9, seed


def with_replies(corpus, seed):
    rng, texts = random.Random(seed), []
    words = " ".join(corpus.texts).split()
    for text in corpus.texts:
        opening = rng.choice(["Thanks, noted.", "Any news on this?", "Same here", "Please look"])
        texts += [text, f"{opening}\n> {text}", f"Re: {text} {' '.join(rng.sample(words, 3))}"]
    return texts, [labels for labels in corpus.labels for _ in range(3)]


@pytest.mark.parametrize("name", ["goemotions", "cooking"])
def test_replies_that_quote_do_not_falsify_the_estimate(split, name):
    training, test = (part.take(range(2000)) for part in split(name))
    plain = Categorizer.train(training.texts, training.labels)
    model, threads = Categorizer.train(*with_replies(training, 0)), with_replies(test, 1)
    true = shown(f"{name}: on new threads", model.evaluate(*threads)["micro_f1"])
    assert abs(shown("estimated", model.about["held_out"]["micro_f1"]) - true) <= 0.03
    without, with_them = (m.evaluate(test.texts, test.labels)["micro_f1"] for m in (plain, model))
    assert with_them >= without - 0.02
    right = precision_of(model.classify(threads[0], precision=0.9), threads[1])
    assert sum(right) >= 0.89 * len(right)


@pytest.mark.parametrize(("name", "asked"), [("cooking", 0.8), ("cooking", 0.6), ("reuters", 0.9)])
def test_the_precision_is_kept_from_300_documents(split, name, asked):
    (training, test), kept = split(name), 0
    for seed in range(20):
        few = training.take(random.Random(seed).sample(range(len(training)), 300))
        results = Categorizer.train(few.texts, few.labels).classify(test.texts, precision=asked)
        right = precision_of(results, test.labels)
        kept += sum(right) >= asked * len(right)
    assert kept >= 18


def test_unlabelled_queries_help_and_the_estimate_is_honest(split):
    training, test = split("banking77")
    shuffled = training.take(random.Random(0).sample(range(len(training)), len(training)))
    texts, labels = shuffled.texts, shuffled.labels
    model = Categorizer.train(texts[:400], labels[:400], unlabelled=texts[400:])
    true = shown("400 labels", model.evaluate(test.texts, test.labels)["micro_f1"])
    assert true >= 0.675 and model.about["held_out"]["micro_f1"] <= true + 0.03


@pytest.mark.parametrize(("count", "measure", "floor"), [(5, "f1", 0.8), (20, "precision", 0.85)])
def test_joined_stories_keep_their_topics(trained, split, count, measure, floor):
    test = split("reuters")[1]
    order = [n for n, own in enumerate(test.labels) if count == 5 or len(own) == 1]
    random.Random(0).shuffle(order)
    groups = [order[first : first + count] for first in range(0, len(order) - count, count)]
    texts = ["\n\n".join(test.texts[n] for n in group) for group in groups]
    labels = [{label for n in group for label in test.labels[n]} for group in groups]
    assert trained("reuters").evaluate(texts, labels)[f"micro_{measure}"] >= floor


def test_a_misspelled_headline_keeps_its_topic(trained):
    assert "wheat" in trained("reuters").classify(["weat exports rose"])[0].labels
