"""The paper's two studies of BP-MLL's training: by epoch, and over restarts."""

from itertools import product
from typing import NamedTuple

import numpy as np

from textcat.evaluation.metrics import PAPER_METRICS, Metrics
from textcat.features.rows import Rows
from textcat.jobs.cross_validation import Dataset, gather, means
from textcat.jobs.workers import run_tasks
from textcat.learners.backprop import BPMLL, Descent
from textcat.learners.interface import DenseScorer
from textcat.learners.papers import PaperLearner
from textcat.learners.ranking import Limits
from textcat.model.evaluate import targets_of
from textcat.model.model import Model
from textcat.parallel import one_blas_thread
from textcat.progress import Progress, no_progress
from textcat.training.prepare import Examples, Preparer
from textcat.training.settings import Settings

HIDDEN_RATIOS = (0.2, 0.4, 0.6, 0.8, 1.0)
EPOCHS_MEASURED = (1, 2, 5, *range(10, 101, 10))
RESTART_TRAINING, RESTART_TEST = 1000, 500
RESTART_EPOCHS = 200
LEAST_FALL = 1e-6  # a restart stops when its error falls by no more than this share

Record = dict[str, float]


class TrainTestSplit(NamedTuple):
    """Feature rows and targets on both sides of a split, and the network's settings."""

    rows: Rows
    labels: Rows
    test_rows: Rows
    test_targets: Rows
    estimator: BPMLL

    @classmethod
    def of(
        cls, dataset: Dataset, settings: Settings, kept: np.ndarray, held: np.ndarray
    ) -> TrainTestSplit:
        (inputs, labels), (test_inputs, test_labels) = dataset.part(kept), dataset.part(held)
        numbers = {name: number for number, name in enumerate(dataset.names)}
        targets, test_targets = (
            targets_of(x, numbers, len(numbers)) for x in (labels, test_labels)
        )
        examples = Examples(inputs, targets, dataset.names)
        featurizer, _, data, _ = Preparer(1, no_progress, {}).prepare(examples, settings)
        assert isinstance(settings.learner, PaperLearner)
        estimator = BPMLL(**settings.learner.options, random_state=settings.seed)
        model = Model(dataset.names, featurizer, DenseScorer(), Limits())
        return cls(data.rows, targets, model.features(test_inputs).rows, test_targets, estimator)

    def start(self, **changes: float) -> Descent:
        return Descent(BPMLL(**self.estimator.get_params() | changes), self.rows, self.labels)

    def answers(self, descent: Descent) -> tuple[np.ndarray, np.ndarray]:
        """The test documents' scores and thresholds."""
        with one_blas_thread():
            networks = descent.fitted()
            scores = networks.scores(self.test_rows)
            return scores, networks.thresholds(scores)

    def grade(self, scores: np.ndarray, thresholds: np.ndarray) -> Record:
        metrics = Metrics(self.labels.width)
        metrics.add(self.test_targets, scores, scores > thresholds)
        figures = metrics.overall()
        return {name: figures[name] for name in PAPER_METRICS}


def epoch_curves(
    dataset: Dataset, settings: Settings, jobs: int | None, progress: Progress
) -> list[Record]:
    """For each hidden size and epoch, the training error and test metrics: means over the folds."""
    splits = [
        TrainTestSplit.of(dataset, settings, *dataset.sides(fold)) for fold in range(dataset.folds)
    ]
    tasks = list(product(HIDDEN_RATIOS, range(dataset.folds)))
    by_ratio: dict[float, list[list[Record]]] = {ratio: [] for ratio in HIDDEN_RATIOS}
    curves = run_tasks(_curve, splits, tasks, "Following epochs", jobs, progress)
    for (ratio, _), curve in zip(tasks, curves, strict=True):
        by_ratio[ratio].append(curve)
    return [
        {"hidden_ratio": ratio, "epoch": epoch, **means(gather(folds))}
        for ratio, own in by_ratio.items()
        for epoch, *folds in zip(EPOCHS_MEASURED, *own, strict=True)
    ]


def _curve(splits: list[TrainTestSplit], task: tuple[float, int]) -> list[Record]:
    ratio, fold = task
    split, curve = splits[fold], []
    descent = split.start(hidden_ratio=ratio)
    for epoch in range(1, EPOCHS_MEASURED[-1] + 1):
        error = descent.run_epoch()
        if epoch in EPOCHS_MEASURED:
            figures = split.grade(*split.answers(descent))
            curve.append({"training_error": error + descent.penalty(), **figures})
    return curve


class Restarts(NamedTuple):
    runs: list[Record]
    ensemble: Record  # of all the runs' mean scores and thresholds


def restart_study(
    dataset: Dataset, settings: Settings, count: int, jobs: int | None, progress: Progress
) -> Restarts:
    """Many networks on one split, each from other first weights and until its error levels off."""
    order = np.random.default_rng(settings.seed).permutation(len(dataset.labels))
    held, rest = np.split(order, [min(RESTART_TEST, len(order) // 3)])
    split = TrainTestSplit.of(dataset, settings, rest[:RESTART_TRAINING], held)
    seeds = [settings.seed + number for number in range(count)]
    runs, scores, thresholds = zip(
        *run_tasks(_restart, split, seeds, "Restarting", jobs, progress), strict=True
    )
    return Restarts(list(runs), split.grade(np.mean(scores, axis=0), np.mean(thresholds, axis=0)))


def _restart(split: TrainTestSplit, seed: int) -> tuple[Record, np.ndarray, np.ndarray]:
    descent, errors = split.start(random_state=seed), [np.inf]
    while len(errors) <= RESTART_EPOCHS:
        errors.append(descent.run_epoch() + descent.penalty())
        if errors[-2] - errors[-1] <= LEAST_FALL * errors[-1]:
            break
    scores, thresholds = split.answers(descent)
    run = {"seed": seed, "epochs": len(errors) - 1, "training_error": errors[-1]}
    return run | split.grade(scores, thresholds), scores, thresholds
