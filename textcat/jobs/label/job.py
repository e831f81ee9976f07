"""Label every input, in order, into one output."""

import sys
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from textcat import __version__
from textcat.atomic import commit, replacing
from textcat.categorizer import Categorizer
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.tables.table import Table
from textcat.errors import CorpusError, OptionError, OutputError
from textcat.jobs.destination import Destination
from textcat.jobs.label.batches import Input
from textcat.jobs.label.earlier import EarlierOutput, any_batches, open_any_input
from textcat.jobs.label.held_rows import HeldBatch, Row, readable_rows
from textcat.jobs.label.journal import Journal
from textcat.jobs.label.outputs import STANDARD_OUTPUT, Xlsx, output_for
from textcat.jobs.label.work import AnyBatch, LabelledBatch, Labeller, RowCounts, label_batch
from textcat.jobs.workers import map_tasks
from textcat.model.model import Model
from textcat.model.policy import AS_LEARNED, Policy
from textcat.parallel import keep_freed_memory, slices
from textcat.progress import Progress, no_progress

if TYPE_CHECKING:
    from textcat.jobs.label.decisions import Decisions


@dataclass(frozen=True)
class LabelRequest:
    inputs: Sequence[Path]
    target: Path
    policy: Policy = AS_LEARNED
    reading: ReadOptions = DEFAULTS
    resume: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    model_path: Path | None = None  # an input too, which the output must not replace
    answers: Sequence[Path] = ()  # answers files and corrected tables
    pick: int | None = None
    passed_over: Sequence[Path] = ()  # files that are no documents, even inside an input folder


class LabelJob:
    """Making one opens the inputs, so that a bad request fails before anything is written."""

    def __init__(self, categorizer: Categorizer, request: LabelRequest) -> None:
        self.request, model = request, categorizer.model
        alone = len(request.inputs) == 1
        trained_on = tuple(categorizer.about.get("corpus", {}).get("text_columns", ()))
        reading = replace(request.reading, preferred_text_columns=trained_on)
        self.inputs = [open_any_input(path, reading, alone) for path in request.inputs]
        for path, given in zip(request.inputs, self.inputs, strict=True):
            _check_fit(model, path, given)
        categorizer.check(request.policy)
        if model.embedding:
            # Its session starts no threads, so forked workers can use it as it is.
            model.embedding.encoder.check()
        decisions, added = self._decisions(model, reading)
        labels = (decisions or model).labels
        self.output = output_for(request.target, self.inputs, labels, model.topics, added)
        self.labeller = Labeller(
            categorizer, request.policy, self.output, request.reading.ocr_languages, decisions
        )
        self.notes: list[str] = []
        self._picked: list[Row] | None = None

    def _decisions(self, model: Model, reading: ReadOptions) -> tuple[Decisions | None, list[str]]:
        """And the columns to add. What people decided in an earlier output stands too."""
        request = self.request
        earlier = [given.path for given in self.inputs if isinstance(given, EarlierOutput)]
        if not (earlier or request.answers or request.pick):
            return None, []
        if not model.reads_text:
            raise OptionError(
                "--answers and --pick are for texts, not numeric rows; leave them out"
            )
        from textcat.jobs.label.decisions import Decisions

        decisions = Decisions.read([*earlier, *request.answers], model, reading)
        added = ["decided_by"] if request.answers or decisions.by_hash else []
        if request.pick:
            return decisions, [*added, "confidence", "choices"]
        in_table = request.target.suffix.lower() in (".csv", ".xlsx")
        return (decisions, added + ["confidence"] * in_table) if added else (None, [])

    def readings(self) -> list[str]:
        """What each table is being read as."""
        tables = [given for given in self.inputs if isinstance(given, Table)]
        lines = []
        for table in tables:
            lines.append(f"Reading {table.path} as {table.description}")
            lines += [f"{table.path}: {note}" for note in table.raw.notes]
        return [*lines, *(self.labeller.decisions.notes if self.labeller.decisions else ())]

    def run(self, progress: Progress = no_progress) -> RowCounts:
        request, output, target = self.request, self.output, self.request.target
        if target == STANDARD_OUTPUT:
            self._pick([], progress)
            return self._stream()
        read = filter(None, [*request.inputs, *request.answers, request.model_path])
        destination, journal = Destination(target, "label", read), Journal(target)
        with journal.held():
            own_files = [target, journal.path, journal.draft, journal.lock]
            self._pick(own_files, progress)
            if output.max_rows:
                self._check_room(sum(map(len, self._batches(own_files))))
            batches = self._batches(own_files)
            if request.resume:
                batches = journal.resume(self._description(), output.header(), batches)
                if journal.counts.rows:
                    self.notes.append(f"resumed with {journal.counts.rows:,} rows already done")
            else:
                journal.start(self._description(), output.header())
            with closing(self._labelled(batches)) as labelled:
                for batch in labelled:
                    journal.append(batch)
                    progress("Labelling", journal.counts.rows, None)
            self._check_room(journal.counts.rows)
            progress(f"Saving {target}", journal.counts.rows, None)
            self._save(journal, destination)
        destination.check_replaced()
        return journal.counts

    def _save(self, journal: Journal, destination: Destination) -> None:
        journal.close_draft()
        if isinstance(self.output, Xlsx):
            with replacing(destination.path, destination.rename) as workbook:
                # The unpacked sheet is far bigger than the workbook, and /tmp is often small.
                journal.scratch.mkdir(0o700)
                self.notes += self.output.convert(journal.draft, workbook, journal.scratch)
                destination.seal(workbook)
        else:
            destination.seal(journal.draft, journal.crc)
            commit(journal.draft, destination.path, destination.rename)

    def _stream(self) -> RowCounts:
        counts = RowCounts()
        with closing(self._labelled(self._batches([]))) as labelled:
            for batch in labelled:
                sys.stdout.buffer.write(batch.data)
                sys.stdout.buffer.flush()
                counts.add(batch.counts)
        return counts

    def _pick(self, own_files: list[Path], progress: Progress) -> None:
        labeller = self.labeller
        if self.request.pick and labeller.decisions:
            from textcat.jobs.label.pick import pick_rows

            contents = (
                one for batch in self._batches(own_files) for one in batch.read(labeller.ocr)
            )
            rows, decided = (
                chain.from_iterable(map(readable_rows, contents)),
                labeller.decisions.by_hash,
            )
            self._picked = pick_rows(
                rows, self.request.pick, labeller.categorizer, decided, progress
            )

    def _batches(self, own_files: list[Path]) -> Iterator[AnyBatch]:
        size = self.labeller.categorizer.model.batch_size
        if self._picked is None:
            own_files = [*own_files, *self.request.answers, *self.request.passed_over]
            return any_batches(self.inputs, own_files, size, self.labeller.ocr)
        return (HeldBatch(self._picked[part]) for part in slices(len(self._picked), size))

    def _labelled(self, batches: Iterator[AnyBatch]) -> Generator[LabelledBatch]:
        keep_freed_memory()
        first = list(islice(batches, 2))
        if len(first) > 1:
            self.labeller.categorizer.expect_many_calls()
        batches = chain(first, batches)
        jobs, scheduler = self.request.jobs, self.request.scheduler
        return map_tasks(label_batch, self.labeller, batches, jobs=jobs, scheduler=scheduler)

    def _description(self) -> dict[str, object]:
        """All that decides the output, apart from what the inputs hold."""
        request, decisions = self.request, self.labeller.decisions
        return {
            "set of answers": decisions and zlib.crc32(ascii(decisions.by_hash).encode()),
            "model": self.labeller.categorizer.model.identity,
            "version of textcat": __version__,
            "list of inputs": [str(path.resolve()) for path in request.inputs],
            "options": repr((request.policy, request.reading, self.labeller.ocr, request.pick)),
            "columns": self.output.header().hex(),
        }

    def _check_room(self, rows: int) -> None:
        if self.output.max_rows and rows > self.output.max_rows:
            raise OutputError(
                f"{self.request.target} can hold {self.output.max_rows:,} rows, not {rows:,}; "
                "write .csv or .jsonl"
            )


def _check_fit(model: Model, path: Path, given: Input) -> None:
    numeric = isinstance(given, Table) and bool(given.layout.feature_columns)
    if numeric and model.reads_text:
        raise CorpusError(f"{path} holds numbers, but the model reads text; choose another model")
    if not numeric and not model.reads_text:
        raise CorpusError(
            f"{path} is not ARFF, and the model reads only numeric rows; choose another model"
        )
