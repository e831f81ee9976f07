"""A mistake as the report shows it: the document, an excerpt, and the evidence in it."""

import re
from itertools import accumulate
from typing import NamedTuple

from textcat.corpus.corpus import Corpus
from textcat.jobs.report.mistakes import Mistake
from textcat.model.explanation import Piece, explain, highlight
from textcat.model.model import Model

WORDS = 4  # for the topic, and against it
# In characters: a text that is quoted whole, the start of a longer one, and each side of a word.
WHOLE, OPENING, CONTEXT = 500, 240, 45


class Case(NamedTuple):
    id: str
    mistake: Mistake
    targets: tuple[str, ...]
    excerpt: list[Piece]
    weights: dict[str, float]  # of the words marked there, from most in favour to most against


def quoted(corpus: Corpus, mistake: Mistake) -> Case:
    """With the start of its text, and no evidence, which takes too long for every topic."""
    document = mistake.document
    text = corpus.texts[document] if corpus.texts else ""
    excerpt = _excerpt(" ".join(text.split(maxsplit=OPENING)[:OPENING]), [(0, OPENING)])
    pieces = [Piece(excerpt)] if excerpt else []
    return Case(corpus.ids[document], mistake, corpus.labels[document], pieces, {})


def explained(model: Model, corpus: Corpus, mistake: Mistake) -> Case:
    case = quoted(corpus, mistake)
    if not model.reads_text:
        return case
    text = corpus.texts[mistake.document]
    topics = explain(model, text, why=[mistake.label]).topics
    topic = next((topic for topic in topics if topic.label == mistake.label), None)
    if topic is None:  # the text has no known word
        return case
    found = topic.evidence or []
    strongest = [item for item in found if item.weight > 0][:WORDS]
    strongest += [item for item in found if item.weight < 0][-WORDS:]
    topics = [topic._replace(evidence=strongest)]
    start, end = topic.passage[:2] if topic.passage else (0, len(text))
    source = " ".join(text[start:end].split())
    if len(source) > WHOLE:
        spans = _around_words(highlight(model, source, topics))
        source = _excerpt(source, [(0, OPENING // 2), *spans])
    before, after = "… " * (start > 0), " …" * (end < len(text) and not source.endswith("…"))
    pieces = highlight(model, before + source + after, topics)
    marked = {piece.word for piece in pieces}
    weights = {word: weight for word, weight in strongest if word in marked}
    return case._replace(excerpt=pieces, weights=weights)


def _around_words(pieces: list[Piece]) -> list[tuple[int, int]]:
    """Where each marked word first stands, with some text on both sides."""
    spans: dict[str, tuple[int, int]] = {}
    ends = accumulate(len(piece.text) for piece in pieces)
    for (text, word), end in zip(pieces, ends, strict=True):
        if word:
            start = end - len(text)
            spans.setdefault(word, (max(start - CONTEXT, 0), min(end, start + WHOLE) + CONTEXT))
    return list(spans.values())


def _excerpt(text: str, spans: list[tuple[int, int]]) -> str:
    """These stretches of the text, in rising order from its start. They end at spaces, if any."""
    merged = [list(spans[0])]
    for start, end in spans[1:]:
        if start <= merged[-1][1] + CONTEXT:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    parts = []
    for start, end in merged:
        part = re.sub(r"^\S{0,20} ", "", text[start:end]) if start else text[:end]
        parts.append(re.sub(r" \S{0,20}$", "", part) + " …" if end < len(text) else part)
    return " ".join(parts)
