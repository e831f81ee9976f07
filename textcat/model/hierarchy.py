"""A model's labels in the tree of their topics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textcat.corpus.topics import TopicSet
from textcat.features.rows import Rows, starts_of
from textcat.learners.ranking import VACANT, Ranking, cells_of

# A child scores at least this much below its parent, so that --max-labels drops it first.
STEP = np.float32(2e-6)


class Family(NamedTuple):
    ids: list[str]  # the labels, and then the other topics above them
    matrix: Rows  # labels by those: 1 for the label itself and for each of its ancestors

    @classmethod
    def of(cls, labels: Sequence[str], topics: TopicSet) -> Family:
        numbers = {label: number for number, label in enumerate(labels)}
        lists = [[label, *topics.ancestors(label)] for label in labels]
        columns = [numbers.setdefault(id, len(numbers)) for some in lists for id in some]
        starts, ones = starts_of(np.array(list(map(len, lists)))), np.ones(len(columns), np.float32)
        return cls(list(numbers), Rows(starts, np.array(columns, np.int32), ones, len(numbers)))


def under_ancestors(ranking: Ranking, ancestors: Rows) -> Ranking:
    """No label scores above an ancestor, or has a lower threshold. So none is assigned without.

    A label raises its ancestors: on held-out abstracts, lowering it instead cost a point of F1.
    """
    count, width = ranking.labels.shape
    links, filled = ancestors.take(ranking.labels.ravel()), ranking.scores > VACANT
    links = links.where(filled.take(links.owners()))
    children = links.owners()
    cells = np.where(filled, cells_of(ranking.labels, ancestors.width), -1).ravel()
    wanted, order = children // width * ancestors.width + links.columns, cells.argsort()
    found = order.take(cells.searchsorted(wanted, sorter=order), mode="clip")
    scores, thresholds = ranking.scores.flatten(), ranking.thresholds.flatten()
    is_candidate = cells[found] == wanted
    np.maximum.at(scores, found[is_candidate], scores[children[is_candidate]])
    passing = is_candidate & (ranking.scores > ranking.thresholds).ravel()[children]
    np.minimum.at(thresholds, found[passing], thresholds[children[passing]])

    depths = ancestors.lengths()
    below = depths[ranking.labels.ravel()[children]] - depths.take(links.columns, mode="clip")
    # An ancestor that is no candidate is as unlikely as can be.
    lowest = np.minimum(ranking.scores, ranking.thresholds).min(
        axis=1, where=filled, initial=np.inf
    )
    caps = np.where(is_candidate, scores[found], lowest[children // width])
    np.minimum.at(scores, children, caps - below * STEP * np.abs(caps))
    np.maximum.at(thresholds, children, np.where(is_candidate, thresholds[found], -np.inf))
    shape = count, width
    return ranking._replace(scores=scores.reshape(shape), thresholds=thresholds.reshape(shape))
