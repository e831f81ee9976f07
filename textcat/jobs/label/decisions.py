"""People's decisions, which stand in the output in place of the model's answers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from textcat.corpus.answers import read_answers
from textcat.corpus.builder import CorpusBuilder
from textcat.corpus.corrections import reviewed_rows
from textcat.corpus.options import DEFAULTS, ReadOptions
from textcat.corpus.read import read_corpus
from textcat.corpus.review_edits import has_json_topics, is_review_table
from textcat.corpus.review_table import text_hash
from textcat.corpus.suffixes import TABLE_FORMATS, suffix_of
from textcat.corpus.tables.formats import open_raw_table
from textcat.corpus.tables.infer import infer_table
from textcat.corpus.tables.records import RawTable
from textcat.corpus.topics import TopicSet
from textcat.corpus.wording import counted
from textcat.errors import CorpusError
from textcat.features.rows import ranges, starts_of
from textcat.jobs.label.earlier import users_part
from textcat.model.hierarchy import Family
from textcat.model.model import Model
from textcat.model.results import SCALE, Answers, TopicTable
from textcat.model.verdicts import Verdict
from textcat.progress import no_progress


class Decision(NamedTuple):
    labels: tuple[str, ...]
    asked: str = ""  # see `corpus.answers`


@dataclass(frozen=True)
class Decisions:
    by_hash: dict[str, Decision]
    labels: tuple[str, ...]  # the model's, then those that only people gave
    topics: TopicSet
    notes: tuple[str, ...] = ()

    @classmethod
    def read(cls, paths: Sequence[Path], model: Model, reading: ReadOptions) -> Self:
        """From answers files and tables. The later wins. `reading` is the inputs'."""
        topics = replace(model.topics, names=dict.fromkeys(model.labels, "") | model.topics.names)
        builder = CorpusBuilder(reading, no_progress)
        builder.topics = topics
        found: dict[str, Decision] = {}
        notes = []
        for path in paths:
            own = dict(decisions_in(path, builder))
            notes.append(f"Read {counted(len(own), 'decision')} by people from {path}")
            found |= own
        resolved = topics.resolved([one.labels for one in found.values()], model.with_ancestors)
        by_hash = {
            digest: one._replace(labels=labels)
            for (digest, one), labels in zip(found.items(), resolved, strict=True)
        }
        labels = tuple(dict.fromkeys(chain(model.labels, *resolved)))
        return cls(by_hash, labels, model.topics, tuple(notes))

    @cached_property
    def family(self) -> Family:
        return Family.of(self.labels, self.topics)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}

    def of(self, texts: Sequence[str]) -> list[Decision | None]:
        return [self.by_hash.get(text_hash(text)) if text else None for text in texts]

    def overrule(self, answers: Answers, decided: Sequence[Decision | None]) -> Answers:
        """A person's topics score 1, and no others are shown beside them."""
        rows = [row for row, one in enumerate(decided) if one]
        lists = [one.labels for one in decided if one]
        given = np.array([self._numbers[label] for some in lists for label in some], np.int64)
        table, sizes = answers.topics, np.array(list(map(len, lists)), np.int64)
        firsts, shown = answers.starts[:-1].copy(), np.diff(answers.starts)
        verdicts, assigned = answers.verdicts.copy(), answers.assigned.copy()
        firsts[rows] = len(table.labels) + starts_of(sizes)[:-1]
        verdicts[rows], shown[rows], assigned[rows] = Verdict.OK, sizes, sizes
        places, ones = ranges(firsts, shown), np.ones_like(given)
        table = TopicTable(
            np.append(table.labels, given)[places],
            np.append(table.scores, ones * SCALE)[places],
            np.append(table.thresholds, ones * SCALE // 2)[places],
            np.array(self.labels, object),
            table.names,
        )
        return Answers(verdicts, starts_of(shown), assigned, table, answers.outcomes)


def decisions_in(path: Path, builder: CorpusBuilder) -> Iterator[tuple[str, Decision]]:
    if not path.is_file():
        raise CorpusError(f"{path} is not a file; --answers takes answers or a corrected table")
    raw = None
    if TABLE_FORMATS.get(suffix_of(path), "JSON") == "JSON":
        with suppress(CorpusError):  # an answers file may be empty, or end in half a character
            raw = open_raw_table(path, replace(DEFAULTS, encoding="utf-8"))
        if raw and has_json_topics(raw):
            yield from _decided_by_people(raw, builder.options)
            return
        for digest, answer in read_answers(path).items():
            if answer.labels is not None:
                yield digest, Decision(answer.labels, answer.asked)
    elif is_review_table(raw := open_raw_table(path, DEFAULTS), DEFAULTS):
        for digest, row in reviewed_rows(path, raw, builder).items():
            yield digest, Decision(row.labels, row.asked)
    else:
        corpus = read_corpus(path)
        for text, labels in zip(corpus.texts, corpus.labels, strict=False):
            yield text_hash(text), Decision(labels)


def _decided_by_people(output: RawTable, reading: ReadOptions) -> Iterator[tuple[str, Decision]]:
    """In an earlier JSON Lines output, which has a text only if its input was a table."""
    layout = None
    for _, cells in output.parsed():
        if cells.get("decided_by") == "person":
            layout = layout or infer_table(users_part(output)[0], reading).layout
            yield text_hash(layout.text(cells)), Decision(tuple(map(str, cells["labels"])))


def confidences(answers: Answers) -> np.ndarray:
    """From 0 to 1: the probability of the least sure of a row's yeses and noes."""
    shown = np.diff(answers.starts)
    rows = np.arange(len(shown)).repeat(shown)
    assigned = np.arange(len(rows)) - answers.starts[rows] < answers.assigned[rows]
    scores = answers.topics.scores / SCALE
    found = (shown > 0).astype(np.float64)
    np.minimum.at(found, rows, np.where(assigned, scores, 1 - scores))
    return found.clip(0, 1)
