"""Telling when a text is unlike anything in training."""

from dataclasses import dataclass

import numpy as np

from textcat.features.vectorizer import Features


@dataclass(frozen=True)
class Familiarity:
    def is_strange(self, features: Features) -> np.ndarray:
        raise NotImplementedError
