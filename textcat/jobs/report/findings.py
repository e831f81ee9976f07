"""What the report keeps of each graded block. None of it grows with the corpus."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcat.jobs.report.curves import ScoreCounts
from textcat.model.evaluate import Graded

MISTAKES = 10
CONFUSIONS = 15


class Mistake(NamedTuple):
    document: int
    label: int
    score: float
    assigned: list[int]


class Worst:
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


class Findings:
    def __init__(self, names: list[str]) -> None:
        self._names = names
        self.scores = ScoreCounts()
        self.wrongly_assigned, self.missed = Worst(1), Worst(-1)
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
