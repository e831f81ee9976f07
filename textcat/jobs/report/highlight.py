"""Where in a text its evidence stands."""

from collections.abc import Iterable
from typing import NamedTuple

from textcat.features.tokens import fold
from textcat.features.vectorizer import Vectorizer
from textcat.model.explanation import word_spans
from textcat.model.model import Model
from textcat.model.results import Topic


class Piece(NamedTuple):
    text: str
    word: str | None = None  # the evidence that it spells, in whatever case


def cut_at_words(model: Model, text: str, topics: Iterable[Topic]) -> list[Piece]:
    """Pieces that join up to `text`. Unlike offsets, they mean the same in every language."""
    assert isinstance(model.featurizer, Vectorizer)
    spans = word_spans(text, model.featurizer.config.symbols)
    words = {item.text for topic in topics for item in topic.evidence or ()}
    pieces, done = [], 0
    for (start, end), word in sorted((span, w) for w in words for span in spans.get(fold(w), ())):
        pieces += [Piece(text[done:start]), Piece(text[start:end], word)]
        done = end
    return [piece for piece in [*pieces, Piece(text[done:])] if piece.text]
