"""What a session starts from besides its answers: labels in the input, and a model on the disk."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from textcat.atomic import real_path
from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.names import LABEL_ROLES, role_of
from textcat.corpus.options import ReadOptions
from textcat.corpus.read import read_corpus
from textcat.corpus.review_table import text_hash
from textcat.corpus.tables.table import Table
from textcat.corpus.topics import TopicSet
from textcat.corpus.wording import counted
from textcat.errors import CorpusError, ModelError
from textcat.jobs.destination import file_version
from textcat.jobs.label.decisions import Decision, decisions_in
from textcat.jobs.label.earlier import EarlierOutput
from textcat.model.file import check_destination, load_model, save_model
from textcat.model.model import Model
from textcat.progress import no_progress


def labels_in(
    tables: Iterable[Table], options: ReadOptions, topics: TopicSet, tell: Callable[[str], None]
) -> dict[str, Decision]:
    """By hash: the rows of a partly tagged table, and people's decisions in an earlier output."""
    found: dict[str, Decision] = {}
    for table in tables:
        if isinstance(table, EarlierOutput):
            builder = CorpusBuilder(options, no_progress)
            builder.topics = topics
            own = dict(decisions_in(table.path, builder))
        elif options.label_columns or any(role_of(name) in LABEL_ROLES for name in table.columns):
            own = _tagged_rows(table.path, options, topics, tell)
        else:
            continue
        if own:
            tell(f"Read the labels of {counted(len(own), 'document')} from {table.path}")
        found |= own
    return found


def _tagged_rows(
    path: Path, options: ReadOptions, topics: TopicSet, tell: Callable[[str], None]
) -> dict[str, Decision]:
    try:
        corpus = read_corpus(path, options=options)
    except CorpusError as error:
        if options.label_columns:
            raise
        tell(f"Using no labels from the input: {error}")
        return {}
    if topics and not options.label_columns and not any(map(topics.find, corpus.label_names)):
        tell(f"Using no labels from {path}, since none is among the topics")
        return {}
    return {
        text_hash(text): Decision(labels)
        for text, labels in zip(corpus.texts, corpus.labels, strict=True)
    }


class TaughtModelFile:
    """Where a session's model goes. It replaces only a model that these answers made before."""

    def __init__(self, given: Path, answers: Path, hashes: Iterable[str]) -> None:
        """`hashes` are those of the texts in the `answers` file."""
        self._given, self._mark = given, real_path(answers).name
        self._texts = set(hashes)
        self.other: Model | None = None  # the one at `given`, if it is not this session's
        self.earlier: Model | None = None  # this session's, from an earlier start
        self._choose()

    def _choose(self) -> None:
        given = self._given
        suffixes = ("-taught" + f"-{number}" * (number > 1) for number in count(1))
        self.path = given
        while self.path.exists() and self.path.stat().st_size:
            if self.path == given:
                model: Model | None = load_model(given)
            else:
                model = None
                with suppress(ModelError):
                    model = load_model(self.path)
            if model and self._is_ours(model):
                self.earlier = model
                break
            self.other = self.other or model
            self.path = given.with_stem(given.stem + next(suffixes))
        check_destination(self.path)
        self._version = self._current_version()

    def _is_ours(self, model: Model) -> bool:
        name, first = model.about.get("taught_from", (None, None))
        return name == self._mark and (first is None or first in self._texts)

    def save(self, model: Model, first: str | None, text_columns: Sequence[str]) -> None:
        """`first` is the hash of an answered text, by which a later start knows the model."""
        if self._current_version() not in (self._version, None):  # as by `textcat train`
            self._choose()
        self._texts.update(filter(None, [first]))
        corpus = model.about["corpus"] | {"text_columns": text_columns}
        about = model.about | {"taught_from": [self._mark, first], "corpus": corpus}
        save_model(replace(model, about=about), self.path)
        self._version = self._current_version()

    def _current_version(self) -> tuple[int, ...] | None:
        return file_version(self.path.stat()) if self.path.exists() else None
