"""Several learners on the same folds, and the tests of their differences."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from textcat.evaluation.significance import PairedTest, paired_tests, total_order
from textcat.jobs.cross_validation import (
    TIMES,
    Dataset,
    Figures,
    LearnerRun,
    cross_validate,
    deviations,
    means,
)
from textcat.progress import Progress, no_progress
from textcat.training.settings import Settings, choose_settings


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


def settings_of(learners: Iterable[str], preset: str, seed: int) -> dict[str, Settings]:
    return {name: choose_settings(preset, learner=name, seed=seed) for name in learners}


def compare_learners(
    dataset: Dataset,
    plans: Mapping[str, Settings],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    runs = [LearnerRun("", name, settings) for name, settings in plans.items()]
    results = cross_validate({"": dataset}, runs, jobs, scheduler, progress)
    return Comparison(dict(zip(plans, results, strict=True)))
