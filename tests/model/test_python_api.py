import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

from textcat import Categorizer, TextcatError

TEXTS = ["wheat crop grows", "wheat harvest", "oil well drilled", "oil barrel"] * 2
LABELS = ["grain", "grain", "crude", "crude"] * 2


def test_train_and_evaluate_agree_with_the_command(corpus, default):
    training, test = corpus.training_part(), corpus.test_part()
    trained = Categorizer.train(training.texts, training.labels)
    quality = trained.evaluate(test.texts, test.labels)
    assert quality["micro_f1"] == default.about["held_out"]["micro_f1"] > 0.6


def test_evaluate_makes_the_checks_of_the_command():
    trained = Categorizer.train(TEXTS, LABELS)
    with pytest.raises(TextcatError, match="none of the model's"):
        trained.evaluate(TEXTS, ["sport"] * 8)
    with pytest.warns(UserWarning, match="count as missed: sport"):
        trained.evaluate(["wheat", "goal"], ["grain", "sport"])
    with pytest.warns(UserWarning, match="trained on these very documents"):
        trained.evaluate(TEXTS, LABELS)


@pytest.mark.parametrize("form", [list, tuple, iter, np.array])
def test_any_iterable_of_texts_and_names_will_do(form, tmp_path):
    trained = Categorizer.train(form(TEXTS), form(LABELS), seed=np.int64(1))
    trained.save(str(tmp_path / "model"))
    results = trained.classify(form(["wheat", "oil"]))
    assert [result.labels for result in results] == [["grain"], ["crude"]]
    assert trained.classify([]) == []


def test_label_lists_may_be_arrays_or_sets():
    for form in (np.array, set):
        labels = [form([label, "news"]) for label in LABELS]
        assert Categorizer.train(TEXTS, labels).labels == ("crude", "grain", "news")


def test_spellings_of_a_label_are_one_label():
    assert Categorizer.train(TEXTS, [*LABELS[:-1], " CRUDE"]).labels == ("crude", "grain")


def test_an_indicator_matrix_is_not_taken_for_the_names_0_and_1():
    with pytest.raises(TextcatError, match="names"):
        Categorizer.train(TEXTS, [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 0]] * 2)


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        ("one text", ["a"], {}, "list of strings"),
        ([*TEXTS[1:], b"oil"], LABELS, {}, "text 7"),
        (TEXTS, LABELS[1:], {}, "must match"),
        (TEXTS, [*LABELS[1:], [["crude"]]], {}, "text 7"),
        (TEXTS, ["a"] * 8, {}, "one label"),
        ([], [], {}, "label"),
        (["...", "..."], ["a", "b"], {}, "no words"),
        (TEXTS, LABELS, {"preset": "quick"}, "choose from"),
        (TEXTS, LABELS, {"keep_top": 0}, "above 0"),
    ],
)
def test_bad_training_input_is_named(texts, labels, options, message):
    with pytest.raises(TextcatError, match=message):
        Categorizer.train(texts, labels, **options)


def test_threads_may_share_a_model(sample_model, default, texts):
    shared = Categorizer.load(sample_model)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(shared.classify, [texts] * 8))
    assert answers == [default.classify(texts)] * 8


def test_a_stoplist_path_is_accepted_and_not_given_away(tmp_path):
    stoplist = tmp_path / "stop.txt"
    stoplist.write_text("grows")
    Categorizer.train(TEXTS, LABELS, stoplist=stoplist).save(tmp_path / "model")
    assert bytes(tmp_path) not in (tmp_path / "model").read_bytes()


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ([None, float("nan")], {}),
        ([b"ab", b"cd"], {}),
        ([{"a": 0.5}, {"b": 0.5}], {}),
        (["a", "b"], {"seed": -1}),
        (["a", "b"], {"ensemble": 1.5}),
    ],
)
def test_labels_and_options_of_the_wrong_kind_are_refused(labels, options):
    with pytest.raises(TextcatError):
        Categorizer.train(["wheat crop", "oil well"], labels, **options)


def test_a_pickled_result_holds_its_own_topics_alone(sample_model):
    first, _ = Categorizer.load(sample_model).classify(["wheat crop", "crude oil"], top=0)
    stored = pickle.dumps(first)
    assert pickle.loads(stored) == first and first.labels
    assert b"crude" not in stored


def test_results_become_a_frame_that_joins_back(sample_model):
    frame = pd.DataFrame({"text": ["Wheat exports rose", None]}, index=[7, 3])
    results = Categorizer.load(sample_model).classify(frame["text"], top=2)
    expected = {
        "status": [results[0].status, "empty"],
        "labels": [results[0].labels, []],
        "topics": [[topic.label for topic in results[0].topics], []],
        "scores": [[topic.score for topic in results[0].topics], []],
    }
    assert "wheat" in expected["labels"][0]
    joined, polars = frame.join(results.to_pandas()), results.to_polars()
    assert joined[list(expected)].to_dict("list") == expected
    assert polars.drop("reason").to_dict(as_series=False) == expected
    assert joined["reason"][3] == polars["reason"][1] == "it has no words"
    assert pickle.loads(pickle.dumps(results)).to_pandas().index.tolist() == [7, 3]
    results.reverse()
    assert results.to_pandas().index.tolist() == [0, 1]


def test_no_results_make_a_frame_with_the_same_columns(sample_model):
    results = Categorizer.load(sample_model).classify([])
    assert results.to_polars().schema["scores"] == pl.List(pl.Float64)
    assert list(results.to_pandas()) == results.to_polars().columns
