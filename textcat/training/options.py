"""From a preset and a user's options to settings."""

import os
from dataclasses import fields, replace
from numbers import Integral
from typing import Any

from textcat.errors import OptionError
from textcat.learners.catalog import check_learner
from textcat.training.settings import PRESETS, Settings

CHOICES = {"optimize": ("micro", "macro"), "weighting": ("counts", "tfidf")}
WHOLE_NUMBERS = {"seed": 0, "trials": 0, "ensemble": 1, "min_df": 1}
FEATURE_OPTIONS = ("stoplist", "weighting", "min_df", "keep_top", "encoder", "label_descriptions")


def choose_settings(preset: str = "default", **options: Any) -> Settings:
    """A preset with a user's options. One that is None stays as the preset has it."""
    given = {name: value for name, value in options.items() if value is not None}
    for name, allowed in {"preset": PRESETS, **CHOICES}.items():
        if (value := {"preset": preset, **given}.get(name)) not in (None, *allowed):
            raise OptionError(f"there is no {name} '{value}'; choose from {', '.join(allowed)}")
    for name, least in WHOLE_NUMBERS.items():
        if not isinstance(value := given.get(name, least), Integral) or int(value) < least:
            raise OptionError(f"--{name.replace('_', '-')} must be a whole number from {least}")
    if not 0 < given.get("keep_top", 1) < float("inf"):
        raise OptionError("--keep-top must be above 0")
    if not isinstance(given.get("label_descriptions", {}), dict):
        raise OptionError("label_descriptions must be a dict from label to description")
    features = {name: given.pop(name) for name in FEATURE_OPTIONS if name in given}
    for name in features.keys() & {"stoplist", "encoder"}:
        features[name] = os.fspath(features[name])
    if "keep_top" in features:
        features["least_features"] = 1
    if unknown := sorted(given.keys() - {field.name for field in fields(Settings)}):
        raise OptionError(f"there is no training option '{unknown[0]}'")
    settings = replace(PRESETS[preset], **given)
    check_learner(settings.learner)
    if not settings.staged:
        settings = replace(settings, trials=0, ensemble=given.get("ensemble", 1))
    if settings.optimize != "micro" and not settings.staged:
        raise OptionError(
            "--optimize sets the decision stage's thresholds, and the papers' learners have their "
            "own; leave out --optimize, or --learner and --preset paper"
        )
    if given.get("trials") and not settings.staged:
        raise OptionError("--trials tunes the default learner; leave it out, or --learner")
    if "label_descriptions" in features and not features.get("encoder"):
        raise OptionError("--label-descriptions are read by an encoder; add --encoder NAME")
    return replace(settings, features=replace(settings.features, **features))
