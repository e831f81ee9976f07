"""The words that argue for and against a topic: how its score moves when each is deleted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from textcat.features.lexicon import STOPPED
from textcat.features.rows import Rows
from textcat.features.tokens import NUMBER, PIECE_CHARACTERS, fold, pieces_of, tokenize
from textcat.features.vectorizer import Vectorizer
from textcat.model.model import Model
from textcat.model.policy import AS_LEARNED, Policy
from textcat.model.results import Evidence, Passage, Prediction, Result, Topic
from textcat.parallel import slices

WORDS_FOR, WORDS_AGAINST = 10, 5
# Scoring a text once for each deleted word reads at most about this many characters.
BUDGET = 10_000_000
# Below this probability a label is seldom a candidate, and the network alone places it.
UNLIKELY = 0.01
QUOTED = 2000  # characters of a passage

Spans = list[tuple[int, int]]


class Piece(NamedTuple):
    """A stretch of a highlighted text."""

    text: str
    word: str | None = None  # the evidence that it spells, in whatever case


def explain(
    model: Model, text: str, policy: Policy = AS_LEARNED, why: Sequence[str] = ()
) -> Result:
    """The result of `classify` with evidence for each topic, and for the labels in `why`."""
    wanted = model.numbers_of(why)
    prediction = model.predict_all([text], policy, jobs=1)
    result = prediction.answers(policy.top, model.label_array, model.topics.names).results()[0]
    if not result.topics:
        return result
    shown = [model.labels.index(topic.label) for topic in result.topics]
    labels = np.array(list(dict.fromkeys(shown + wanted)))
    labels = labels[prediction.scores[0, labels] > -np.inf]  # not those that are withheld
    chosen = Prediction._make([*(array[:, labels] for array in prediction[:4]), prediction[4]])
    [ranked] = chosen.answers(len(labels), model.label_array, model.topics.names).results()
    by_label = {topic.label: topic for topic in ranked.topics}
    topics = [by_label[model.labels[label]] for label in labels]
    unlikely = prediction.scores[0, labels] < UNLIKELY
    sources = _sources(model, text, labels, prediction.scores[0, labels], unlikely)
    for start, end in dict.fromkeys(sources):
        places = [place for place, span in enumerate(sources) if span == (start, end)]
        deletions = Deletions(model, text[start:end], labels[places], unlikely[places])
        found = zip(places, deletions.evidence(), deletions.word_shares(), strict=True)
        passage = Passage(start, end, text[start:end][:QUOTED]) if end - start < len(text) else None
        for place, evidence, share in found:
            topics[place] = topics[place]._replace(
                evidence=evidence, word_share=share, passage=passage
            )
    return result._replace(topics=topics)


def _sources(
    model: Model, text: str, labels: np.ndarray, scores: np.ndarray, unlikely: np.ndarray
) -> Spans:
    """For each label, the passage that supports it most, if its score is from there or the text is
    too long to explain whole; else the whole.
    """
    whole = (0, len(text))
    spans = model.passages.spans(text) if model.passages else [whole]
    local = np.full(len(labels), len(text) > PIECE_CHARACTERS)
    if len(spans) > 1:
        alone = replace(model, passages=None).predict_all([text], jobs=1)
        local |= scores > alone.scores[0, labels]
    elif local.any():
        spans = list(pairwise(accumulate(map(len, pieces_of(text)), initial=0)))
    if not local.any():
        return [whole] * len(labels)
    parts = (
        [text[slice(*span)] for span in spans[part]]
        for part in slices(len(spans), model.batch_size)
    )
    strengths = [_strengths(model, model.features(part).rows, labels, unlikely) for part in parts]
    best = np.vstack(strengths).argmax(axis=0)
    return [spans[place] if chosen else whole for place, chosen in zip(best, local, strict=True)]


def highlight(model: Model, text: str, topics: Iterable[Topic]) -> list[Piece]:
    """`text`, cut at the topics' evidence.

    Pieces are given, not offsets, because JavaScript and Python count characters differently.
    """
    assert isinstance(model.featurizer, Vectorizer)
    spans = word_spans(text, model.featurizer.config.symbols)
    words = {fold(item.text): item.text for topic in topics for item in topic.evidence or ()}
    pieces, done = [], 0
    for (start, end), word in sorted(
        (span, words[it]) for it in words for span in spans.get(it, ())
    ):
        pieces += [Piece(text[done:start]), Piece(text[start:end], word)]
        done = end
    return [piece for piece in [*pieces, Piece(text[done:])] if piece.text]


def word_spans(text: str, symbols: bool = True) -> dict[str, Spans]:
    """Where each word stands in the text as written, by its folded spelling."""
    tokens = tokenize([text], symbols, as_written=True)
    spans: dict[str, Spans] = defaultdict(list)
    # The tokenizer puts one character before the text.
    for start, end in zip((tokens.starts - 1).tolist(), (tokens.ends - 1).tolist(), strict=True):
        spans[fold(text[start:end])].append((start, end))
    return spans


class Deletions:
    """Scores a text without each of its words. An encoder's vector stays that of the whole text."""

    def __init__(self, model: Model, text: str, labels: np.ndarray, unlikely: np.ndarray) -> None:
        assert isinstance(model.featurizer, Vectorizer)
        self.model, self.vectorizer, self.text = model, model.featurizer, text
        self.labels, self.unlikely = labels, unlikely
        self.vector = model.embedding.encoder.encode([text]) if model.embedding else np.zeros(0)

    def evidence(self) -> list[list[Evidence]]:
        text = self.text
        spans = word_spans(text, self.vectorizer.config.symbols)
        tokens = tokenize(list(spans))
        # Unless it keeps codes, all numbers are one feature, so no one of them is evidence.
        idle = (STOPPED,) if self.vectorizer.config.codes else (STOPPED, NUMBER)
        counted = tokens.owners()[~np.isin(self.vectorizer.lexicon.terms_of(tokens), idle)]
        words = np.array(list(spans), object)[np.unique(counted)].tolist()
        if len(words) > (affordable := BUDGET // len(text)):
            # Too many to try each: keep those that say the most on their own.
            alone = self._strengths(words)
            ranks = np.argsort(np.argsort(-abs(alone - np.median(alone, axis=0)), axis=0), axis=0)
            words = [words[place] for place in np.argsort(ranks.min(axis=1))[:affordable]]
        found = self._strengths([text, *(_without(text, spans[word]) for word in words)])
        spellings = [text[slice(*spans[word][0])] for word in words]
        return [_strongest(spellings, weights) for weights in (found[0] - found[1:]).T]

    def word_shares(self) -> list[float | None]:
        """How far the score moves without the words, against how far without the vector."""
        embedding = self.model.embedding
        if embedding is None:
            return [None] * len(self.labels)
        words = self.vectorizer.transform([self.text, "", self.text]).rows
        rows = embedding.appended(words, np.vstack([self.vector, self.vector, embedding.centre]))
        whole, *parts = _strengths(self.model, rows, self.labels, np.ones_like(self.unlikely))
        moves = np.abs(whole - parts) + 1e-9
        return (moves[0] / moves.sum(axis=0)).round(3).tolist()

    def _strengths(self, texts: Sequence[str]) -> np.ndarray:
        found = []
        for part in slices(len(texts), self.model.batch_size):
            rows = self.vectorizer.transform(texts[part]).rows
            if self.model.embedding:
                rows = self.model.embedding.appended(rows, self.vector)
            found.append(_strengths(self.model, rows, self.labels, self.unlikely))
        return np.vstack(found)


def _strengths(model: Model, rows: Rows, labels: np.ndarray, unlikely: np.ndarray) -> np.ndarray:
    """Scores on a scale that does not flatten out: log-odds, where they are probabilities."""
    raw = model.scorer.raw_scores(rows, labels).astype(np.float64)
    if not model.scorer.calibrated:
        return raw
    scores = model.scorer.rank(rows, len(model.labels)).scores[:, labels].astype(np.float64)
    return np.where(unlikely, raw, np.log(scores / (1 - scores)))


def _without(text: str, spans: Spans) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _strongest(spellings: Sequence[str], weights: np.ndarray) -> list[Evidence]:
    """From most in favour to most against."""
    weights = weights.round(3)
    order = np.argsort(-weights, kind="stable")
    chosen = [*order[weights[order] > 0][:WORDS_FOR], *order[weights[order] < 0][-WORDS_AGAINST:]]
    return [Evidence(spellings[place], float(weights[place])) for place in chosen]
