"""The learners by name. Importing this imports none of them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textcat.errors import OptionError

if TYPE_CHECKING:
    from textcat.learners.estimator import Estimator

LEARNERS = {
    "bpmll": "textcat.learners.backprop:BPMLL",
    "basicbp": "textcat.learners.backprop:BasicBP",
    "boostexter": "textcat.learners.boosting:BoosTexter",
    "adtboost": "textcat.learners.boosting:ADTBoostMH",
    "ranksvm": "textcat.learners.ranksvm:RankSVM",
    "mlrs": "textcat.learners.mlrs:MLRS",
    "mlrs-lc": "textcat.learners.mlrs:MLRSLC",
    "svm": "textcat.learners.svm:BinarySVM",
}


def check_learner(name: str) -> None:
    if name not in LEARNERS:
        raise OptionError(f"there is no learner '{name}'; choose from {', '.join(LEARNERS)}")


def make_estimator(name: str, *, seed: int, ensemble: int = 1, **options: Any) -> Estimator:
    """`options` are the estimator's own parameters."""
    check_learner(name)
    module, class_name = LEARNERS[name].split(":")
    estimator = getattr(import_module(module), class_name)()
    parameters = estimator.get_params()
    if ensemble != 1:
        if "ensemble" not in parameters:
            raise OptionError(f"--ensemble averages networks, and {name} is not one; leave it out")
        options["ensemble"] = ensemble
    if unknown := sorted(options.keys() - parameters.keys()):
        raise OptionError(f"{name} has no setting '{unknown[0]}'; it has {', '.join(parameters)}")
    return estimator.set_params(**{"random_state": seed, **options})
