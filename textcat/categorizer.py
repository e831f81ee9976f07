"""The Python interface: train, classify, save, load."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from textcat.corpus.in_memory import read_labelled, read_texts
from textcat.loops import in_python
from textcat.model.file import load_model, save_model
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.model.results import Result


class Categorizer:
    """A trained model. It is safe to share between threads."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._used = False

    @classmethod
    def train(
        cls,
        texts: Iterable[str],
        labels: Iterable[Iterable[str] | str],
        *,
        preset: str = "default",
        jobs: int | None = None,
        **options: Any,
    ) -> Self:
        """`labels` has a list of names, or one name, for each text; an empty list means none.

        `options` are those of `textcat train`, such as `seed=1` or `optimize="macro"`.
        """
        from textcat.training.settings import choose_settings
        from textcat.training.train import train_model

        settings = choose_settings(preset, **options)
        return cls(train_model(*read_labelled(texts, labels), settings, jobs=jobs))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(load_model(Path(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self._model, Path(path))

    @property
    def labels(self) -> tuple[str, ...]:
        return self._model.labels

    @property
    def about(self) -> dict[str, Any]:
        """Its settings, its corpus, and its quality on documents that it was not trained on."""
        return self._model.about

    def precision_note(self, precision: float) -> str:
        """What share of documents to expect as `ok` at this precision, or that it cannot be met."""
        return self._model.precision_note(precision)

    def classify(
        self,
        texts: Iterable[str],
        *,
        top: int = 5,
        threshold: float | None = None,
        min_labels: int | None = None,
        max_labels: int | None = None,
        precision: float | None = None,
        explain: bool = False,
        why: Sequence[str] = (),
        jobs: int | None = None,
    ) -> list[Result]:
        """One result for each text, in order. The options are those of `textcat classify`."""
        policy = Policy(top, threshold, min_labels, max_labels, precision)
        texts, explaining = read_texts(texts), bool(explain or why)
        # Only a first call can be a whole job. After it, more are likely to follow.
        small = not self._used and self._model.is_small_job(texts, explaining)
        self._used = True
        with in_python(small):
            if not explaining:
                return self._model.classify(texts, policy, jobs)
            from textcat.model import explanation

            asked = [why] if isinstance(why, str) else why
            return [explanation.explain(self._model, text, policy, asked) for text in texts]

    def evaluate(
        self, texts: Iterable[str], labels: Iterable[Iterable[str] | str], jobs: int | None = None
    ) -> dict[str, float]:
        """The overall metrics of `textcat evaluate`."""
        from textcat.model.evaluate import measure

        return measure(self._model, *read_labelled(texts, labels), jobs=jobs).overall()
