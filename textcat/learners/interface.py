"""What every learner is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.ranking import Limits, Ranking, best_labels
from textcat.progress import Progress


class Extra(NamedTuple):
    """Rows that no person labelled, such as labels' names or a teacher's guesses. They are learned
    from in every fold, and never held out.
    """

    rows: Rows
    targets: Sequence[Rows]  # one for all folds, or one for each

    def then(self, more: Extra) -> Extra:
        """These rows, which have one set of targets, and `more` after them."""
        targets = [Rows.stack([self.targets[0], own]) for own in more.targets]
        return Extra(Rows.stack([self.rows, more.rows]), targets)


@dataclass(frozen=True)
class TrainingSet:
    rows: Rows  # documents by features
    targets: Rows  # documents by labels
    groups: np.ndarray  # a number for each document; copies share one, and so share a fold
    weights: np.ndarray  # for each document; those of copies with the same labels add up to 1
    name_cues: Rows | None = None  # the features that spell each label's name: see `name_cues`
    label_vectors: np.ndarray | None = None  # an encoder's vector of each label's name
    dense_width: int = 0  # how many of the last columns every row has
    # A column for each label: the numbers of its parents, then -1. Headings come after labels.
    parents: np.ndarray | None = None
    extra: Extra | None = None  # only the main model learns from these

    def take(self, documents: np.ndarray) -> TrainingSet:
        rows, targets = self.rows.take(documents), self.targets.take(documents)
        groups, weights = self.groups[documents], self.weights[documents]
        return replace(self, rows=rows, targets=targets, groups=groups, weights=weights)


class Scorer(Protocol):
    """A fitted learner: plain arrays, which `model.schema` stores."""

    calibrated: ClassVar[bool]  # whether scores are probabilities

    @property
    def label_thresholds(self) -> np.ndarray | None:
        """Each label's threshold, if it has one of its own."""

    def rank(self, rows: Rows, count: int, threshold: float | None = None) -> Ranking:
        """Each row's best `count` labels at least, and all that score above their thresholds.

        `threshold` replaces the learned ones. Asked for every label, it gives them in order.
        """

    def rank_roughly(self, rows: Rows) -> Ranking:
        """Each row's best few labels, for less work."""

    def raw_scores(self, rows: Rows, labels: np.ndarray) -> np.ndarray:
        """Rows by these labels, before any reranking."""

    def contributions(self, rows: Rows, labels: np.ndarray) -> np.ndarray:
        """What each stored value adds to the linear score of its row's label, if there is one."""


class OutOfFold(NamedTuple):
    """Answers for training documents, each from a model that was fitted without that document."""

    documents: np.ndarray
    labels: np.ndarray  # documents by candidates, as are the next two
    scores: np.ndarray
    assigned: np.ndarray
    support: np.ndarray | None = None  # see `Ranking.support`


class FoldModel(NamedTuple):
    scorer: Scorer
    trained_on: np.ndarray  # a mask of the documents


class Trained(NamedTuple):
    scorer: Scorer
    limits: Limits
    out_of_fold: OutOfFold | None  # None if too few documents differ, or none was asked for
    fold_models: Sequence[FoldModel] = ()  # from a learner that can be a teacher


class Learner(Protocol):
    """A frozen dataclass of hyperparameters."""

    @property
    def name(self) -> str: ...

    @property
    def ensemble(self) -> int: ...

    def fit(
        self, data: TrainingSet, seed: int, held_out: int, jobs: int | None, progress: Progress
    ) -> Trained:
        """Learn from all of `data`, and answer at least `held_out` documents out of fold."""


class DenseScorer:
    """A `Scorer` that has to score every label to find the best."""

    calibrated: ClassVar[bool] = False
    label_thresholds = None

    def scores(self, rows: Rows) -> np.ndarray:
        raise NotImplementedError

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        """One for all documents, or a column with one for each."""
        return np.zeros(1, np.float32)

    def rank(self, rows: Rows, count: int, threshold: float | None = None) -> Ranking:
        scores = self.scores(rows)
        ranking = Ranking.of(scores, self.thresholds(scores) if threshold is None else threshold)
        count = int((scores > ranking.thresholds).sum(axis=1).max(initial=count))
        return ranking if count >= scores.shape[1] else ranking.take(best_labels(scores, count))

    def rank_roughly(self, rows: Rows) -> Ranking:
        return self.rank(rows, 1)

    def raw_scores(self, rows: Rows, labels: np.ndarray) -> np.ndarray:
        return self.scores(rows)[:, labels]

    def contributions(self, rows: Rows, labels: np.ndarray) -> np.ndarray:
        return np.zeros_like(rows.values)
