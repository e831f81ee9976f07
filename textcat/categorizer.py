"""The one way to a trained model, for Python programs, the commands and the server alike."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from textcat.corpus.in_memory import read_labelled, read_texts
from textcat.corpus.topics import NO_TOPICS, TopicSet
from textcat.errors import DamagedWeightsError, OptionError
from textcat.features.inputs import Inputs, inputs_of
from textcat.features.rows import FEW_ROWS
from textcat.loops import running
from textcat.model.file import damaged, load_model, save_model
from textcat.model.model import Model
from textcat.model.policy import AS_LEARNED, Policy
from textcat.model.results import Answers, Result, Status, Topic
from textcat.parallel import one_blas_thread
from textcat.progress import Progress

if TYPE_CHECKING:
    from textcat.corpus.corpus import Corpus
    from textcat.model.evaluate import Evaluation, Graded
    from textcat.model.explanation import Piece

__all__ = ["Answers", "Categorizer", "Policy", "Result", "Status", "Topic"]


class Results(list[Result]):
    """A list of results that can become a data frame, with a row for each."""

    def __init__(self, results: Iterable[Result] = (), index: Any = None) -> None:
        """`index` is the pandas index of the texts."""
        super().__init__(results)
        self._index, self._indexed = index, None if index is None else list(self)

    def to_pandas(self) -> Any:
        """Texts from pandas lend it their index, so that it joins back onto their frame."""
        index = self._index if self._indexed == self else None  # unless the list was changed
        return import_module("pandas").DataFrame(self._columns(), index)

    def to_polars(self) -> Any:
        types = [str, list[str], str, list[str], list[float]]
        columns = self._columns()
        return import_module("polars").DataFrame(columns, dict(zip(columns, types, strict=True)))

    def _columns(self) -> dict[str, list[Any]]:
        rows = [result.as_json() for result in self]
        return {
            **{name: [row.get(name) for row in rows] for name in ("status", "labels", "reason")},
            "topics": [[topic["label"] for topic in row["topics"]] for row in rows],
            "scores": [[topic["score"] for topic in row["topics"]] for row in rows],
        }


class Categorizer:
    """A trained model. It is safe to share between threads."""

    def __init__(self, model: Model, path: Path | None = None) -> None:
        self.model, self._path = model, path
        self._many_calls = False

    @classmethod
    def train(
        cls,
        texts: Iterable[str],
        labels: Iterable[Iterable[str] | str],
        *,
        preset: str = "default",
        topics: Any = None,
        language: str | None = None,
        unlabelled: Iterable[str] = (),
        label_descriptions: Mapping[str, str] | None = None,
        jobs: int | None = None,
        **options: Any,
    ) -> Self:
        """`labels` has a list of names, or one name, for each text; an empty list means none.

        `topics` is a file, a list of names, or a dict of descriptions; with it, both may be empty.
        `options` are those of `textcat train`, such as `seed=1` or `optimize="macro"`.
        """
        from textcat.corpus.topic_files import read_topics
        from textcat.training.settings import choose_settings
        from textcat.training.train import train_model

        settings = choose_settings(preset, **options)
        inputs, sets, blank = read_labelled(texts, labels, topics is not None)
        pool, names = [*blank, *read_texts(unlabelled)], {name for own in sets for name in own}
        if label_descriptions is not None and not isinstance(label_descriptions, Mapping):
            raise OptionError("label_descriptions must be a dict from label to description")
        if label_descriptions and topics is None:
            topics = {name: label_descriptions.get(name, "") for name in sorted(names)}
        known = (
            NO_TOPICS if topics is None else read_topics(topics, names, inputs or pool, language)
        )
        return cls(train_model(inputs, sets, settings, topics=known, unlabelled=pool, jobs=jobs))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, lazily: bool = False) -> Self:
        """`lazily` reads weights as they are needed, so nothing may write to the file meanwhile."""
        return cls(load_model(Path(path), lazily), Path(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self.model, Path(path))

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels

    @property
    def topics(self) -> TopicSet:
        """The labels' names and parents. `topics.shown(label)` is what to show a person."""
        return self.model.topics

    @property
    def is_measured(self) -> bool:
        """False for a model that was made from the topics' names, with too few people's labels."""
        return self.model.unmeasured is None or not self.model.unmeasured.all()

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
        exclude: Sequence[str] = (),
        explain: bool = False,
        why: Sequence[str] = (),
        jobs: int | None = None,
    ) -> Results:
        """One result for each text, in order. The options are those of `textcat classify`."""
        why, exclude = ((one,) if isinstance(one, str) else tuple(one) for one in (why, exclude))
        policy = Policy(top, threshold, min_labels, max_labels, precision, tuple(exclude))
        results = self.answer(read_texts(texts), policy, explain=explain, why=why, jobs=jobs)
        return Results(results, getattr(texts, "index", None) if hasattr(texts, "iloc") else None)

    def evaluate(
        self, texts: Iterable[str], labels: Iterable[Iterable[str] | str], jobs: int | None = None
    ) -> dict[str, float]:
        """The overall metrics of `textcat evaluate`. Its notes are given as warnings."""
        from textcat.model.evaluate import evaluate

        evaluation = evaluate(self.model, *read_labelled(texts, labels)[:2], jobs=jobs)
        for note in evaluation.notes:
            warnings.warn(note, stacklevel=2)
        return evaluation.overall

    # The rest is for the commands, the jobs and the server, whose inputs are already checked.

    def answer(
        self,
        inputs: Inputs,
        policy: Policy = AS_LEARNED,
        *,
        explain: bool = False,
        why: Sequence[str] = (),
        jobs: int | None = None,
    ) -> list[Result]:
        """As `classify`. A small job runs in Python, which is quicker than loading numba."""
        explain = explain or bool(why)
        if not len(inputs):
            return []
        with self._running(inputs, explain):
            if not explain:
                return self.model.classify(inputs, policy, jobs)
            from textcat.model import explanation

            assert isinstance(inputs, Sequence)
            return [explanation.explain(self.model, text, policy, why) for text in inputs]

    @contextmanager
    def answering(self, inputs: Inputs, policy: Policy) -> Iterator[Answers]:
        """The results in columns, on this thread. Loops in the block run as the model's did."""
        limit = nullcontext() if self.model.needs_no_blas else one_blas_thread()
        with self._running(inputs), limit:
            yield self.model.answers(inputs, policy)

    def check(self, policy: Policy) -> None:
        """Refuse now what a first batch would."""
        self.model.withheld(policy.exclude)

    @contextmanager
    def _running(self, inputs: Inputs, explain: bool = False) -> Iterator[None]:
        # Only a first call can be a whole job. After it, more are likely to follow.
        small = not self._many_calls and self.model.is_small_job(inputs, explain)
        self._many_calls = True
        try:
            with running("cached or in Python") if small else nullcontext():
                yield
        except DamagedWeightsError as error:
            raise damaged(self._path or Path("the model"), error) from error

    def expect_many_calls(self) -> None:
        """Use compiled loops from the next call on, however small it is."""
        self._many_calls = True

    def warm_up(self) -> None:
        """Load now what a first call would: compiled loops, SciPy, and any encoder."""
        self.expect_many_calls()
        self.answer(["warm up"] * (FEW_ROWS + 1), jobs=1)

    def highlight(self, text: str, result: Result) -> list[Piece]:
        """The text, cut at the evidence in its explained result."""
        from textcat.model.explanation import highlight

        return highlight(self.model, text, result.topics)

    def evaluate_corpus(
        self,
        corpus: Corpus,
        policy: Policy,
        jobs: int | None,
        progress: Progress,
        watch: Callable[[Graded], None] | None = None,
    ) -> Evaluation:
        """`watch` is shown each block of documents as it is graded."""
        from textcat.model.evaluate import evaluate

        return evaluate(self.model, inputs_of(corpus), corpus.labels, policy, jobs, progress, watch)
