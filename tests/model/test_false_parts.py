"""Files whose checksum is right and whose parts disagree. Compiled loops check no index."""

import copy
import dataclasses

import numpy as np
import pytest

from textcat import TextcatError
from textcat.features.rows import Rows
from textcat.learners.fitted.weights import WeightTable
from textcat.model.file import load_model, save_model


def changed(value, path, change):
    """A copy with one field changed, made without the checks of its constructor."""
    name, _, rest = path.partition(".")
    old, new = getattr(value, name), copy.copy(value)
    object.__setattr__(new, name, changed(old, rest, change) if rest else change(old))
    return new


def shortened(table):
    return WeightTable(table.codes[:3], table.scales[:3], table.checksums[:3], table.width)


def far_columns(table):
    height = len(table)
    columns = np.full(height, 2**30, np.int32)
    return Rows(np.arange(height + 1), columns, np.ones(height, np.float32), table.width)


FALSE_PARTS = {
    "scorer.witnesses.network.inputs": shortened,
    "scorer.witnesses.linear.weights": far_columns,
    "scorer.witnesses.names.cues": lambda cues: dataclasses.replace(cues, starts=cues.starts + 99),
    "scorer.witnesses.label_counts": lambda counts: counts[:1],
    "scorer.witnesses.candidate_count": lambda _: -1,
    "scorer.corrections.biases": lambda biases: biases[:1],
    "featurizer.recipe.gram_lengths": lambda _: (-(10**8), -(10**8)),
    "featurizer.recipe.weights": lambda weights: weights[:2],
    "featurizer.keys": lambda keys: keys.astype(np.int64),
    "featurizer.familiarity.rarities": lambda rarities: rarities[:1],
    "labels": lambda labels: labels[:1],
    "featurizer.recipe.lead_length": lambda _: "forty",
    "featurizer.recipe.symbols": lambda _: np.ones(2),
    "featurizer.familiarity.cuts": lambda cuts: cuts[1:],
    "featurizer.lexicon.terms": lambda terms: terms.astype(np.float64),
    "record.topics.shares": lambda shares: shares[1:],
    "record.topics.confidences": lambda confidences: confidences[None],
    "limits": lambda _: None,
    "limits.most": lambda _: 1.5,
}


@pytest.mark.parametrize("part", FALSE_PARTS)
def test_parts_that_do_not_fit_are_refused_on_loading(sample_model, tmp_path, part):
    save_model(changed(load_model(sample_model), part, FALSE_PARTS[part]), tmp_path / "false")
    with pytest.raises(TextcatError, match="damaged"):
        load_model(tmp_path / "false")


@pytest.mark.parametrize("name", ["Popen", "Scorer", "Shapes", "os.system", ""])
def test_only_a_models_own_classes_are_built(sample_model, tmp_path, name):
    stranger = dataclasses.make_dataclass(name, [])()
    save_model(changed(load_model(sample_model), "scorer", lambda _: stranger), tmp_path / "false")
    with pytest.raises(TextcatError, match="damaged"):
        load_model(tmp_path / "false")
