"""Which answers a person should look at, by how held-out answers like them fared."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from textcat.learners.interface import OutOfFold, TrainingSet
from textcat.learners.ranking import is_true
from textcat.loops import inlined

POINTS = 400
# A precision is promised only if the held-out answers beat it by this many standard errors. The
# error includes that of the new documents, taken as a batch with this many assigned topics.
STANDARD_ERRORS, BATCH_CLAIMS = 2.0, 3000

# The share of a corpus's own documents that is taken to fit no topic. Set by holding out whole
# topics of Reuters and CLINC150: with the other checks, over 92% of their texts stay ok.
FALSE_ALARMS = 0.038
# Where every answer is clear, the least clear are no worse for that: support must also fall short
# of the median by this share.
SHORTFALL = 0.4
# A text with fewer known words is near-empty, unless over this share of the training texts is.
FEW_WORDS, FEW_WORDS_SHARE = 3, 0.005


class DomainLimits(NamedTuple):
    """Out-of-domain detection. Probabilities are calibrated on texts that have a topic, so one that
    fits none gets the nearest with confidence. Only the base models' own scores stay low.
    """

    least_support: float  # see `Ranking.support`
    none_is_an_answer: bool  # whether any training document had no label
    least_words: int

    @classmethod
    def fit(cls, answers: OutOfFold, data: TrainingSet, words: np.ndarray | None) -> Self | None:
        """`words` counts each training text's known words."""
        sizes = data.targets.lengths()
        labelled = sizes[answers.documents] > 0
        if answers.support is None or not labelled.any():
            return None
        low, median = np.quantile(answers.support[labelled], [FALSE_ALARMS, 0.5])
        fewest = 0 if words is None else min(int(np.quantile(words, FEW_WORDS_SHARE)), FEW_WORDS)
        return cls(float(min(low, median - SHORTFALL * abs(median))), not sizes.all(), fewest)


@inlined
def fits_no_topic(limits: DomainLimits, support: Any, has_topic: Any) -> Any:
    """Of one document, or of arrays."""
    return (support < limits.least_support) & (has_topic | (not limits.none_is_an_answer))


@dataclass(frozen=True)
class PrecisionCurve:
    """Of the held-out answers at least this confident: the precision that they can vouch for, and
    their share of the documents.
    """

    confidences: np.ndarray  # falling
    precisions: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(
        cls, confidences: np.ndarray, hits: np.ndarray, claims: np.ndarray, shares: np.ndarray
    ) -> Self:
        """For each answer: its confidence, its right and all its claims, and its share of the
        documents.
        """
        order = np.argsort(-confidences, kind="stable")
        falling = confidences[order]
        points = np.linspace(0, len(order) - 1, min(POINTS, len(order))).astype(int)
        # A threshold cannot part equal confidences.
        points = np.unique(np.searchsorted(-falling, -falling[points], "right") - 1)
        hits, claims, shares = (np.cumsum(array[order])[points] for array in (hits, claims, shares))
        hits, claims = (counts / (1 + claims / BATCH_CLAIMS) for counts in (hits, claims))
        return cls(falling[points], wilson_interval(hits, claims, STANDARD_ERRORS)[0], shares)

    def reach(self, precision: float) -> tuple[float, float]:
        """The lowest confidence that keeps this precision, and the share of documents above it."""
        good = np.flatnonzero(self.precisions >= precision)
        if not len(good):
            return np.inf, 0.0
        return float(self.confidences[good[-1]]), float(self.shares[good[-1]])


@dataclass(frozen=True)
class PrecisionCurves:
    topics: PrecisionCurve  # answers that name topics: each topic is a claim
    none: PrecisionCurve  # answers that no topic applies

    @classmethod
    def fit(cls, answers: OutOfFold, data: TrainingSet) -> Self:
        true = data.targets.take(answers.documents)
        weights, assigned = data.weights[answers.documents].astype(np.float64), answers.assigned
        claims, hits = assigned.sum(axis=1), (is_true(true, answers.labels) & assigned).sum(axis=1)
        hits = np.where(claims > 0, hits, true.lengths() == 0)
        columns = (
            confidence(answers.scores, assigned),
            hits * weights,
            np.maximum(claims, 1) * weights,
            weights / weights.sum(),
        )
        kinds = claims > 0, claims == 0
        return cls(*(PrecisionCurve.of(*(column[kind] for column in columns)) for kind in kinds))

    def trusts(self, scores: np.ndarray, assigned: np.ndarray, precision: float) -> np.ndarray:
        least = [curve.reach(precision)[0] for curve in (self.topics, self.none)]
        return confidence(scores, assigned) >= np.where(assigned.any(axis=1), *least)

    def outlook(self, precision: float) -> str:
        share = self.topics.reach(precision)[1]
        if share:
            share += self.none.reach(precision)[1]
            return (
                f"Precision {precision:g}, counted per assigned topic, held for {share:.0%} of the "
                "held-out documents."
            )
        best = self.topics.precisions.max(initial=0)
        return (
            f"Precision {precision:g} cannot be met: held-out documents support at most "
            f"{np.floor(best * 1000) / 1000:g}. Lower --precision, or train on more documents."
        )


def wilson_interval(hits: Any, trials: Any, z: float) -> tuple[np.ndarray, np.ndarray]:
    spread = z * np.sqrt(np.maximum(hits * (1 - hits / trials), 0) + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (trials + z**2), (hits + z**2 / 2 + spread) / (
        trials + z**2
    )


def confidence(scores: np.ndarray, assigned: np.ndarray) -> np.ndarray:
    """The mean score of the assigned labels; with none, how low the best score is."""
    counts = assigned.sum(axis=1)
    means = scores.sum(axis=1, where=assigned, dtype=np.float64) / np.maximum(counts, 1)
    return np.where(counts > 0, means, -scores.max(axis=1))
