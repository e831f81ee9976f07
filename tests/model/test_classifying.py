import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textcat.model.file import load_model

limits = st.none() | st.integers(0, 11)


@settings(max_examples=60)
@given(st.none() | st.floats(-1.5, 1.5) | st.sampled_from([0.0, 1.0]), limits, limits, limits)
def test_labels_are_the_topics_above_their_threshold(
    categorizer, texts, threshold, least, most, top
):
    if least is not None and most is not None:
        least, most = sorted([least, most])
    asked = {"threshold": threshold, "min_labels": least, "max_labels": most}
    everything = categorizer.classify(texts, top=99, **asked)
    for result, whole in zip(
        categorizer.classify(texts, top=top or 0, **asked), everything, strict=True
    ):
        passing = [topic for topic in whole.topics if topic.score > topic.threshold]
        assert result.labels == [topic.label for topic in passing]
        assert result.topics == whole.topics[: max(top or 0, len(passing))]
        for part in (passing, whole.topics[len(passing) :]):
            assert part == sorted(part, key=lambda topic: -topic.score)
        assert len(passing) >= min(least or 0, len(categorizer.labels))
        assert most is None or len(passing) <= most


def test_a_threshold_of_ones_own_is_the_one_shown(default, texts):
    results = default.classify(texts, threshold=0.9)
    assert {topic.threshold for result in results for topic in result.topics} == {0.9}
    assert all(0 <= topic.score <= 1 for result in results for topic in result.topics)


@pytest.mark.parametrize("size", [1, 7, 70])
def test_scores_do_not_depend_on_the_batch(sample_model, corpus, size):
    model, texts = load_model(sample_model), [*corpus.texts, "", "小麦 café wheat"]
    parts = [model.predict_all(texts[at : at + size]).scores for at in range(0, len(texts), size)]
    whole = model.predict_all(texts * 8).scores[-len(texts) :]
    np.testing.assert_allclose(np.vstack(parts), whole, atol=1e-5)


@pytest.mark.parametrize("asked", [{}, {"min_labels": 2}, {"threshold": -9}, {"explain": True}])
@pytest.mark.parametrize(
    ("text", "status"),
    [
        *((text, "empty") for text in ("", " \n\t", "--- ... ***")),
        *((text, "review") for text in ("zxqv blorfle", "1987 42", "小麦")),
    ],
)
def test_a_text_with_no_known_word_gets_a_reason_and_no_label(categorizer, text, status, asked):
    [result] = categorizer.classify([text], **asked)
    assert (result.status, result.labels) == (status, [])
    assert result.reason


@given(st.lists(st.text(st.characters(exclude_categories=())), max_size=3))
def test_any_text_gets_finite_scores(default, texts):
    results = default.classify([f"wheat {text}" for text in texts], explain=True)
    assert len(results) == len(texts)
    for topic in (topic for result in results for topic in result.topics):
        assert np.isfinite([topic.score, *(word.weight for word in topic.evidence)]).all()


def test_an_unfamiliar_text_goes_to_review(default):
    text = "Die Bundesregierung hat gestern beschlossen, dass die Schulen im Sommer offen bleiben"
    assert default.classify([text])[0].status == "review"


def test_a_higher_precision_trusts_fewer_and_keeps_the_suggestions(default, texts):
    plain, trusted = default.classify(texts), []
    for precision in (0.0, 0.9, 1.0):
        results = default.classify(texts, precision=precision)
        assert [result.labels for result in results] == [result.labels for result in plain]
        assert all(result.reason for result in results if result.status != "ok")
        trusted.append({n for n, result in enumerate(results) if result.status == "ok"})
    assert trusted[0] >= trusted[1] > trusted[2] == set()
