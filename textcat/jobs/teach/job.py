"""A teaching session as a whole: opening it, its state, and its results."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from textcat.atomic import real_path, writing
from textcat.categorizer import Categorizer
from textcat.corpus.answers import DEFAULT_ANSWERS, RANDOM, Answer
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.suffixes import TABLE_FORMATS
from textcat.corpus.tables.table import Table
from textcat.corpus.topic_files import read_topics
from textcat.corpus.topics import NO_TOPICS, TopicSet
from textcat.corpus.wording import counted, some
from textcat.errors import CorpusError, ModelError, OptionError
from textcat.jobs.label.earlier import open_any_input
from textcat.jobs.label.job import LabelJob, LabelRequest
from textcat.jobs.teach.curve import Curve
from textcat.jobs.teach.first_model import FirstModel
from textcat.jobs.teach.learning import Learning
from textcat.jobs.teach.log import AnswerLog
from textcat.jobs.teach.pile import Pile
from textcat.jobs.teach.session import Session
from textcat.jobs.teach.start import TaughtModelFile, labels_in
from textcat.jobs.teach.topic_edits import edits_path
from textcat.jobs.teach.trainer import PRECISIONS, Trainer
from textcat.jobs.texts import readable_texts
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.model.review import PrecisionCurve, PrecisionCurves
from textcat.progress import Progress, no_progress
from textcat.training.estimate import MEASURABLE
from textcat.training.settings import choose_settings

NEVER_SURE = PrecisionCurve(np.zeros(0), np.zeros(0), np.zeros(0))


@dataclass(frozen=True)
class TeachRequest:
    inputs: Sequence[Path]
    model: Path
    topics: Path | None = None
    answers: Path = DEFAULT_ANSWERS
    teacher: str | None = None
    reading: ReadOptions = DEFAULTS
    language: str | None = None


@contextmanager
def teaching(
    request: TeachRequest, tell: Callable[[str], None], progress: Progress = no_progress
) -> Iterator[TeachJob]:
    """The job, with its models learning in the background until the block ends."""
    others = [*request.inputs, request.model, *filter(None, [request.topics])]
    if real_path(request.answers) in map(real_path, others):
        raise OptionError(f"{request.answers} cannot hold the answers too; name another file")
    if TABLE_FORMATS.get(request.answers.suffix.lower(), "JSON") != "JSON":
        raise OptionError(
            f"--answers names a .jsonl file to write; to start from {request.answers}, "
            "give it as an input"
        )
    with ExitStack() as stack:
        log = stack.enter_context(closing(AnswerLog(request.answers)))
        job = TeachJob(request, log, tell, progress)
        stack.callback(job.trainer.stop)
        job.trainer.start()
        yield job


class TeachJob:
    def __init__(
        self, request: TeachRequest, log: AnswerLog, tell: Callable[[str], None], progress: Progress
    ) -> None:
        self.request, self._log, self._tell = request, log, tell
        self.file = TaughtModelFile(request.model, log.path, log.answers)
        other = self.file.other
        if other and not other.reads_text:
            raise ModelError(f"{request.model} reads numeric rows; name another model with -m")
        trained_on = other.about.get("corpus", {}).get("text_columns", ()) if other else ()
        self._reading = reading = replace(request.reading, preferred_text_columns=tuple(trained_on))
        inputs = (open_any_input(path, reading, alone=True) for path in request.inputs)
        tables = [given for given in inputs if isinstance(given, Table)]
        for table in tables:
            tell(f"Reading {table.path} as {table.description}")
        columns = {table.layout.text_columns for table in tables if table.raw.has_header}
        self._text_columns = columns.pop() if len(columns) == 1 else ()

        pile = self._read_pile(progress)
        topics = self._read_topics(pile)
        labels = labels_in(tables, reading, topics, tell)
        if all(digest in labels for digest in pile.hashes) and not reading.label_columns:
            tell("Every document has labels already, so they are set aside and all are asked about")
            names = (label for one in labels.values() for label in one.labels)
            topics, labels = topics or TopicSet(dict.fromkeys(names, "")), {}
        earlier = {
            digest: Answer(pile.texts[place], one.labels, pile.ids[place], asked=one.asked)
            for digest, one in labels.items()
            if (place := pile.places.get(digest)) is not None
        }
        self.session = Session(pile, log, topics, earlier)
        progress("Opening the teacher" if request.teacher else "Starting", 0, None)
        learning = Learning(pile, choose_settings(teacher=request.teacher), self._first_model())
        self.trainer = Trainer(self.session, learning, self._save)
        if self.file.earlier:
            self.trainer.curve = Curve(self.file.earlier.about.get("curve", []))
        self.saved: int | None = None  # how many answers the saved model has learned from

    def _read_pile(self, progress: Progress) -> Pile:
        request, unread = self.request, []
        documents = readable_texts(
            request.inputs, self._reading, lambda id, why: unread.append(id), self._own_files()
        )
        pile = Pile.of(documents, self._log.answers, progress)
        source = some(list(map(str, request.inputs)), 3)
        if not len(pile):
            raise CorpusError(f"{source} has no document with text; name documents or a table")
        self._tell(
            f"Read {counted(len(pile), 'document')} from {source}, not counting repeats"
            + f"; {len(unread):,} more had no text" * bool(unread)
        )
        return pile

    def _own_files(self) -> list[Path]:
        request, log = self.request, self._log
        ours = [log.path, log.lock_path, edits_path(log.path), request.model, self.file.path]
        return [*ours, *filter(None, [request.topics])]

    def _read_topics(self, pile: Pile) -> TopicSet:
        request = self.request
        if request.topics:
            used = {label for one in self._log.answers.values() for label in one.labels or ()}
            return read_topics(request.topics, used, pile.texts, request.language)
        if request.language:
            raise OptionError("--language chooses among the names of --topics; add that")
        for model in filter(None, (self.file.earlier, self.file.other)):
            return replace(model.topics, names=dict.fromkeys(model.labels, "") | model.topics.names)
        return NO_TOPICS

    def _first_model(self) -> FirstModel | None:
        model, path, session = self.file.other, self.request.model, self.session
        if model is None:
            return None
        self._tell(f"{path} stays as it is; the taught model goes to {self.file.path}")
        documents = model.about.get("corpus", {}).get("documents", 0)
        if documents <= len(session.snapshot().answers):
            return None
        if not any(map(session.topics.find, model.labels)):
            self._tell(f"{path} has none of the topics, so it is not used")
            return None
        if model.embedding:
            model.embedding.encoder.check()
        return FirstModel(model, path.stat().st_mtime, session.pile)

    def _save(self, model: Model) -> None:
        answers = self.session.answers().items()
        written = (key for key, one in answers if one.at or key in self._log.answers)
        self.file.save(model, next(written, None), self._text_columns)
        self.saved = self.trainer.full.answers if self.trainer.full else None

    def status(self) -> dict[str, Any]:
        session, trainer, full = self.session, self.trainer, self.trainer.full
        learning, answers = trainer.learning, session.snapshot().answers
        quality = full.model.about["held_out"] if full else {}
        shares = full.shares if full else {}
        return {
            "documents": len(session.pile),
            "left": session.left(),
            "answers": len(answers),
            "random": quality.get("documents") or sum(one.asked == RANDOM for one in answers),
            "measurable": MEASURABLE,
            "one_each": len(answers) >= 10 and all(len(one.labels or ()) < 2 for one in answers),
            "examples": dict(session.examples()),
            "topics_version": session.topics_version,
            "curve": trainer.curve.shown,
            "first_model": learning.first and learning.first.micro_f1,
            "weakest": list(quality.get("weakest", {}).items()),
            "shares": [[precision, shares.get(precision)] for precision in PRECISIONS],
            "learning": trainer.quick_version != session.version,
            "measuring": trainer.is_training,
            "encoded": learning.encoded / learning.to_encode if learning.to_encode else 1,
            "model": os.fsencode(self.file.path).decode(errors="replace"),
            "saved": self.saved,
            "problem": trainer.problem,
        }

    def spreadsheet(self, extension: str, precision: float) -> bytes:
        """What `label --answers --precision` writes, with a model of all the answers so far."""
        policy, model = Policy(precision=precision), self.trainer.train_full().model
        if not model.precision_curves:  # nothing can vouch for its answers yet
            model = replace(model, precision_curves=PrecisionCurves(NEVER_SURE, NEVER_SURE))
        corpus = model.about["corpus"] | {"text_columns": self._reading.preferred_text_columns}
        categorizer = Categorizer(replace(model, about=model.about | {"corpus": corpus}))
        with TemporaryDirectory(prefix="textcat-") as folder:
            answers, target = Path(folder, "answers.jsonl"), Path(folder, f"labelled{extension}")
            with writing(answers):
                answers.write_bytes(b"".join(map(Answer.line, self.session.snapshot().answers)))
            request = LabelRequest(
                self.request.inputs,
                target,
                policy,
                self.request.reading,
                jobs=1,  # a process with threads must not fork
                answers=[answers],
                passed_over=self._own_files(),
            )
            LabelJob(categorizer, request).run()
            return target.read_bytes()
