"""The words that argue for and against a topic: how its score moves when each is deleted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from textcat.errors import TextcatError
from textcat.features.lexicon import STOPPED
from textcat.features.rows import Rows
from textcat.features.tokens import NUMBER, fold, passages_of, tokenize
from textcat.features.vectorizer import Vectorizer
from textcat.model.evaluate import label_numbers
from textcat.model.model import Model
from textcat.model.policy import AS_LEARNED, Policy
from textcat.model.results import Evidence, Result, Topic
from textcat.parallel import slices

WORDS_FOR, WORDS_AGAINST = 10, 5
# Scoring a text once for each deleted word reads at most about this many characters.
BUDGET = 10_000_000
# Below this probability a label is seldom a candidate, and the network alone places it.
UNLIKELY = 0.01

Spans = list[tuple[int, int]]


class Piece(NamedTuple):
    """A stretch of a highlighted text."""

    text: str
    word: str | None = None  # the evidence that it spells, in whatever case


def explain(
    model: Model, text: str, policy: Policy = AS_LEARNED, why: Sequence[str] = ()
) -> Result:
    """The result of `classify` with evidence for each topic, and for the labels in `why`."""
    wanted = find_labels(model, why)
    prediction = model.predict_all([text], policy, jobs=1)
    result = prediction.results(model.label_array, policy.top)[0]
    if not result.topics:
        return result
    shown = [model.labels.index(topic.label) for topic in result.topics]
    labels = np.array(list(dict.fromkeys(shown + wanted)))
    table = prediction.topics(model.label_array, np.zeros_like(labels), labels)
    topics = [Topic(**row) for row in table.rows]
    unlikely = prediction.scores[0, labels] < UNLIKELY
    # In a very long text, each topic is explained by the passage that supports it most.
    passages = list(passages_of(text))
    best = np.zeros(len(labels), int)
    if len(passages) > 1:
        best = _strengths(model, model.features(passages).rows, labels, unlikely).argmax(axis=0)
    for passage in np.unique(best):
        places = np.flatnonzero(best == passage)
        deletions = Deletions(model, passages[passage], labels[places], unlikely[places])
        found = zip(places, deletions.evidence(), deletions.word_shares(), strict=True)
        for place, evidence, share in found:
            topics[place] = topics[place]._replace(evidence=evidence, word_share=share)
    return result._replace(topics=topics)


def highlight(model: Model, text: str, topics: Iterable[Topic]) -> list[Piece]:
    """`text`, cut at the topics' evidence.

    Pieces are given, not offsets, because JavaScript and Python count characters differently.
    """
    assert isinstance(model.featurizer, Vectorizer)
    spans = word_spans(text, model.featurizer.config.symbols)
    words = {item.text for topic in topics for item in topic.evidence or ()}
    pieces, done = [], 0
    for (start, end), word in sorted((span, w) for w in words for span in spans.get(fold(w), ())):
        pieces += [Piece(text[done:start]), Piece(text[start:end], word)]
        done = end
    return [piece for piece in [*pieces, Piece(text[done:])] if piece.text]


def find_labels(model: Model, asked: Sequence[str]) -> list[int]:
    _, numbers = label_numbers(model, [asked])
    for name in asked:
        if numbers[name] >= len(model.labels):
            close = get_close_matches(name, model.labels, 1)
            advice = f"did you mean '{close[0]}'?" if close else "`textcat inspect` lists them"
            raise TextcatError(f"the model has no topic '{name}'; {advice}")
    return [numbers[name] for name in asked]


def word_spans(text: str, symbols: bool = True) -> dict[str, Spans]:
    """Where each word stands in the text as written, by its folded spelling."""
    tokens = tokenize([text], symbols, as_written=True)
    spans: dict[str, Spans] = defaultdict(list)
    for start, end in zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True):
        # The tokenizer puts one character before the text.
        spans[fold(tokens.text[start:end])].append((start - 1, end - 1))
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
