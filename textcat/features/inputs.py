"""What a model reads: texts, or the numeric rows of a corpus that has no text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from textcat.features.rows import Rows

if TYPE_CHECKING:
    from textcat.corpus.corpus import Corpus

Inputs = Sequence[str] | Rows


def inputs_of(corpus: "Corpus") -> Inputs:
    return corpus.texts if corpus.matrix is None else Rows.from_matrix(corpus.matrix)


def take_inputs(inputs: Inputs, indices: np.ndarray) -> Inputs:
    if isinstance(inputs, Rows):
        return inputs.take(indices)
    return [inputs[index] for index in indices.tolist()]


def slice_inputs(inputs: Inputs, part: slice) -> Inputs:
    return inputs.part(part) if isinstance(inputs, Rows) else inputs[part]
