"""Training and testing learners fold by fold, and summing up their figures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np

from textcat.corpus.corpus import Corpus
from textcat.errors import CorpusError
from textcat.evaluation.copies import copy_groups
from textcat.evaluation.metrics import TOP_METRICS
from textcat.features.inputs import Inputs, inputs_of, take_inputs
from textcat.features.rows import Rows
from textcat.jobs.workers import run_tasks
from textcat.learners.folds import assign_folds
from textcat.model.evaluate import measure
from textcat.parallel import one_blas_thread
from textcat.progress import Progress, no_progress
from textcat.training.settings import Settings
from textcat.training.train import fit, label_names

TIMES = ("train_seconds", "test_seconds")

Figures = dict[str, list[float]]  # each metric's values over several folds, data sets or runs


@dataclass(frozen=True)
class Dataset:
    """A corpus dealt into folds, with nothing that a worker would have to read from a file."""

    inputs: Inputs
    labels: Sequence[tuple[str, ...]]
    names: tuple[str, ...]
    fold_of: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, folds: int, seed: int, group_duplicates: bool = True) -> Dataset:
        label_names([corpus.label_names])
        inputs = inputs_of(corpus)
        inputs = inputs if isinstance(inputs, Rows) else list(inputs)
        groups = copy_groups(inputs) if group_duplicates else None
        fold_of = assign_folds(len(corpus), folds, seed, groups)
        if (distinct := len(np.unique(fold_of))) < folds:
            raise CorpusError(
                f"{folds} folds need {folds} different documents, and the corpus has {distinct}; "
                "add documents, or lower --folds"
            )
        return cls(inputs, list(corpus.labels), corpus.label_names, fold_of)

    @property
    def folds(self) -> int:
        return int(self.fold_of.max()) + 1

    def sides(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The documents to train on, and those to test on."""
        return np.flatnonzero(self.fold_of != fold), np.flatnonzero(self.fold_of == fold)

    def part(self, chosen: np.ndarray) -> tuple[Inputs, list[tuple[str, ...]]]:
        return take_inputs(self.inputs, chosen), [self.labels[index] for index in chosen.tolist()]


class LearnerRun(NamedTuple):
    """A learner on a data set."""

    dataset: str
    name: str
    settings: Settings


def cross_validate(
    datasets: Mapping[str, Dataset],
    runs: Sequence[LearnerRun],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Figures]:
    """Each run's metrics and TIMES, fold by fold. Only the times depend on who runs them."""
    # Fold by fold, so that a learner which refuses the corpus does so early.
    trials = sorted(
        (fold, place)
        for place, run in enumerate(runs)
        for fold in range(datasets[run.dataset].folds)
    )
    tasks = [(runs[place], fold) for fold, place in trials]
    if not scheduler:
        for run in runs:
            _warm_up(run, datasets[run.dataset])  # forked workers start warm
    outcomes = run_tasks(_run_fold, datasets, tasks, "Cross-validating", jobs, progress, scheduler)
    by_run: list[list[dict[str, float]]] = [[] for _ in runs]
    for (_, place), figures in zip(trials, outcomes, strict=True):
        by_run[place].append(figures)
    return list(map(gather, by_run))


def gather(samples: Iterable[Mapping[str, float]]) -> Figures:
    figures: Figures = {}
    for sample in samples:
        for name, value in sample.items():
            figures.setdefault(name, []).append(value)
    return figures


def means(figures: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {name: float(np.mean(values)) for name, values in figures.items()}


def deviations(figures: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {name: float(np.std(values, ddof=1)) for name, values in figures.items()}


def _run_fold(datasets: Mapping[str, Dataset], task: tuple[LearnerRun, int]) -> dict[str, float]:
    run, fold = task
    dataset = datasets[run.dataset]
    training, test = map(dataset.part, dataset.sides(fold))
    _warm_up(run, dataset)
    start = perf_counter()
    try:
        model = fit(*training, run.settings, names=dataset.names, jobs=1).model
    except CorpusError as error:
        raise CorpusError(f"{run.name}, fold {fold + 1}: {error}") from None
    trained = perf_counter()
    with one_blas_thread():
        figures = measure(model, *test, jobs=1).overall()
    for name in ("documents", *TOP_METRICS):
        del figures[name]
    return figures | dict(zip(TIMES, (trained - start, perf_counter() - trained), strict=True))


_warm: set[tuple[str, bool]] = set()


def _warm_up(run: LearnerRun, dataset: Dataset) -> None:
    """Import and compile before the clock starts, or a worker's first fold would pay for it."""
    numeric = isinstance(dataset.inputs, Rows)
    if (run.name, numeric) in _warm:
        return
    inputs = Rows.from_dense(np.tile(np.eye(2), (4, 1))) if numeric else ["xa xb", "xc xd"] * 4
    labels = [["a"], ["b"]] * 4
    measure(fit(inputs, labels, run.settings, jobs=1).model, inputs, labels, jobs=1)
    _warm.add((run.name, numeric))
