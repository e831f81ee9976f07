"""scikit-learn's forms of a target: read as a label matrix, and answered in the same form."""

import warnings
from collections.abc import Set
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import check_array

from textcat.corpus.in_memory import is_frame
from textcat.features.rows import Rows, starts_of

COLLECTIONS = list | tuple | Set | np.ndarray
NOT_A_MATRIX = "a target of several columns must be a 0/1 matrix of documents by labels"


@dataclass(frozen=True, eq=False)
class OneClass:
    """A 1-D target: every document has exactly one of the classes."""

    classes: np.ndarray


@dataclass(frozen=True, eq=False)
class NameLists:
    """A list of names for each document."""

    classes: np.ndarray

    def write(self, labels: Rows, like: Any) -> list[list[Any]]:
        names = self.classes[labels.columns].tolist()
        return [names[start:end] for start, end in pairwise(labels.starts.tolist())]


@dataclass(frozen=True, eq=False)
class Indicators:
    """A 0/1 matrix of documents by labels: dense, sparse, or a frame whose columns name them."""

    classes: np.ndarray
    dtype: np.dtype[Any]
    sparse_class: type | None = None
    frame_library: str | None = None

    def write(self, labels: Rows, like: Any) -> Any:
        """A pandas frame gets the index of `like`, if that has one."""
        matrix = labels.to_scipy().astype(self.dtype).sorted_indices()
        if self.sparse_class:
            return self.sparse_class(matrix)
        if not self.frame_library:
            return matrix.toarray()
        import narwhals

        columns = dict(zip(self.classes.tolist(), matrix.toarray().T, strict=True))
        frame = narwhals.from_dict(columns, backend=self.frame_library).to_native()  # type: ignore[arg-type]
        if hasattr(frame, "iloc") and hasattr(like, "iloc"):
            frame.index = like.index
        return frame


TargetForm = OneClass | NameLists | Indicators


def read_targets(y: Any) -> tuple[Rows, TargetForm]:
    """The label matrix, whose columns are the form's `classes`. Raises ValueError."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    if sparse.issparse(y):
        labels = indicator_rows(y)
        return labels, Indicators(np.arange(labels.width), y.dtype, sparse_class=type(y))
    if isinstance(y, list | tuple) and _are_name_lists(y):
        return _name_lists(y)
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected; it is read as one"
        warnings.warn(message, DataConversionWarning, stacklevel=3)
        values = values[:, 0]
    if values.ndim == 2:
        return _indicators(y, values)
    if values.ndim != 1:
        raise ValueError("y must have an item or a row for each document")
    if values.dtype == object and any(isinstance(item, COLLECTIONS) for item in values):
        return read_targets(values.tolist())
    # NumPy would turn a NaN among strings into "nan".
    _check_names(y if isinstance(y, list | tuple) else values)
    classes, numbers = _unique(values)
    return _label_matrix(np.ones(len(values), int), numbers, classes), OneClass(classes)


def indicator_rows(matrix: Any) -> Rows:
    """From a dense or sparse 0/1 matrix."""
    try:
        matrix = check_array(matrix, accept_sparse="csr", input_name="y")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{NOT_A_MATRIX}: {error}") from None
    labels = Rows.from_matrix(matrix != 0)
    if (matrix == 1).sum() != len(labels.columns):
        raise ValueError(NOT_A_MATRIX)
    return labels


def _indicators(y: Any, values: np.ndarray) -> tuple[Rows, Indicators]:
    labels = indicator_rows(values)
    # A frame of mixed or nullable columns comes as objects.
    dtype = np.dtype(int) if values.dtype == object else values.dtype
    if not is_frame(y):
        return labels, Indicators(np.arange(labels.width), dtype)
    import narwhals

    library = narwhals.from_native(y).implementation.value
    return labels, Indicators(np.array(list(y.columns), object), dtype, frame_library=library)


def _are_name_lists(y: Any) -> bool:
    """Rows of one length, two or more, that hold only 0 and 1 are a matrix instead."""
    lists = [isinstance(item, COLLECTIONS) for item in y]
    if not any(lists):
        return False
    if not all(lists):
        raise ValueError(f"y[{lists.index(False)}] is no list, and others are; give [] for none")
    lengths = set(map(len, y))
    if len(lengths) > 1 or min(lengths) < 2 or any(isinstance(item, Set) for item in y):
        return True
    return not all(name in (0, 1) for name in chain.from_iterable(y))


def _name_lists(y: Any) -> tuple[Rows, NameLists]:
    for place, names in enumerate(y):
        _check_names(names, f"y[{place}]")
    lists = [dict.fromkeys(names) for names in y]
    classes, numbers = _unique(np.fromiter(chain.from_iterable(lists), object))
    classes = np.array(classes.tolist())
    return _label_matrix(np.array(list(map(len, lists))), numbers, classes), NameLists(classes)


def _check_names(names: Any, place: str = "y") -> None:
    for at, name in enumerate(names):
        differs = name != name  # true of NaN and NaT; pandas' NA gives NA
        if name is None or not isinstance(differs, bool | np.bool_) or differs:
            raise ValueError(f"{place}[{at}] is missing (None or NaN); leave out unlabelled rows")
        if isinstance(name, float | np.floating) and not float(name).is_integer():
            raise ValueError(f"Unknown label type: continuous. {place}[{at}] is {name}, no class")


def _unique(names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    try:
        return np.unique(names, return_inverse=True)
    except TypeError:
        raise ValueError("the labels in y are of several types; make them all strings") from None


def _label_matrix(lengths: np.ndarray, numbers: np.ndarray, classes: np.ndarray) -> Rows:
    ones = np.ones(len(numbers), np.float32)
    shape = len(lengths), len(classes)
    return Rows.from_matrix(sparse.csr_array((ones, numbers, starts_of(lengths)), shape))
