"""A long text has the topics of its passages."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat import Categorizer, read_corpus
from textcat.features.passages import PassageRule
from textcat.features.tokens import tokenize


@given(st.text("ab .\n。", max_size=3000), st.integers(100, 400))
def test_passages_cover_the_text_once(text, length):
    spans = PassageRule(length).spans(text)
    assert "".join(text[start:end] for start, end in spans) == text
    if spans[1:]:  # a passage may run on to the end of a word
        assert all(len(text[start:end].rstrip("ab")) <= 1.5 * length for start, end in spans)


@pytest.fixture(scope="module")
def report(sample):
    """Many stories on earnings and takeovers, and in their midst two on oil."""
    corpus = read_corpus(sample)
    pairs = list(zip(corpus.texts, corpus.labels, strict=True))
    filler = [text for text, labels in pairs if set(labels) <= {"earn", "acq"}]
    random.Random(0).shuffle(filler)
    crude = [text for text, labels in pairs if labels == ("crude",)][:2]
    return "\n\n".join([*filler[:12], *crude, *filler[12:24]]), crude


def test_a_topic_of_one_passage_is_found_and_explained_there(
    report, sample_model, textcat, tmp_path
):
    text, crude = report
    (tmp_path / "a.txt").write_bytes(text.encode())
    words = ("classify", tmp_path / "a.txt", "-m", sample_model, "--explain")
    row = json.loads(textcat(*words, "--json").stdout)
    assert set(row["labels"]) == {"earn", "acq", "crude"}
    [passage] = (topic["passage"] for topic in row["topics"] if topic["label"] == "crude")
    assert passage["text"] == text[passage["start"] : passage["end"]]
    assert passage["text"][:50] in "\n\n".join(crude)
    assert f"in characters {passage['start'] + 1:,} to" in textcat(*words).stdout


def test_a_long_text_changes_no_other_answer_of_its_batch(report, sample_model):
    model, texts = Categorizer.load(sample_model), [report[1][0], report[0], ""]
    together = model.classify(texts)
    assert [one.labels for one in together] == [model.classify([text])[0].labels for text in texts]


def test_one_label_each_stays_one(report, sample):
    corpus = read_corpus(sample)
    model = Categorizer.train(corpus.texts, [labels[:1] for labels in corpus.labels])
    assert len(model.classify([report[0]])[0].labels) == 1


def test_a_text_that_keeps_to_its_subject_holds_together_better(sample, sample_model):
    texts, vectorizer = read_corpus(sample).texts, Categorizer.load(sample_model).model.featurizer
    tokens = tokenize(["\n".join(some) for some in (texts[:1] * 4, texts[:4])])
    places, terms = vectorizer.lexicon.look_up(tokens)
    same, mixed = vectorizer.cohesions(tokens, terms, places, PassageRule(100, 0.0))
    assert same > 0.5 > 2 * mixed
