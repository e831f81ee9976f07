"""Any of the papers' estimators as a `Learner`."""

from dataclasses import dataclass, field
from math import ceil
from typing import Any

import numpy as np

from textcat.learners.catalog import make_estimator
from textcat.learners.folds import Folds
from textcat.learners.interface import DenseScorer, OutOfFold, Trained, TrainingSet
from textcat.learners.ranking import Limits, Ranking, is_true, passing_first
from textcat.learners.scorers import TunedThreshold
from textcat.learners.stacking.train_reranker import choose_limits
from textcat.learners.thresholds import best_f1_threshold
from textcat.parallel import thread_map
from textcat.progress import Progress, counting, no_progress

FOLDS = 3
KEPT_LABELS = 50  # of each out-of-fold answer
# A threshold is chosen on about this many out-of-fold documents, and on no fewer than that.
TUNING_DOCUMENTS, FEWEST_TO_TUNE = 1000, 30
# Where `--preset paper` and `reproduce` differ from the estimators' defaults.
PUBLISHED_OPTIONS: dict[str, dict[str, Any]] = {
    "ranksvm": {"C": 1.0, "degree": 8},
    "basicbp": {"penalty": 0.5},
    "adtboost": {"rounds": 50, "max_nodes": None},
}


@dataclass(frozen=True)
class PaperLearner:
    """Unless `published`, the learner's threshold gives way to one that is chosen out of fold.

    The papers' thresholds are fixed, or fitted to the training scores. With thousands of features
    new documents score far lower than those, and most would get no label. `svm`, the baseline,
    always stays as scikit-learn has it.
    """

    name: str = "bpmll"
    published: bool = True
    ensemble: int = 1
    options: dict[str, Any] = field(default_factory=dict)  # the estimator's own parameters

    def fit(
        self, data: TrainingSet, seed: int, held_out: int, jobs: int | None, progress: Progress
    ) -> Trained:
        scorer, limits = self._scorer(data, seed, jobs, progress), Limits()
        folds = Folds(data, FOLDS, seed)

        def folds_with(documents: int) -> int:
            return min(ceil(FOLDS * documents / len(data.rows)), folds.count)

        tunes = not self.published and self.name != "svm"
        used = folds_with(max(held_out, TUNING_DOCUMENTS * tunes))
        if not used or min(mask.sum() for mask in folds.training_masks()) < 2:
            return Trained(scorer, limits, None)
        documents, ranking = self._out_of_fold(data, folds, used, seed, jobs, progress)
        if tunes:
            # The same documents however many were asked for, so that the seed fixes the model.
            chosen = folds.fold_of[documents] < folds_with(TUNING_DOCUMENTS)
            targets = data.targets.take(documents[chosen])
            if len(targets) >= FEWEST_TO_TUNE:
                true = is_true(targets, ranking.labels[chosen])
                threshold = best_f1_threshold(ranking.scores[chosen], true, len(targets.columns))
                scorer = TunedThreshold(scorer, np.full(targets.width, threshold))
                ranking = Ranking.of(ranking.scores, threshold, ranking.labels)
            tuning = Ranking(*(array[chosen] for array in ranking[:3]))
            limits = choose_limits(tuning, targets, data.targets.lengths())
        answers = OutOfFold(documents, ranking.labels, ranking.scores, ranking.assign(limits)[0])
        return Trained(scorer, limits, answers)

    def _out_of_fold(
        self,
        data: TrainingSet,
        folds: Folds,
        used: int,
        seed: int,
        jobs: int | None,
        progress: Progress,
    ) -> tuple[np.ndarray, Ranking]:
        """The documents of the first `used` folds, and their best labels."""
        advance = counting(progress, "Cross-validating", used)

        def fit_fold(mask: np.ndarray) -> DenseScorer:
            found = self._scorer(data.take(np.flatnonzero(mask)), seed, 1, no_progress)
            advance(1)
            return found

        scorers = thread_map(fit_fold, folds.training_masks()[:used], jobs)

        def answer(fold: int, documents: np.ndarray) -> tuple[np.ndarray, ...]:
            ranking = scorers[fold].rank(data.rows.take(documents), data.targets.width)
            passing = ranking.scores > ranking.thresholds
            return ranking.take(passing_first(ranking, passing, KEPT_LABELS))[:3]

        held = np.flatnonzero(folds.fold_of < used)
        documents, *ranking = folds.out_of_fold(answer, held, jobs, progress)
        return documents, Ranking(*ranking)

    def _scorer(
        self, data: TrainingSet, seed: int, jobs: int | None, progress: Progress
    ) -> DenseScorer:
        # The estimators' defaults are for sparse text features; the paper's suit dense attributes.
        as_published = self.published or data.dense_width == data.rows.width
        options = (PUBLISHED_OPTIONS.get(self.name, {}) if as_published else {}) | self.options
        estimator = make_estimator(self.name, seed=seed, ensemble=self.ensemble, **options)
        return estimator.fit(data.rows, data.targets, jobs=jobs, progress=progress).fitted_
