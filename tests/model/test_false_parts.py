"""Files whose checksum is right and whose parts disagree. Compiled loops check no index."""

import dataclasses

import numpy as np
import pytest

from textcat import TextcatError
from textcat.features.rows import Rows
from textcat.learners.catalog import LEARNERS
from textcat.learners.stacking.base_models import WeightTable
from textcat.model.file import load_model, save_model
from textcat.training.settings import choose_settings
from textcat.training.train import fit


def changed(value, path, change):
    """A copy with one field changed."""
    name, _, rest = path.partition(".")
    old = getattr(value, name)
    new = {name: changed(old, rest, change) if rest else change(old)}
    return value._replace(**new) if isinstance(value, tuple) else dataclasses.replace(value, **new)


def shortened(table):
    return WeightTable(table.codes[:3], table.scales[:3], table.checksums[:3], table.width)


def far_columns(table):
    height = len(table.codes)
    columns = np.full(height, 2**30, np.int32)
    return Rows(np.arange(height + 1), columns, np.ones(height, np.float32), table.width)


FALSE_PARTS = {
    "scorer.base.network.inputs": shortened,
    "scorer.base.svm.weights": far_columns,
    "scorer.base.names.cues": lambda cues: dataclasses.replace(cues, starts=cues.starts + 99),
    "scorer.base.label_counts": lambda counts: counts[:1],
    "scorer.base.candidate_count": lambda _: -1,
    "scorer.corrections.biases": lambda biases: biases[:1],
    "featurizer.config.gram_lengths": lambda _: (-(10**8), -(10**8)),
    "featurizer.config.weights": lambda weights: weights[:2],
    "featurizer.keys": lambda keys: keys.astype(np.int64),
    "featurizer.rarity.rarities": lambda rarities: rarities[:1],
    "labels": lambda labels: labels[:1],
    "featurizer.config.lead_length": lambda _: "forty",
    "featurizer.config.symbols": lambda _: np.ones(2),
    "featurizer.rarity.limits": lambda limits: limits[1:],
    "featurizer.lexicon.terms": lambda terms: terms.astype(np.float64),
    "precision_curves.topics.shares": lambda shares: shares[1:],
    "precision_curves.topics.confidences": lambda confidences: confidences[None],
    "limits": lambda _: None,
    "limits.most": lambda _: 1.5,
}


@pytest.mark.parametrize("part", FALSE_PARTS)
def test_parts_that_do_not_fit_are_refused_on_loading(sample_model, tmp_path, part):
    save_model(changed(load_model(sample_model), part, FALSE_PARTS[part]), tmp_path / "false")
    with pytest.raises(TextcatError, match="damaged"):
        load_model(tmp_path / "false")


@pytest.mark.parametrize("name", ["Popen", "Scorer", "limits", "os.system", ""])
def test_only_a_models_own_classes_are_built(sample_model, tmp_path, name):
    stranger = {"part": name}
    save_model(changed(load_model(sample_model), "scorer", lambda _: stranger), tmp_path / "false")
    with pytest.raises(TextcatError, match="damaged"):
        load_model(tmp_path / "false")


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_array_of_a_papers_learner_is_checked(corpus, tmp_path, learner):
    model = fit(corpus.texts, corpus.labels, choose_settings("paper", learner=learner)).model
    arrays = [name for name, value in vars(model.scorer).items() if isinstance(value, np.ndarray)]
    assert arrays
    for name in arrays:
        for change in (lambda a: a[..., None], lambda a: None, lambda a: a[1:]):
            save_model(changed(model, f"scorer.{name}", change), tmp_path / "false")
            with pytest.raises(TextcatError, match="damaged"):
                load_model(tmp_path / "false")
