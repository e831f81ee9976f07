"""The Python interface: train, classify, save, load."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from textcat.corpus.in_memory import read_labelled, read_texts
from textcat.features.inputs import inputs_of
from textcat.loops import in_python
from textcat.model.file import load_model, save_model
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.model.results import Result
from textcat.progress import Progress

if TYPE_CHECKING:
    from textcat.corpus.corpus import Corpus
    from textcat.model.evaluate import Evaluation, Graded

__all__ = ["Categorizer", "Policy", "Result"]


class Categorizer:
    """A trained model. It is safe to share between threads."""

    def __init__(self, model: Model) -> None:
        self.model = model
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
        save_model(self.model, Path(path))

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels

    @property
    def reads_text(self) -> bool:
        """False for a model that was trained on numeric rows."""
        return self.model.reads_text

    @property
    def about(self) -> dict[str, Any]:
        """Its settings, its corpus, and its quality on documents that it was not trained on."""
        return self.model.about

    def precision_note(self, precision: float) -> str:
        """What share of documents to expect as `ok` at this precision, or that it cannot be met."""
        return self.model.precision_note(precision)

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
        small = not self._used and self.model.is_small_job(texts, explaining)
        self._used = True
        with in_python(small):
            if not explaining:
                return self.model.classify(texts, policy, jobs)
            from textcat.model import explanation

            asked = [why] if isinstance(why, str) else why
            return [explanation.explain(self.model, text, policy, asked) for text in texts]

    def evaluate(
        self, texts: Iterable[str], labels: Iterable[Iterable[str] | str], jobs: int | None = None
    ) -> dict[str, float]:
        """The overall metrics of `textcat evaluate`. Its notes are given as warnings."""
        from textcat.model.evaluate import evaluate

        evaluation = evaluate(self.model, *read_labelled(texts, labels), jobs=jobs)
        for note in evaluation.notes:
            warnings.warn(note, stacklevel=2)
        return evaluation.overall

    def evaluate_corpus(
        self,
        corpus: "Corpus",
        policy: Policy,
        jobs: int | None,
        progress: Progress,
        watch: Callable[["Graded"], None] | None = None,
    ) -> "Evaluation":
        """`watch` is shown each block of documents as it is graded."""
        from textcat.model.evaluate import evaluate

        return evaluate(self.model, inputs_of(corpus), corpus.labels, policy, jobs, progress, watch)
