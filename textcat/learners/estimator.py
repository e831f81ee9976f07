"""What makes each of the papers' learners a scikit-learn estimator."""

from contextlib import suppress
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from textcat.errors import CorpusError
from textcat.features.rows import Rows
from textcat.learners.interface import DenseScorer
from textcat.learners.targets import NameLists, OneClass, indicator_rows, read_targets
from textcat.progress import Progress, no_progress

Range = dict[str, Any]
"""Arguments of scikit-learn's `check_scalar`."""

COUNT: Range = {"target_type": Integral, "min_val": 1}
POSITIVE: Range = {"target_type": Real, "min_val": 0, "include_boundaries": "neither"}
NOT_NEGATIVE: Range = {"target_type": Real, "min_val": 0}


class Estimator(ClassifierMixin, BaseEstimator):
    """A multi-label or multi-class classifier of dense or sparse rows.

    A subclass is a dataclass of its parameters, `random_state` among them, with `eq` and `repr`
    left to scikit-learn. It may give their `ranges`, and writes one method, `_learn`. What that
    returns becomes `fitted_`, which makes every prediction and is all that a model file keeps.
    """

    ranges: ClassVar[dict[str, Range]] = {}
    fitted_: DenseScorer

    def _learn(self, rows: Rows, labels: Rows, jobs: int | None, progress: Progress) -> DenseScorer:
        """Row `i` of `labels` lists document `i`'s labels, in order; `labels.width` counts all."""
        raise NotImplementedError

    def fit(
        self, X: Any, Y: Any, *, jobs: int | None = None, progress: Progress = no_progress
    ) -> Self:
        """Learn from documents by features, and a 0/1 matrix of documents by labels or 1-D classes.

        A matrix may be dense, SciPy sparse or `Rows`. `jobs` bounds the threads, and never changes
        the result.
        """
        for name, allowed in self.ranges.items():
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, **allowed)
        rows = self._as_rows(X, reset=True)
        labels, classes = _as_labels(Y)
        if len(rows) != len(labels):
            raise ValueError(f"X has {len(rows)} rows and Y has {len(labels)}; they must match")
        self.multilabel_ = classes is None
        self.classes_ = np.arange(labels.width) if classes is None else classes
        # BLAS and OpenMP would round differently with each number of threads.
        with threadpool_limits(1):
            self.fitted_ = self._learn(rows, labels, jobs, progress)
        return self

    def raw_scores(self, X: Any) -> np.ndarray:
        """Documents by labels, on the learner's own scale."""
        check_is_fitted(self, "fitted_")
        return self.fitted_.scores(self._as_rows(X, reset=False))

    def decision_function(self, X: Any) -> np.ndarray:
        """Documents by labels: each score less its threshold, so positive where it is assigned.

        For a 1-D target, the plain scores; with two classes, the second's less the first's.
        """
        scores = self.raw_scores(X)
        if self.multilabel_:
            return scores - self.fitted_.thresholds(scores)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """A 0/1 matrix of documents by labels; for a 1-D target, each document's best class."""
        margins = self.decision_function(X)
        if self.multilabel_:
            return (margins > 0).astype(int)
        return self.classes_[(margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(1)]

    def _as_rows(self, X: Any, reset: bool) -> Rows:
        matrix = X.to_scipy() if isinstance(X, Rows) else X
        matrix = validate_data(self, matrix, reset=reset, accept_sparse="csr", dtype=np.float32)
        return X if isinstance(X, Rows) else Rows.from_matrix(matrix)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        tags.target_tags.multi_output = True
        return tags


def check_limit(count: int, most: int, things: str) -> None:
    """Refuse at once a corpus that would exhaust the memory or the user's patience."""
    if count > most:
        raise CorpusError(
            f"this learner takes at most {most:,} {things}, not {count:,}; "
            "train on fewer, or use the default preset's own bpmll"
        )


def _as_labels(y: Any) -> tuple[Rows, np.ndarray | None]:
    """The label matrix; and the classes, if `y` is 1-D."""
    if isinstance(y, Rows):
        return y, None
    if getattr(y, "shape", ())[1:] == (1,):
        with suppress(ValueError):  # a matrix of one label, or else a column of classes
            return indicator_rows(y), None
    labels, form = read_targets(y)
    if isinstance(form, NameLists):
        raise ValueError(
            "y must be 1-D, or a 0/1 matrix of documents by labels; "
            "MultiLabelBinarizer makes one from lists of names"
        )
    if not isinstance(form, OneClass):
        return labels, None
    if len(form.classes) < 2:
        raise ValueError("y has one class only, and training needs two")
    return labels, form.classes


# Past this share of stored values, the dense product is the quicker.
DENSE_SHARE = 0.25


def stored(matrix: Any) -> np.ndarray | Rows:
    """A SciPy sparse matrix, in the form that `Rows.dot` multiplies best."""
    if matrix.nnz > DENSE_SHARE * matrix.shape[0] * matrix.shape[1]:
        return np.ascontiguousarray(matrix.toarray(), np.float32)
    return Rows.from_matrix(matrix)


def squared_lengths(rows: Rows) -> np.ndarray:
    return np.bincount(rows.owners(), np.square(rows.values, dtype=np.float64), len(rows))
