"""The learning curve: the micro-F1 of each full model so far, on the random questions.

An early model had few of those, and its figure would be mostly noise. So it also answers the
documents that are still to be drawn, and is graded as people answer them. All the points then rest
on the same questions, and differ because the models do.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from textcat.corpus.answers import RANDOM, Answer
from textcat.corpus.topics import TopicSet
from textcat.model.model import Model
from textcat.model.review import wilson_interval
from textcat.training.estimate import MEASURABLE, STANDARD_ERRORS, micro_f1

SPACING = 1.05  # a point stays only if it has this many times the answers of the one before


class Point(NamedTuple):
    answers: int
    figures: Sequence[float]  # its own estimate, and the ends of the interval; empty if it has none
    documents: int  # that those rest on
    foreseen: Mapping[str, Sequence[str]]  # its labels for documents that were not asked yet


class Curve:
    def __init__(self, earlier: Sequence[Sequence[float]] = ()) -> None:
        """`earlier` is what was `shown` at the end of the last start."""
        self._points = [Point(int(answers), figures, 0, {}) for answers, *figures in earlier]
        self.shown = [list(point) for point in earlier]  # answers, micro-F1, and its interval

    def add(self, model: Model, answers: int, unasked: Mapping[str, str]) -> None:
        """`unasked` has the texts that random questions will come to, by their hashes."""
        quality, results = model.about["held_out"], model.classify(list(unasked.values()), jobs=1)
        interval = quality.get("micro_f1_interval")
        figures = [quality["micro_f1"], *interval] if interval else []
        foreseen = {digest: one.labels for digest, one in zip(unasked, results, strict=True)}
        points = [point for point in self._points if point.answers < answers]
        if len(points) > 1 and points[-1].answers < SPACING * points[-2].answers:
            points.pop()
        self._points = [*points, Point(answers, figures, quality.get("documents", 0), foreseen)]

    def grade(self, answers: Mapping[str, Answer], topics: TopicSet) -> None:
        fair = {key: one for key, one in answers.items() if one.asked == RANDOM}
        shown = []
        for count, figures, own, foreseen in self._points:
            later = [key for key in fair if key in foreseen and fair[key].labels is not None]
            if later and (total := own + len(later)) >= MEASURABLE:
                said = topics.resolved([foreseen[key] for key in later])
                f1 = micro_f1(said, [fair[key].labels or () for key in later])
                hits = f1 * len(later) + (figures[0] * own if figures else 0)
                figures = [hits / total, *map(float, wilson_interval(hits, total, STANDARD_ERRORS))]
            shown += [[count, *figures]] if figures else []
        self.shown = shown
