"""Any of the papers' estimators as a `Learner`."""

from dataclasses import dataclass, field
from math import ceil
from typing import Any

import numpy as np

from textcat.learners.catalog import make_estimator
from textcat.learners.folds import Folds
from textcat.learners.interface import DenseScorer, OutOfFold, Trained, TrainingSet
from textcat.learners.ranking import Limits, passing_first
from textcat.parallel import thread_map
from textcat.progress import Progress, counting, no_progress

FOLDS = 3
KEPT_LABELS = 50  # of each out-of-fold answer


@dataclass(frozen=True)
class PaperLearner:
    name: str = "bpmll"
    ensemble: int = 1
    options: dict[str, Any] = field(default_factory=dict)  # the estimator's own parameters

    def fit(
        self, data: TrainingSet, seed: int, held_out: int, jobs: int | None, progress: Progress
    ) -> Trained:
        scorer = self._scorer(data, seed, jobs, progress)
        folds = Folds(data, FOLDS, seed)
        used = min(ceil(FOLDS * held_out / len(data.rows)), folds.count)
        if not used or min(mask.sum() for mask in folds.training_masks()) < 2:
            return Trained(scorer, Limits(), None)
        advance = counting(progress, "Cross-validating", used)

        def fit_fold(mask: np.ndarray) -> DenseScorer:
            found = self._scorer(data.take(np.flatnonzero(mask)), seed, 1, no_progress)
            advance(1)
            return found

        scorers = thread_map(fit_fold, folds.training_masks()[:used], jobs)

        def answer(fold: int, documents: np.ndarray) -> tuple[np.ndarray, ...]:
            ranking = scorers[fold].rank(data.rows.take(documents), data.targets.width)
            passing = ranking.scores > ranking.thresholds
            best = ranking.take(passing_first(ranking.scores, passing, KEPT_LABELS))
            return best.labels, best.scores, best.scores > best.thresholds

        answers = folds.out_of_fold(answer, np.flatnonzero(folds.fold_of < used), jobs, progress)
        return Trained(scorer, Limits(), OutOfFold(*answers))

    def _scorer(
        self, data: TrainingSet, seed: int, jobs: int | None, progress: Progress
    ) -> DenseScorer:
        estimator = make_estimator(self.name, seed=seed, ensemble=self.ensemble, **self.options)
        return estimator.fit(data.rows, data.targets, jobs=jobs, progress=progress).fitted_
