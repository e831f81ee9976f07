"""What a model needs from any learner."""

from typing import Protocol

import numpy as np

from textcat.features.rows import Rows


class Scorer(Protocol):
    """A frozen dataclass that the model file stores field by field.

    Fields are arrays, JSON scalars, None, other such dataclasses, or tuples of these.
    """

    def scores(self, rows: Rows) -> np.ndarray:
        """Documents by labels; higher is likelier."""

    def thresholds(self, scores: np.ndarray) -> np.ndarray:
        """Cuts that broadcast against `scores`: a label is assigned above its cut."""
