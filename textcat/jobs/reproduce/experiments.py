"""The paper's two experiments: their data, and each learner's settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from textcat.corpus.corpus import Corpus
from textcat.corpus.options import ReadOptions, Subset
from textcat.corpus.read import read_corpus
from textcat.errors import CorpusError
from textcat.jobs.cross_validation import Dataset
from textcat.progress import Progress
from textcat.training.settings import Settings, choose_settings

YEAST_ATTRIBUTES, YEAST_LABELS = 103, 14

# What the paper has, where `--preset paper` limits the cost of a wide corpus.
PAPER_OPTIONS: dict[str, dict[str, Any]] = {
    "bpmll": {"max_hidden": None},
    "basicbp": {"max_hidden": None, "epochs": 1500},
    "boostexter": {"max_work": None},
    "adtboost": {"max_work": None},
}
LITERAL_PENALTY = 0.1


class Reduction(NamedTuple):
    """Cheaper settings than the paper's."""

    options: dict[str, Any]
    text: str


class Experiment(NamedTuple):
    read: Callable[[Path, Progress], dict[str, Corpus]]
    folds: int
    reductions: dict[str, Reduction]  # by learner


def _read_yeast(path: Path, progress: Progress) -> dict[str, Corpus]:
    # A folder may hold Mulan's other sets too.
    file = path / "yeast.arff" if (path / "yeast.arff").is_file() else path
    corpus = read_corpus(file, progress=progress)
    if (len(corpus.feature_names), len(corpus.label_names)) != (YEAST_ATTRIBUTES, YEAST_LABELS):
        raise CorpusError(
            f"{file} is not the Yeast set, which has {YEAST_ATTRIBUTES} attributes and "
            f"{YEAST_LABELS} labels; name Mulan's yeast.arff, or use textcat compare"
        )
    return {"yeast": corpus}


def _read_reuters(path: Path, progress: Progress) -> dict[str, Corpus]:
    return {
        subset: read_corpus(path, options=ReadOptions(subset=subset), progress=progress)
        for subset in get_args(Subset)
        if subset.startswith("first")
    }


EXPERIMENTS = {
    "yeast": Experiment(
        _read_yeast, 10, {"basicbp": Reduction({"epochs": 100}, "100 epochs, not 1,500")}
    ),
    "reuters": Experiment(
        _read_reuters,
        3,
        {
            "basicbp": Reduction(
                {"epochs": 100, "max_hidden": 192},
                "100 epochs, not 1,500; 192 hidden units, not four for each word",
            )
        },
    ),
}


@dataclass(frozen=True)
class Reproduction:
    """One of EXPERIMENTS, with the user's choices about how to run it."""

    experiment: str
    seed: int = 0
    literal: bool = False  # raw counts, and the penalty as printed
    full: bool = False  # no reduced settings

    def datasets(self, path: Path, progress: Progress) -> dict[str, Dataset]:
        experiment = EXPERIMENTS[self.experiment]
        # The paper deals its folds at random, so here duplicates may straddle them too.
        return {
            name: Dataset.of(corpus, experiment.folds, self.seed, group_duplicates=False)
            for name, corpus in experiment.read(path, progress).items()
        }

    def reduction(self, learner: str) -> Reduction | None:
        return None if self.full else EXPERIMENTS[self.experiment].reductions.get(learner)

    def settings(self, learner: str) -> Settings:
        """`learner` may also be "default", for that preset as it comes."""
        if learner == "default":
            return choose_settings(seed=self.seed)
        options = dict(PAPER_OPTIONS.get(learner, {}))
        if reduction := self.reduction(learner):
            options |= reduction.options
        if self.literal and learner in ("bpmll", "basicbp"):
            options["penalty"] = LITERAL_PENALTY
        paper = choose_settings("paper", learner=learner, learner_options=options, seed=self.seed)
        return replace(paper, features=replace(paper.features, unit_length=not self.literal))
