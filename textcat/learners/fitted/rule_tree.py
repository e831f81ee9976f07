"""What BoosTexter and ADTBoost.MH leave behind."""

from dataclasses import dataclass

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import check_shapes, require
from textcat.learners.fitted.batches import in_batches


@dataclass(frozen=True)
class RuleTree:
    """An alternating decision tree: a document's scores add up the votes of the nodes it reaches.

    Every document reaches node 0. One that reaches node `parents[r]` goes on to node `2r + 1` if
    `signs[r] * x[columns[r]] > cuts[r]`, and else to node `2r + 2`. Stumps all hang from node 0.
    """

    parents: np.ndarray
    columns: np.ndarray
    signs: np.ndarray
    cuts: np.ndarray
    votes: np.ndarray

    def __post_init__(self) -> None:
        sizes = check_shapes(
            self,
            parents="rules",
            columns="rules",
            signs="rules",
            cuts="rules",
            votes="nodes labels",
        )
        require(sizes["nodes"] == 2 * sizes["rules"] + 1, "votes do not match the rules")
        earlier = (self.parents >= 0) & (self.parents <= 2 * np.arange(sizes["rules"]))
        require(earlier.all(), "a rule hangs from a node that is not above it")

    def scores(self, rows: Rows) -> np.ndarray:
        return in_batches(self._add_votes, rows, len(self.votes))

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return np.zeros(1)

    def _add_votes(self, rows: Rows) -> np.ndarray:
        used, slots = np.unique(self.columns, return_inverse=True)
        wanted = np.isin(rows.columns, used)
        table = np.zeros((len(used), len(rows)), np.float32)
        places = np.searchsorted(used, rows.columns[wanted]), rows.owners()[wanted]
        table[places] = rows.values[wanted]
        holds = self.signs[:, None] * table[slots] > self.cuts[:, None]

        reached = np.ones((len(self.votes), len(rows)), bool)
        reached[1::2], reached[2::2] = holds, ~holds
        for rule in np.flatnonzero(self.parents):
            reached[2 * rule + 1 : 2 * rule + 3] &= reached[self.parents[rule]]
        return reached.T.astype(np.float64) @ self.votes
