"""A mistake as the report shows it: the document, its evidence, and a passage."""

import re
from typing import NamedTuple

from textcat.corpus.corpus import Corpus
from textcat.jobs.report.findings import Mistake
from textcat.model.explanation import Piece, explain, highlight
from textcat.model.model import Model
from textcat.model.results import Topic

PASSAGE = 500
LEAD_IN = 150


class Case(NamedTuple):
    id: str
    label: str
    score: float
    targets: tuple[str, ...]
    assigned: list[str]
    weights: dict[str, float]  # of its evidence, from most in favour to most against
    passage: list[Piece]


def build_case(model: Model, corpus: Corpus, mistake: Mistake) -> Case:
    document, label = mistake.document, model.labels[mistake.label]
    assigned = [model.labels[number] for number in mistake.assigned]
    case = Case(
        corpus.ids[document], label, mistake.score, corpus.labels[document], assigned, {}, []
    )
    if not model.reads_text:
        return case
    text = corpus.texts[document]
    # A text with no known word has no topics.
    topics = [topic for topic in explain(model, text, why=[label]).topics if topic.label == label]
    weights = {word: weight for topic in topics for word, weight in topic.evidence or ()}
    return case._replace(weights=weights, passage=_passage(model, text, topics, weights))


def _passage(
    model: Model, text: str, topics: list[Topic], weights: dict[str, float]
) -> list[Piece]:
    """The text's start, unless the strongest evidence comes later."""
    text = " ".join(text.split())
    strongest = max(weights, key=lambda word: abs(weights[word]), default="")
    # In a script without spaces, no word stands alone.
    alone = re.search(rf"(?<!\w){re.escape(strongest)}(?!\w)", text) if strongest else None
    place = alone.start() if alone else text.find(strongest)
    start = 0 if place + len(strongest) <= PASSAGE else max(place - LEAD_IN, 0)
    passage = text[start : start + PASSAGE]
    if start:
        passage = re.sub(r"^(\S{0,30} )?", "… ", passage, count=1)
    if start + PASSAGE < len(text):
        passage = re.sub(r"( \S{0,30})?$", " …", passage, count=1)
    return highlight(model, passage, topics)
