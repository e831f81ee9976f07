"""The Python interface: train, classify, save, load."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any, Self

from textcat.errors import CorpusError, TextcatError
from textcat.model.file import load_model, save_model
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.model.results import Result


class Categorizer:
    """A trained model. It is safe to share between threads."""

    def __init__(self, model: Model) -> None:
        self._model = model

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
        from textcat.training.options import choose_settings
        from textcat.training.train import train_model

        settings, texts = choose_settings(preset, **options), _texts(texts)
        return cls(train_model(texts, _labels(labels, len(texts)), settings, jobs=jobs))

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
        if not (explain or why):
            return self._model.classify(_texts(texts), policy, jobs)
        from textcat.model import explanation

        asked = [why] if isinstance(why, str) else why
        return [explanation.explain(self._model, text, policy, asked) for text in _texts(texts)]

    def evaluate(
        self, texts: Iterable[str], labels: Iterable[Iterable[str] | str], jobs: int | None = None
    ) -> dict[str, float]:
        """The overall metrics of `textcat evaluate`."""
        from textcat.model.evaluate import tally_model

        texts = _texts(texts)
        return tally_model(self._model, texts, _labels(labels, len(texts)), jobs=jobs)[1].overall()


def _texts(texts: Iterable[str]) -> Sequence[str]:
    if isinstance(texts, str | bytes):
        raise TextcatError("texts must be a list of strings; for one text, pass [text]")
    if isinstance(texts, Sequence) and not isinstance(texts, list | tuple):
        return texts  # such as a corpus's, which may be on disk
    texts = list(texts)
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise CorpusError(f"text {number} is {type(text).__name__}; every text must be a str")
    return texts


def _labels(labels: Iterable[Iterable[str] | str], count: int) -> list[list[str]]:
    """Spellings that differ only in case or space become the commonest one, as in a file."""
    from textcat.corpus.labels.spelling import are_vectors, common_spellings
    from textcat.corpus.wording import printable_name

    found = []
    for number, some in enumerate(labels):
        several = isinstance(some, Iterable) and not isinstance(some, str | bytes | Mapping)
        names: list[Any] = list(some) if several else [some]
        if not all(isinstance(name, str | Real) and name == name for name in names):
            raise CorpusError(
                f"the labels of text {number} are {some!r:.60}; give names, or [] for none"
            )
        found.append([printable_name(str(name)) for name in names])
    if len(found) != count:
        raise CorpusError(f"there are {count} texts and {len(found)} label lists; they must match")
    if are_vectors(found):
        raise CorpusError("the labels are rows of 0 and 1; give each text a list of label names")
    spellings, _ = common_spellings(Counter(chain.from_iterable(found)))
    return [[spellings[name] for name in names if spellings[name]] for names in found]
