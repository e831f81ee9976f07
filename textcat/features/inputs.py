"""What a model reads: texts, or the numeric rows of a corpus that has no text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import orjson

from textcat.features.rows import Rows
from textcat.parallel import slices

if TYPE_CHECKING:
    from textcat.corpus.corpus import Corpus

Inputs = Sequence[str] | Rows


def inputs_of(corpus: Corpus) -> Inputs:
    return corpus.texts if corpus.matrix is None else Rows.from_matrix(corpus.matrix)


def take_inputs(inputs: Inputs, indices: np.ndarray) -> Inputs:
    if isinstance(inputs, Rows):
        return inputs.take(indices)
    return [inputs[index] for index in indices.tolist()]


def slice_inputs(inputs: Inputs, part: slice) -> Inputs:
    return inputs.part(part) if isinstance(inputs, Rows) else inputs[part]


def fingerprint(inputs: Inputs, labels: Sequence[Sequence[str]]) -> str:
    """Tells one corpus from another without keeping any of it."""
    import hashlib

    digest = hashlib.sha256(orjson.dumps([sorted(some) for some in labels]))
    if isinstance(inputs, Rows):
        for array in (inputs.starts, inputs.columns, inputs.values):
            digest.update(array.data)
    else:
        for part in slices(len(inputs), 1000):
            digest.update("\0".join([*inputs[part], ""]).encode("utf-8", "surrogatepass"))
    return digest.hexdigest()
