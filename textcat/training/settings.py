"""Everything that can be chosen about training. A preset is one frozen value of it."""

from dataclasses import dataclass, field
from typing import Any

from textcat.features.fitting import FeatureSettings
from textcat.learners.variant import NetworkSettings


@dataclass(frozen=True)
class StageSettings:
    """The fold networks, and the decision stage on their out-of-fold scores."""

    folds: int = 4
    small_folds: int = 8  # for a small corpus, where every document left out is missed
    candidates: int = 12
    linear: bool = True
    linear_cost: float = 0.012
    term_weights: float = 1.9  # how far a feature's leaning to a label raises that cost
    dense_cost: float = 0.3  # of features that every document has, which lean to no label
    shortlist: int = 32  # a label's linear model learns from the documents that rank it this high
    co_occurrence: bool = True
    label_names: bool = True
    hidden: int = 24  # units of the judge; with 0 it is a logistic regression
    updates: int = 600  # of the judge's weights
    judges: int = 1  # for each half of the documents
    corrections: bool = True  # each label's own, to the judge's log-odds
    watched_labels: int = 0  # how many of the commonest labels those depend on
    macro_weight: float = 0.2  # the cuts aim at micro-F1 plus this much macro-F1


@dataclass(frozen=True)
class Settings:
    preset: str = "default"
    seed: int = 0
    features: FeatureSettings = field(default_factory=FeatureSettings)
    scale_numbers: bool = True
    learner: str = "bpmll"
    learner_options: dict[str, Any] = field(default_factory=dict)
    ensemble: int = 1
    optimize: str = "micro"
    trials: int = 0  # of other settings, on training folds
    network: NetworkSettings = field(default_factory=NetworkSettings)
    stage: StageSettings | None = field(default_factory=StageSettings)  # None: BP-MLL as published

    @property
    def staged(self) -> bool:
        return self.learner == "bpmll" and self.stage is not None


PRESETS = {
    "default": Settings(),
    "fast": Settings(
        "fast",
        features=FeatureSettings(most_features=10_000),
        network=NetworkSettings(hidden=32, steps=15_000, label_steps=20, least_epochs=1),
        stage=StageSettings(folds=3, small_folds=4, candidates=8, shortlist=8, hidden=0),
    ),
    "best": Settings(
        "best",
        features=FeatureSettings(most_features=50_000),
        trials=40,
        ensemble=2,
        network=NetworkSettings(hidden=96),
        stage=StageSettings(
            folds=8,
            small_folds=16,
            candidates=16,
            hidden=32,
            updates=1200,
            judges=4,
            watched_labels=96,
            macro_weight=0.1,
        ),
    ),
    "paper": Settings(
        "paper",
        features=FeatureSettings(
            stoplist="smart",
            weighting="counts",
            min_df=1,
            keep_top=0.02,
            least_features=100,
            symbols=False,
            stems=False,
            pairs=0,
            lead=0,
            grams=0,
        ),
        scale_numbers=False,
        stage=None,
    ),
}
