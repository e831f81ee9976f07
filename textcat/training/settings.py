"""Everything that can be chosen about training: the presets, and a user's changes to them."""

import os
from dataclasses import asdict, dataclass, field, replace
from numbers import Integral
from typing import Any

from textcat.errors import OptionError
from textcat.features.fitting import FeatureSettings
from textcat.learners.catalog import check_learner
from textcat.learners.interface import Learner
from textcat.learners.papers import PaperLearner
from textcat.learners.stacking.hyperparameters import NetworkSettings, RerankerSettings, SVMSettings
from textcat.learners.stacking.learner import StackingLearner

CHOICES = {"optimize": ("micro", "macro"), "weighting": ("counts", "tfidf")}
WHOLE_NUMBERS = {"seed": 0, "trials": 0, "ensemble": 1, "min_df": 1}
FEATURE_OPTIONS = ("stoplist", "weighting", "min_df", "keep_top", "encoder", "teacher")
# The weight of macro-F1 beside micro-F1 under `--optimize macro`.
MACRO_FIRST = 3.0


@dataclass(frozen=True)
class Settings:
    preset: str = "default"
    seed: int = 0
    features: FeatureSettings = field(default_factory=FeatureSettings)
    scale_numbers: bool = True
    learner: Learner = field(default_factory=StackingLearner)
    optimize: str = "micro"
    trials: int = 0  # of other settings, on training folds

    def as_json(self) -> dict[str, Any]:
        found, learner = asdict(self), self.learner
        named = {"learner": learner.name, "ensemble": learner.ensemble}
        return found | named | {"hyperparameters": found["learner"]}


PRESETS = {
    "default": Settings(),
    "fast": Settings(
        "fast",
        features=FeatureSettings(most_features=10_000),
        learner=StackingLearner(
            folds=3,
            small_folds=4,
            network=NetworkSettings(hidden=32, steps=15_000, label_steps=20, least_epochs=1),
            svm=SVMSettings(shortlist=8),
            reranker=RerankerSettings(candidates=8, hidden=0),
        ),
    ),
    "best": Settings(
        "best",
        features=FeatureSettings(most_features=50_000),
        learner=StackingLearner(
            folds=8,
            small_folds=16,
            ensemble=2,
            distil=False,
            network=NetworkSettings(hidden=96),
            reranker=RerankerSettings(
                candidates=16,
                hidden=32,
                updates=1200,
                ensemble=4,
                context_labels=96,
                macro_weight=0.1,
            ),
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
            codes=False,
            respell=False,
            names=False,
            pairs=0,
            lead=0,
            grams=0,
        ),
        scale_numbers=False,
        learner=PaperLearner(),
    ),
}


def choose_settings(preset: str = "default", **options: Any) -> Settings:
    """A preset with a user's options. One that is None stays as the preset has it."""
    given = {name: value for name, value in options.items() if value is not None}
    _check_values({"preset": preset, **given})
    settings = PRESETS[preset]
    features = {name: given.pop(name) for name in FEATURE_OPTIONS if name in given}
    for name in features.keys() & {"stoplist", "encoder", "teacher"}:
        features[name] = os.fspath(features[name])
    if "keep_top" in features:
        features["least_features"] = 1

    # The name `bpmll` is for the preset's own network: the published one, or the main model.
    check_learner(name := given.pop("learner", "bpmll"))
    learner: Any = settings.learner if name == "bpmll" else PaperLearner(name, preset == "paper")
    learner = replace(learner, ensemble=given.pop("ensemble", learner.ensemble))
    if isinstance(learner, PaperLearner):
        if given.get("optimize", "micro") != "micro":
            raise OptionError(
                "--optimize sets the main model's thresholds, and the papers' learners have their "
                "own; leave out --optimize, or --learner and --preset paper"
            )
        if given.setdefault("trials", 0):
            raise OptionError("--trials tunes the default learner; leave it out, or --learner")
        if features.get("teacher"):
            raise OptionError("--teacher teaches the default learner; leave it out, or --learner")
        features["names"] = False
        learner = replace(learner, options=given.pop("learner_options", {}))
    elif given.get("optimize") == "macro":
        learner = replace(learner, reranker=replace(learner.reranker, macro_weight=MACRO_FIRST))
    if unknown := sorted(given.keys() - {"seed", "optimize", "trials"}):
        raise OptionError(f"there is no training option '{unknown[0]}'")
    return replace(
        settings, features=replace(settings.features, **features), learner=learner, **given
    )


def _check_values(given: dict[str, Any]) -> None:
    for name, allowed in {"preset": PRESETS, **CHOICES}.items():
        if (value := given.get(name)) not in (None, *allowed):
            raise OptionError(f"there is no {name} '{value}'; choose from {', '.join(allowed)}")
    for name, least in WHOLE_NUMBERS.items():
        if not isinstance(value := given.get(name, least), Integral) or int(value) < least:
            raise OptionError(f"--{name.replace('_', '-')} must be a whole number from {least}")
    if not 0 < given.get("keep_top", 1) < float("inf"):
        raise OptionError("--keep-top must be above 0")
