"""The paper's tables: published beside measured."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from textcat.evaluation.metrics import PAPER_METRICS
from textcat.installation import bundled
from textcat.jobs.compare import Comparison
from textcat.jobs.cross_validation import (
    Dataset,
    Figures,
    LearnerRun,
    cross_validate,
    deviations,
    gather,
    means,
)
from textcat.jobs.reproduce.experiments import Reproduction
from textcat.progress import Progress, no_progress

MEAN = "mean"


class Published(NamedTuple):
    """One of the paper's result tables, which are kept in corpora/."""

    documents: dict[str, int]  # in each data set
    figures: dict[tuple[str, str], dict[str, float]]  # by data set and learner


def read_published(experiment: str) -> Published:
    lines = bundled(f"corpora/published-{experiment}.csv").read_text("utf-8").splitlines()
    published = Published({}, {})
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        published.documents[row["dataset"]] = int(row["documents"])
        figures = {metric: float(row[metric]) for metric in PAPER_METRICS if row[metric]}
        published.figures[row["dataset"], row["learner"]] = figures
    return published


class ResultRow(NamedTuple):
    dataset: str
    learner: str
    published: dict[str, float] | None  # None for a learner that is not in the paper
    figures: Figures  # over the folds; in a row of means, over the data sets
    reduced: str | None

    def as_json(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset,
            "learner": self.learner,
            "published": self.published,
            "measured": means(self.figures),
            "deviation": deviations(self.figures),
            "reduced": self.reduced,
        }


@dataclass(frozen=True)
class ResultTables:
    rows: list[ResultRow]
    notes: list[str]

    @property
    def has_several_sets(self) -> bool:
        return self.rows[0].dataset != self.rows[-1].dataset

    def mean_rows(self) -> list[ResultRow]:
        published = self._published_by_set()
        return [
            row._replace(
                dataset=MEAN,
                published=means(published[row.learner]) if row.published else None,
                figures=gather(means(own.figures) for own in self._rows_of(row.learner)),
            )
            for row in self.rows
            if row.dataset == self.rows[0].dataset
        ]

    def measured_comparison(self) -> Comparison:
        """As the paper tests: over the data sets if there are several, else over the folds."""
        rows = self.mean_rows() if self.has_several_sets else self.rows
        return Comparison(
            {row.learner: {name: row.figures[name] for name in PAPER_METRICS} for row in rows}
        )

    def published_comparison(self) -> Comparison:
        """The same tests on the published figures. One data set has none to test."""
        return Comparison(self._published_by_set() if self.has_several_sets else {})

    def _published_by_set(self) -> dict[str, Figures]:
        return {
            learner: gather(row.published or {} for row in self._rows_of(learner))
            for learner in dict.fromkeys(row.learner for row in self.rows if row.published)
        }

    def _rows_of(self, learner: str) -> list[ResultRow]:
        return [row for row in self.rows if row.learner == learner]


def reproduce_tables(
    reproduction: Reproduction,
    datasets: Mapping[str, Dataset],
    learners: Sequence[str],
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> ResultTables:
    published = read_published(reproduction.experiment)
    runs = [
        LearnerRun(name, one, reproduction.settings(one)) for name in datasets for one in learners
    ]
    results = cross_validate(datasets, runs, jobs, progress=progress)
    rows = []
    for (name, learner, _), figures in zip(runs, results, strict=True):
        reduction = reproduction.reduction(learner)
        printed = published.figures.get((name, learner))
        rows.append(
            ResultRow(name, learner, printed, figures, reduction.text if reduction else None)
        )

    reduced = {row.learner: row.reduced for row in rows if row.reduced}
    notes = [f"{learner} ran at reduced settings: {text}." for learner, text in reduced.items()]
    if spread := published.figures.get((f"{reproduction.experiment} deviation", "bpmll")):
        notes.append(f"BP-MLL's published deviations: {', '.join(map(str, spread.values()))}.")
    sizes = [len(dataset.labels) for dataset in datasets.values()]
    paper_sizes = [published.documents[name] for name in datasets]
    if sizes != paper_sizes:
        notes.append(
            f"The data is not identical to the paper's: {_span(sizes)} documents here, "
            f"{_span(paper_sizes)} there."
        )
    if reproduction.experiment == "reuters":
        notes.append("The paper does not list its nine categories; these are a close reading.")
    return ResultTables(rows, notes)


def _span(sizes: Sequence[int]) -> str:
    return " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
