"""A model's worst mistakes and commonest confusions, gathered as a corpus is evaluated."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcat.jobs.report.curves import ScoreCounts
from textcat.model.evaluate import Graded

MISTAKES, PER_TOPIC, CONFUSIONS = 10, 3, 15  # how many of each kind are shown


class Mistake(NamedTuple):
    document: int
    label: str
    score: float
    threshold: float | None  # None for a topic that the model does not know
    assigned: list[str]


class WorstMistakes:
    """The mistakes that score highest or, with a `sign` of -1, lowest: overall, and by topic."""

    def __init__(self, sign: int, names: list[str]) -> None:
        self._sign, self._names = sign, names
        self.mistakes: list[Mistake] = []  # at most one for a document
        self._by_topic: dict[str, list[Mistake]] = defaultdict(list)

    def of_topic(self, label: str) -> list[Mistake]:
        return self._by_topic[label]

    def add(self, block: Graded, wrong: np.ndarray) -> None:
        rows, labels = np.nonzero(wrong)
        order = np.argsort(-self._sign * block.scores[rows, labels], kind="stable")
        rows, labels = rows[order], labels[order]
        # There is nothing to explain about a topic that the model does not know.
        known = np.flatnonzero(labels < block.thresholds.shape[1])
        for place in known[_first_of_each(rows[known], 1)][:MISTAKES]:
            self._keep(self.mistakes, MISTAKES, block, rows[place], labels[place])
        for place in _first_of_each(labels, PER_TOPIC):
            own = self._by_topic[self._names[labels[place]]]
            self._keep(own, PER_TOPIC, block, rows[place], labels[place])

    def _keep(self, worst: list[Mistake], most: int, block: Graded, row: int, label: int) -> None:
        known = label < block.thresholds.shape[1]
        worst.append(
            Mistake(
                int(block.documents.start + row),
                self._names[label],
                float(block.scores[row, label]),
                float(block.thresholds[row, label]) if known else None,
                [self._names[number] for number in np.flatnonzero(block.assigned[row])],
            )
        )
        worst.sort(key=lambda mistake: -self._sign * mistake.score)
        del worst[most:]


def _first_of_each(keys: np.ndarray, count: int) -> np.ndarray:
    """The places of each key's first `count` occurrences, in order."""
    order = np.argsort(keys, kind="stable")
    ranks = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return np.sort(order[ranks < count])


class ErrorAnalysis:
    """What the report keeps of each graded block. None of it grows with the corpus."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self.scores = ScoreCounts()
        self.wrongly_assigned, self.missed = WorstMistakes(1, names), WorstMistakes(-1, names)
        self._confused = csr_array((len(names), len(names)), dtype=np.int64)

    def add(self, block: Graded) -> None:
        extra, missed = block.assigned & ~block.targets, block.targets & ~block.assigned
        self.scores.add(block.targets, block.scores)
        self.wrongly_assigned.add(block, extra)
        self.missed.add(block, missed)
        both = extra.any(axis=1) & missed.any(axis=1)
        self._confused += csr_array(missed[both]).T.astype(np.int64) @ csr_array(extra[both])

    def confusions(self) -> list[tuple[str, str, int]]:
        """A missed label, one assigned in its place, and in how many documents; commonest first."""
        pairs = self._confused.tocoo()
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))[:CONFUSIONS]
        found = zip(pairs.row[order], pairs.col[order], pairs.data[order].tolist(), strict=True)
        return [(self._names[missed], self._names[extra], count) for missed, extra, count in found]
