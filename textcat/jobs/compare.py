"""Cross-validating several learners on the same folds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from textcat.corpus.corpus import Corpus
from textcat.errors import CorpusError
from textcat.evaluation.folds import assign_folds
from textcat.evaluation.significance import PairedTest, paired_tests, total_order
from textcat.features.inputs import Inputs, inputs_of, take_inputs
from textcat.features.rows import Rows
from textcat.jobs.workers.mapping import map_tasks
from textcat.model.evaluate import tally_model
from textcat.parallel import Progress, counting, no_progress, one_blas_thread
from textcat.training.duplicates import duplicate_groups
from textcat.training.fit import fit_model
from textcat.training.settings import Settings
from textcat.training.train import check_learnable

Outcome = TypeVar("Outcome")

Figures = dict[str, list[float]]
"""Each metric and each of the TIMES: one value for each fold."""

TIMES = ("train_seconds", "test_seconds")


@dataclass(frozen=True)
class Dataset:
    """A corpus dealt into folds, with nothing that a worker would have to read from a file."""

    inputs: Inputs
    labels: Sequence[tuple[str, ...]]
    names: tuple[str, ...]
    fold_of: np.ndarray

    @classmethod
    def of(cls, corpus: Corpus, folds: int, seed: int, group_duplicates: bool = True) -> "Dataset":
        check_learnable(corpus.label_names)
        inputs = inputs_of(corpus)
        inputs = inputs if isinstance(inputs, Rows) else list(inputs)
        groups = duplicate_groups(inputs) if group_duplicates else None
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


class Entry(NamedTuple):
    """A learner on a data set."""

    dataset: str
    name: str
    settings: Settings


@dataclass(frozen=True)
class Comparison:
    figures: dict[str, Figures]  # by learner

    @property
    def tests(self) -> list[PairedTest]:
        metrics = dict.fromkeys(name for own in self.figures.values() for name in own)
        return paired_tests(self.figures, [name for name in metrics if name not in TIMES])

    @property
    def order(self) -> dict[str, int]:
        return total_order(list(self.figures), self.tests)

    def as_json(self) -> dict[str, Any]:
        return {
            "learners": {
                learner: {"mean": means(own), "deviation": deviations(own), "folds": own}
                for learner, own in self.figures.items()
            },
            "tests": [test._asdict() for test in self.tests],
            "order": [{"learner": name, "points": points} for name, points in self.order.items()],
        }


def compare_learners(
    dataset: Dataset,
    plans: Mapping[str, Settings],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    entries = [Entry("", name, settings) for name, settings in plans.items()]
    results = cross_validate({"": dataset}, entries, jobs, scheduler, progress)
    return Comparison(dict(zip(plans, results, strict=True)))


def cross_validate(
    datasets: Mapping[str, Dataset],
    entries: Sequence[Entry],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> list[Figures]:
    """Each entry's figures. Only the times depend on `jobs` and `scheduler`."""
    # Fold by fold, so that a learner which refuses the corpus does so early.
    trials = sorted(
        (fold, place)
        for place, entry in enumerate(entries)
        for fold in range(datasets[entry.dataset].folds)
    )
    tasks = [(entries[place], fold) for fold, place in trials]
    if not scheduler:
        for entry in entries:
            _warm_up(entry)  # forked workers start warm
    outcomes = run_tasks(_run_fold, datasets, tasks, "Cross-validating", jobs, progress, scheduler)
    by_entry: list[list[dict[str, float]]] = [[] for _ in entries]
    for (_, place), figures in zip(trials, outcomes, strict=True):
        by_entry[place].append(figures)
    return list(map(gather, by_entry))


def run_tasks(
    function: Callable[[Any, Any], Outcome],
    shared: object,
    tasks: Sequence[object],
    activity: str,
    jobs: int | None,
    progress: Progress,
    scheduler: str | None = None,
) -> list[Outcome]:
    """All of a few tasks of unequal length, so no worker waits for another's to be collected."""
    advance, outcomes = counting(progress, activity, len(tasks)), []
    running = map_tasks(function, shared, tasks, jobs=jobs, scheduler=scheduler, ahead=len(tasks))
    with closing(running):
        for outcome in running:
            outcomes.append(outcome)
            advance(1)
    return outcomes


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


def _run_fold(datasets: Mapping[str, Dataset], task: tuple[Entry, int]) -> dict[str, float]:
    entry, fold = task
    dataset = datasets[entry.dataset]
    training, test = map(dataset.part, dataset.sides(fold))
    _warm_up(entry)
    start = perf_counter()
    try:
        model = fit_model(*training, entry.settings, names=dataset.names, jobs=1)
    except CorpusError as error:
        raise CorpusError(f"{entry.name}, fold {fold + 1}: {error}") from None
    trained = perf_counter()
    with one_blas_thread():
        figures = tally_model(model, *test, jobs=1)[1].overall()
    del figures["documents"]
    return figures | dict(zip(TIMES, (trained - start, perf_counter() - trained), strict=True))


_warm: set[str] = set()


def _warm_up(entry: Entry) -> None:
    """Import and compile before the clock starts, or a worker's first fold would pay for it."""
    if entry.name not in _warm:
        rows = Rows.from_matrix(np.eye(2).repeat(4, axis=0))
        fit_model(rows, [["a"]] * 4 + [["b"]] * 4, entry.settings, jobs=1)
        _warm.add(entry.name)
