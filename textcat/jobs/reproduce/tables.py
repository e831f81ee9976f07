"""The paper's tables: published beside measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from textcat.evaluation.metrics import PAPER_METRICS
from textcat.jobs.compare import Comparison
from textcat.jobs.cross_validation import Dataset, Entry, cross_validate
from textcat.jobs.figures import Figures, deviations, gather, means
from textcat.jobs.reproduce.experiments import Request
from textcat.jobs.reproduce.published import read_published
from textcat.progress import Progress, no_progress

MEAN = "mean"


class Row(NamedTuple):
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
class Tables:
    rows: list[Row]
    notes: list[str]

    @property
    def has_several_sets(self) -> bool:
        return self.rows[0].dataset != self.rows[-1].dataset

    def mean_rows(self) -> list[Row]:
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

    def _rows_of(self, learner: str) -> list[Row]:
        return [row for row in self.rows if row.learner == learner]


def reproduce_tables(
    request: Request,
    datasets: Mapping[str, Dataset],
    learners: Sequence[str],
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Tables:
    published = read_published(request.experiment)
    entries = [Entry(name, one, request.settings(one)) for name in datasets for one in learners]
    results = cross_validate(datasets, entries, jobs, progress=progress)
    rows = []
    for (name, learner, _), figures in zip(entries, results, strict=True):
        reduction = request.reduction(learner)
        printed = published.figures.get((name, learner))
        rows.append(Row(name, learner, printed, figures, reduction.text if reduction else None))

    reduced = {row.learner: row.reduced for row in rows if row.reduced}
    notes = [f"{learner} ran at reduced settings: {text}." for learner, text in reduced.items()]
    if spread := published.figures.get((f"{request.experiment} deviation", "bpmll")):
        notes.append(f"BP-MLL's published deviations: {', '.join(map(str, spread.values()))}.")
    sizes = [len(dataset.labels) for dataset in datasets.values()]
    paper_sizes = [published.documents[name] for name in datasets]
    if sizes != paper_sizes:
        notes.append(
            f"The data is not identical to the paper's: {_span(sizes)} documents here, "
            f"{_span(paper_sizes)} there."
        )
    if request.experiment == "reuters":
        notes.append("The paper does not list its nine categories; these are a close reading.")
    return Tables(rows, notes)


def _span(sizes: Sequence[int]) -> str:
    return " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
