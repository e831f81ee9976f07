"""From the signs of a document's candidates to a calibrated probability for every label."""

from dataclasses import dataclass

import numpy as np

from textcat.features.rows import Rows
from textcat.features.shapes import check_shapes, require
from textcat.learners.fitted.ranking import sigmoid
from textcat.learners.fitted.signs import Witnesses
from textcat.parallel import slices


@dataclass(frozen=True)
class Judge:
    """A small network that all labels share: signs in, log-odds out. It may have no hidden unit."""

    direct: np.ndarray  # a weight for each sign
    hidden: np.ndarray  # signs by units
    hidden_biases: np.ndarray
    outputs: np.ndarray
    bias: float

    def __post_init__(self) -> None:
        check_shapes(
            self, direct="signs", hidden="signs units", hidden_biases="units", outputs="units"
        )

    def log_odds(self, signs: np.ndarray) -> np.ndarray:
        flat = signs.reshape(len(signs), -1)
        odds = self.direct @ flat + np.float32(self.bias)
        # In pieces that stay in the processor's cache.
        for part in slices(flat.shape[1], 2048):
            hidden = flat[:, part].T @ self.hidden
            hidden += self.hidden_biases
            odds[part] += np.maximum(hidden, 0, out=hidden) @ self.outputs
        return odds.reshape(signs.shape[1:])


@dataclass(frozen=True)
class LabelCorrections:
    """What each label adds to the judge's log-odds, given how likely some common labels are."""

    biases: np.ndarray
    watched: np.ndarray  # those labels; there may be none
    influences: np.ndarray

    def __post_init__(self) -> None:
        check_shapes(self, biases="labels", watched="watched", influences="watched labels")

    def applied(self, labels: np.ndarray, odds: np.ndarray) -> np.ndarray:
        corrected = odds + self.biases.take(labels)
        if len(self.watched):
            context = context_of(labels, odds, self.watched, len(self.biases))
            corrected += np.take_along_axis(context @ self.influences, labels, axis=1)
        return corrected


def context_of(labels: np.ndarray, odds: np.ndarray, watched: np.ndarray, width: int) -> np.ndarray:
    """Documents by watched labels: the root of the chance of each that is a candidate."""
    places = np.full(width, -1)
    places[watched] = np.arange(len(watched))
    context = np.zeros((len(labels), len(watched) + 1), np.float32)
    np.put_along_axis(context, places[labels], np.sqrt(sigmoid(odds)), axis=1)
    return context[:, :-1]


@dataclass(frozen=True)
class DecisionStage:
    witnesses: Witnesses
    judge: Judge
    corrections: LabelCorrections
    cuts: np.ndarray

    def __post_init__(self) -> None:
        require(self.cuts.shape == self.corrections.biases.shape, "each label needs one cut")

    def scores(self, rows: Rows) -> np.ndarray:
        """Labels that are not candidates come after those that are, in the network's order."""
        scores, labels, signs = self.witnesses.candidates(rows)
        chances = sigmoid(self.corrections.applied(labels, self.judge.log_odds(signs)))
        if labels.shape[1] < scores.shape[1]:
            np.put_along_axis(scores, labels, -np.inf, axis=1)
            scores -= scores.max(axis=1, keepdims=True)
            np.exp(np.maximum(scores, -50, out=scores), out=scores)
            scores *= np.minimum(chances.min(axis=1, keepdims=True), 0.05) / 2
        np.put_along_axis(scores, labels, chances, axis=1)
        return scores

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        return self.cuts
