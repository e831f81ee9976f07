"""A model's worst mistakes and commonest confusions, gathered as a corpus is evaluated."""

import re
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcat.corpus.corpus import Corpus
from textcat.jobs.report.curves import ScoreCounts
from textcat.model.evaluate import Graded
from textcat.model.explanation import Piece, explain, highlight
from textcat.model.model import Model
from textcat.model.results import Topic

MISTAKES, CONFUSIONS = 10, 15  # how many of each kind are shown
PASSAGE, LEAD_IN = 500, 150  # characters quoted; and of those, before the strongest evidence


class Mistake(NamedTuple):
    document: int
    label: int
    score: float
    assigned: list[int]


class WorstMistakes:
    """The documents whose mistakes score highest or, with a `sign` of -1, lowest."""

    def __init__(self, sign: int) -> None:
        self._sign = sign
        self.mistakes: list[Mistake] = []

    def add(self, block: Graded, wrong: np.ndarray) -> None:
        rows = np.flatnonzero(wrong.any(axis=1))
        badness = np.where(wrong[rows], self._sign * block.scores[rows], -np.inf)
        worst = np.argsort(-badness.max(axis=1), kind="stable")[:MISTAKES]
        for row, label in zip(rows[worst].tolist(), badness[worst].argmax(1).tolist(), strict=True):
            score, assigned = block.scores[row, label], np.flatnonzero(block.assigned[row])
            document = block.documents.start + row
            self.mistakes.append(Mistake(document, label, float(score), assigned.tolist()))
        self.mistakes.sort(key=lambda mistake: -self._sign * mistake.score)
        del self.mistakes[MISTAKES:]


class ErrorAnalysis:
    """What the report keeps of each graded block. None of it grows with the corpus."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self.scores = ScoreCounts()
        self.wrongly_assigned, self.missed = WorstMistakes(1), WorstMistakes(-1)
        self._confused = csr_array((len(names), len(names)), dtype=np.int64)

    def add(self, block: Graded) -> None:
        extra, missed = block.assigned & ~block.targets, block.targets & ~block.assigned
        self.scores.add(block.targets, block.scores)
        self.wrongly_assigned.add(block, extra)
        # There is nothing to explain about a topic that the model does not know.
        self.missed.add(block, missed & np.isfinite(block.scores))
        both = extra.any(axis=1) & missed.any(axis=1)
        self._confused += csr_array(missed[both]).T.astype(np.int64) @ csr_array(extra[both])

    def confusions(self) -> list[tuple[str, str, int]]:
        """A missed label, one assigned in its place, and in how many documents; commonest first."""
        pairs = self._confused.tocoo()
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))[:CONFUSIONS]
        found = zip(pairs.row[order], pairs.col[order], pairs.data[order].tolist(), strict=True)
        return [(self._names[missed], self._names[extra], count) for missed, extra, count in found]


class ExplainedMistake(NamedTuple):
    """A mistake as the report shows it: the document, its evidence, and a passage."""

    id: str
    label: str
    score: float
    targets: tuple[str, ...]
    assigned: list[str]
    weights: dict[str, float]  # of its evidence, from most in favour to most against
    passage: list[Piece]


def explain_mistake(model: Model, corpus: Corpus, mistake: Mistake) -> ExplainedMistake:
    document, label = mistake.document, model.labels[mistake.label]
    assigned = [model.labels[number] for number in mistake.assigned]
    case = ExplainedMistake(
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
