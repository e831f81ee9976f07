"""The baseline: scikit-learn's linear SVM, once for each label."""

import warnings
from dataclasses import dataclass
from threading import Lock
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from textcat.features.rows import Rows
from textcat.learners.estimator import POSITIVE, Estimator, Range, stored
from textcat.learners.scorers import Hyperplanes
from textcat.progress import Progress

# liblinear has one random generator for the whole process, which threads would scramble.
LIBLINEAR = Lock()


@dataclass(kw_only=True, eq=False, repr=False)
class BinarySVM(Estimator):
    """`LinearSVC` as it comes. A label that never varies in training scores 1 or -1 throughout."""

    ranges: ClassVar[dict[str, Range]] = {"C": POSITIVE}

    C: float = 1.0
    random_state: int | None = 0

    def _learn(self, rows: Rows, labels: Rows, jobs: int | None, progress: Progress) -> Hyperplanes:
        matrix, carriers = rows.to_scipy().astype(np.float64), labels.to_scipy().tocsc()
        weights, bias = [], np.zeros(labels.width, np.float32)
        for label in range(labels.width):
            progress("Training", label, labels.width)
            normal, bias[label] = self._separate(matrix, carriers[:, [label]].toarray()[:, 0] > 0)
            weights.append(sparse.csr_array(normal, dtype=np.float32))
        return Hyperplanes(stored(sparse.vstack(weights).T), bias)

    def _separate(self, matrix: Any, targets: np.ndarray) -> tuple[np.ndarray, float]:
        if targets.all() or not targets.any():
            return np.zeros((1, matrix.shape[1])), 1 if targets[0] else -1
        with LIBLINEAR, warnings.catch_warnings():
            # Its advice names a setting that the baseline leaves as it comes.
            warnings.simplefilter("ignore", ConvergenceWarning)
            machine = LinearSVC(C=self.C, random_state=self.random_state).fit(matrix, targets)
        return machine.coef_, machine.intercept_[0]
