import re

import pytest

from textcat import TextcatError

TEXT = "Farmers said the WHEAT harvest and Grain exports rose, as tankers loaded crude oil."


def topic_of(categorizer, text, label, **options):
    [result] = categorizer.classify([text], top=99, **options)
    return next(topic for topic in result.topics if topic.label == label)


def test_evidence_is_the_documents_own_words_and_changes_no_score(categorizer, texts):
    explained = categorizer.classify(texts[:5], explain=True)
    for text, result in zip(texts, explained, strict=False):
        [plain] = categorizer.classify([text])
        assert [topic[:3] for topic in result.topics] == [topic[:3] for topic in plain.topics]
        assert result.topics[0].evidence
        assert all(word.text in text for topic in result.topics for word in topic.evidence)


def test_words_argue_the_way_that_their_weights_say(default):
    topic = topic_of(default, TEXT, "wheat", explain=True)
    best, worst = topic.evidence[0], topic.evidence[-1]
    assert best.text == "WHEAT" and best.weight > 0 > worst.weight
    without = [re.sub(rf"\b{word.text}\b", "", TEXT) for word in (best, worst)]
    lower, higher = (topic_of(default, text, "wheat").score for text in without)
    assert lower < topic.score < higher


@pytest.mark.parametrize("spelling", ["ＷＨＥＡＴ", "whe\xadat", "Wheats"])
def test_evidence_keeps_the_writers_spelling(default, spelling):
    text = "Straße İ ﬁ 😀 " + TEXT.replace("WHEAT", spelling)
    assert topic_of(default, text, "wheat", explain=True).evidence[0].text == spelling


def test_a_long_document_is_explained_by_words_from_anywhere_in_it(default):
    text = "the of and it " * 8000 + TEXT
    topic = topic_of(default, text, "wheat", explain=True)
    assert "WHEAT" in [word.text for word in topic.evidence]


def test_why_explains_a_topic_that_was_not_assigned(default):
    [result] = default.classify([TEXT], top=1, why=["EARN"])
    assert "earn" not in result.labels
    assert result.topics[-1].label == "earn" and result.topics[-1].evidence
    with pytest.raises(TextcatError, match="did you mean 'earnings and"):
        default.classify([TEXT], why=["earns"])
