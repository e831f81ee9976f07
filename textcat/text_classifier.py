"""The whole default model as a scikit-learn estimator on raw texts."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from textcat.categorizer import Categorizer, Policy
from textcat.corpus.in_memory import is_frame, read_texts
from textcat.features.rows import Rows
from textcat.learners.targets import NameLists, OneClass, indicator_rows, read_targets
from textcat.model.evaluate import targets_of
from textcat.parallel import slices_of_matrix
from textcat.training.settings import choose_settings
from textcat.training.train import train_model


@dataclass(kw_only=True, eq=False, repr=False)
class TextClassifier(ClassifierMixin, BaseEstimator):
    """Learns from texts, and answers in the form that its target had.

    `X` is a list, array or series of texts, or a frame whose columns are joined into one text.
    `y` has a class for each text, or a list of names for each, or is a 0/1 matrix of texts by
    labels: dense, sparse or a frame. Names are taken exactly as they are.

    The parameters are the options of `textcat train`, and None leaves one to the preset.
    `random_state` fixes the model whatever `n_jobs` is; None or -1 there means every core.
    Once fitted, `categorizer_` is the model, which can explain its answers and be saved.
    """

    preset: str = "default"
    optimize: str | None = None
    encoder: str | os.PathLike[str] | None = None
    ensemble: int | None = None
    trials: int | None = None
    stoplist: str | os.PathLike[str] | None = None
    weighting: str | None = None
    min_df: int | None = None
    keep_top: float | None = None
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        options = self.get_params()
        del options["n_jobs"]
        if not isinstance(seed := options.pop("random_state"), Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        settings = choose_settings(seed=seed, **options)
        columns = list(X.columns) if is_frame(X) else None
        texts, (targets, form) = _texts(X, columns), read_targets(y)
        if len(texts) != len(targets):
            raise ValueError(f"X has {len(texts)} texts and y has {len(targets)}; they must match")
        # The model knows only the labels that occur, and takes hints from their names.
        names = np.array(list(map(str, form.classes)), object)
        if len(set(names)) < len(names):
            raise ValueError("two labels in y have the same name; rename one")
        labels = NameLists(names).write(targets, None)
        self.categorizer_ = Categorizer(train_model(texts, labels, settings, jobs=self._jobs))
        self.classes_, self._form, self._columns = form.classes, form, columns
        self._numbers = {name: number for number, name in enumerate(names)}
        return self

    def predict(self, X: Any) -> Any:
        """With a 1-D target, the likeliest class. Otherwise the labels above their thresholds."""
        texts = self._read(X)
        if isinstance(self._form, OneClass):
            parts = slices_of_matrix(len(texts), len(self.classes_))
            best = [self._scores(texts[part]).argmax(axis=1) for part in parts]
            return self.classes_[np.concatenate(best)]
        return self._form.write(self._assigned(texts), X)

    @available_if(lambda self: self.preset != "paper")  # whose scores are no probabilities
    def predict_proba(self, X: Any) -> np.ndarray:
        """Texts by `classes_`. With a 1-D target each row adds up to 1."""
        scores = self._scores(self._read(X))
        if isinstance(self._form, OneClass):
            scores /= scores.sum(axis=1, keepdims=True)
        return scores

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of texts whose labels are all right, as for any scikit-learn classifier."""
        texts, form = self._read(X), self._form
        check_consistent_length(range(len(texts)), y)
        if isinstance(form, OneClass):
            right = self.predict(texts) == np.ravel(y)
        elif isinstance(form, NameLists):
            pairs = zip(self.predict(texts), y, strict=True)
            right = [set(found) == set(true) for found, true in pairs]
        else:
            y = y[form.classes.tolist()] if is_frame(y) and form.frame_library else y
            wrong = indicator_rows(y).to_scipy() != self._assigned(texts).to_scipy()
            right = wrong.sum(axis=1) == 0
        return float(np.average(right, weights=sample_weight))

    @property
    def _jobs(self) -> int | None:
        return self.n_jobs if self.n_jobs and self.n_jobs > 0 else None

    def _read(self, X: Any) -> Sequence[str]:
        check_is_fitted(self)
        return _texts(X, self._columns)

    def _assigned(self, texts: Sequence[str]) -> Rows:
        results = self.categorizer_.answer(texts, Policy(top=0), jobs=self._jobs)
        return targets_of([result.labels for result in results], self._numbers, len(self.classes_))

    def _scores(self, texts: Sequence[str]) -> np.ndarray:
        """A label that no training text had scores 0."""
        model = self.categorizer_.model
        scores = np.zeros((len(texts), len(self.classes_)))
        known = [self._numbers[name] for name in model.labels]
        scores[:, known] = model.predict_all(texts, jobs=self._jobs).scores
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        return tags


def _texts(X: Any, columns: list[Any] | None) -> Sequence[str]:
    """A frame's columns are not guessed at, or `fit` and `predict` might choose differently."""
    if not is_frame(X):
        return read_texts(X)
    columns = columns or list(X.columns)
    if missing := [name for name in columns if name not in X.columns]:
        raise ValueError(f"X has no column {missing[0]!r}, which it had in training")
    cells = zip(*(read_texts(X[name]) for name in columns), strict=True)
    return ["\n".join(filter(None, row)) for row in cells]
