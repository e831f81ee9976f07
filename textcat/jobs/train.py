"""Read a corpus, its topics and any unlabelled documents; train; and save the model."""

import random
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from textcat.categorizer import Categorizer
from textcat.corpus.corpus import Corpus
from textcat.corpus.names import LABEL_ROLES, role_of
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.read import read_corpus
from textcat.corpus.tables.formats import is_table, open_raw_table
from textcat.corpus.tables.records import as_text
from textcat.corpus.topic_files import read_topics
from textcat.corpus.topics import NO_TOPICS, TopicSet
from textcat.corpus.wording import counted, quoted, some
from textcat.errors import CorpusError, OptionError
from textcat.features.inputs import inputs_of
from textcat.model.file import check_destination
from textcat.progress import Progress, no_progress
from textcat.training.self_training import POOL_DOCUMENTS
from textcat.training.settings import Settings, choose_settings
from textcat.training.train import train_model

__all__ = ["TrainJob", "choose_settings"]

# Unlabelled documents are sampled from at most this many, and this much of their text.
READ_DOCUMENTS, READ_CHARACTERS = 200_000, 200_000_000
ROWS_SEARCHED = 20_000
# Of a column's different cells. A few short messages may be no more than a topic's name: "refund".
TOPIC_SHARE = 0.05
NO_CORPUS = Corpus((), (), (), ())


@dataclass
class TrainJob:
    """Making one checks the options and the model's path, before any corpus is read."""

    model: Path
    settings: Settings
    topics: Path | None = None
    language: str | None = None
    unlabelled: Sequence[Path] = ()
    tell: Callable[[str], None] = lambda note: None
    progress: Progress = no_progress
    _pool: list[str] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if self.unlabelled and not self.settings.features.names:
            raise OptionError("only the default learner learns from --unlabelled; leave it out")
        if self.language and not self.topics:
            raise OptionError("--language chooses among the names of --topics; add that")
        check_destination(self.model)

    def run(
        self, paths: Sequence[Path], options: ReadOptions = DEFAULTS, jobs: int | None = None
    ) -> Categorizer:
        """Quality is measured on the corpus's test part, if it has one."""
        corpus, topics = self._read(paths, options)
        if self.unlabelled:
            like_corpus = ReadOptions(
                preferred_text_columns=corpus.text_columns,
                ocr=options.ocr,
                ocr_language=options.ocr_language,
            )
            self._read_unlabelled(self.unlabelled, like_corpus)
        training, test = corpus.training_part(), corpus.test_part()
        blank = random.Random(0).sample(
            corpus.unlabelled, min(len(corpus.unlabelled), POOL_DOCUMENTS)
        )
        try:
            model = train_model(
                inputs_of(training),
                training.labels,
                self.settings,
                topics=topics,
                unlabelled=[*blank, *self._pool],
                test=(inputs_of(test), test.labels) if test else None,
                chosen=training.chosen,
                jobs=jobs,
                progress=self.progress,
            )
        except CorpusError as error:
            raise CorpusError(f"{', '.join(map(str, paths)) or self.topics}: {error}") from error
        if not topics:  # names that come with a corpus are only shown
            model = replace(model, topics=corpus.topics)
        model.about["corpus"]["text_columns"] = corpus.text_columns
        categorizer = Categorizer(model)
        categorizer.save(self.model)
        return categorizer

    def _read(self, paths: Sequence[Path], options: ReadOptions) -> tuple[Corpus, TopicSet]:
        """With topics, a path that has none of them for a label is read as unlabelled."""
        if not self.topics:
            corpus = self._announced(read_corpus(*paths, options=options, progress=self.progress))
            return corpus, NO_TOPICS
        try:
            listed = partial(self._topics, NO_CORPUS)
            corpus = read_corpus(*paths, options=options, progress=self.progress, topics=listed)
            topics = self._topics(corpus)
            if any(map(topics.find, corpus.label_names)) or not corpus.label_names:
                return self._announced(corpus), self._checked(topics, corpus)
            columns = [name for layout in corpus.layouts for name in layout["label_columns"]]
            if options.label_columns or any(role_of(name) in LABEL_ROLES for name in columns):
                raise NoTopicError(
                    f"{self.topics} has none of the corpus's labels, such as "
                    f"{quoted(corpus.label_names[0])}; give it a row for each, or name the "
                    "documents with --unlabelled to leave their labels aside"
                )
            labelled = []
        except CorpusError as error:
            topics = self._topics(NO_CORPUS)
            labelled = [path for path in paths if _holds_a_topic(path, topics, options)]
            if (
                isinstance(error, NoTopicError)
                or options.label_columns
                or 0 < len(labelled) == len(paths)
            ):
                raise
        self._read_unlabelled([path for path in paths if path not in labelled], options)
        return self._read(labelled, options) if labelled else (NO_CORPUS, self._topics(NO_CORPUS))

    def _announced(self, corpus: Corpus) -> Corpus:
        for line in (f"Read {corpus.description}", *corpus.notes):
            self.tell(line)
        return corpus

    def _topics(self, corpus: Corpus) -> TopicSet:
        texts = corpus.texts or self._pool
        return read_topics(self.topics, corpus.label_names, texts, self.language)

    def _checked(self, topics: TopicSet, corpus: Corpus) -> TopicSet:
        lacking = [label for label in corpus.label_names if not topics.find(label)]
        self.tell(f"Read {counted(len(topics.names), 'topic')} from {self.topics}")
        for label in lacking[:5]:
            advice = topics.suggestion(label) or "it stays a topic of its own"
            self.tell(f"{self.topics} lacks the label {quoted(label)}; {advice}")
        if lacking[5:]:
            self.tell(f"It also lacks {some(list(map(quoted, lacking[5:])), 5)}")
        return topics

    def _read_unlabelled(self, paths: Sequence[Path], options: ReadOptions) -> None:
        from textcat.jobs.texts import readable_texts

        if not paths:
            return
        unread, sample, rng = [], list[str](), random.Random(self.settings.seed)
        texts = readable_texts(paths, options, lambda id, why: unread.append(id))
        count = size = 0
        for _, text in texts:
            count, size = count + 1, size + len(text)
            if count <= POOL_DOCUMENTS:
                sample.append(text)
            elif (place := rng.randrange(count)) < POOL_DOCUMENTS:
                sample[place] = text
            if not count % 100:
                self.progress("Reading", count, None)
            if stopped := count == READ_DOCUMENTS or size > READ_CHARACTERS:
                break
        source = some(list(map(str, paths)), 3)
        if not count:
            raise CorpusError(f"{source} has no document with text; name documents or a table")
        self._pool += sample
        self.tell(
            f"Read {'the first ' * stopped}{counted(count, 'document')} of {source} as not labelled"
            + f"; {len(unread):,} more had no text" * bool(unread)
        )


class NoTopicError(CorpusError):
    """The corpus plainly has labels, and none is among the topics."""


def _holds_a_topic(path: Path, topics: TopicSet, options: ReadOptions) -> bool:
    """Whether a column of a table, or the name of a folder inside, holds some of the topics."""
    if path.is_dir():
        return any(
            topics.find(inner.name) for depth in ("*/", "*/*/") for inner in path.glob(depth)
        )
    with suppress(CorpusError):
        rows = islice(open_raw_table(path, options).well_formed(), ROWS_SEARCHED * is_table(path))
        columns: dict[str, set[str]] = {}
        for name, cell in (pair for row in rows for pair in row.items()):
            columns.setdefault(name, set()).update(filter(None, [as_text(cell)]))
        return any(
            sum(_names_a_topic(cell, topics) for cell in cells) > TOPIC_SHARE * len(cells)
            for cells in columns.values()
        )
    return False


def _names_a_topic(cell: str, topics: TopicSet) -> bool:
    if len(cell) >= 300 or cell.endswith((".", "?", "!")):
        return False
    parts = [cell, *re.split("[;|\n]|,(?! )", cell)]
    return any(topics.find(part.strip("[]'\" ")) for part in parts)
