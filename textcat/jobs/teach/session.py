"""What people have answered, and what to ask each of them next. Safe to use from any thread."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from textcat.corpus.answers import CHOSEN, RANDOM, SEARCHED, Answer
from textcat.corpus.topics import TopicSet
from textcat.errors import OptionError
from textcat.jobs.teach.choosing import RANDOM_EVERY, Chooser, Doubts
from textcat.jobs.teach.learning import Snapshot
from textcat.jobs.teach.log import AnswerLog
from textcat.jobs.teach.pile import Pile
from textcat.jobs.teach.topic_edits import TopicEdits, edits_path

# A document stays with a browser for this many seconds after that was last heard from.
HELD_FOR = 600
# Each question is drawn from as many as `label --pick` would be asked for.
AT_ONCE = 20
# A topic that the pile lacks is looked for this many times.
TRIES = 3


class Question(NamedTuple):
    hash: str
    asked: str


class Session:
    def __init__(
        self,
        pile: Pile,
        log: AnswerLog,
        topics: TopicSet,
        earlier: Mapping[str, Answer] = {},
        seed: int = 0,
    ) -> None:
        """`earlier` has the labels that came with the documents, by hash. The log's win."""
        self.pile, self.log, self.chooser = pile, log, Chooser(pile.texts)
        self.changed = threading.Condition()  # guards all that follows
        self.version, self.topics_version, self.last_change = 0, 0, 0.0
        self.doubts: Doubts | None = None  # of the latest model
        self._answers: dict[str, Answer] = {}
        self._closed = np.zeros(len(pile), bool)
        self._held: dict[str, tuple[Question, float]] = {}  # by browser
        self._random, self._tries = np.random.default_rng(seed), Counter[str]()
        self._remember({**earlier, **log.answers})
        used = (label for one in self._answers.values() for label in one.labels or ())
        self._edits = TopicEdits(edits_path(log.path), topics, used)
        self._asked = sum(one.asked in (RANDOM, CHOSEN) for one in self._answers.values())
        self._follow_topics()

    @property
    def topics(self) -> TopicSet:
        return self._edits.topics

    def answers(self) -> dict[str, Answer]:
        """By hash, oldest first; with skipped texts, and those whose answer was taken back."""
        with self.changed:
            return dict(self._answers)

    def snapshot(self) -> Snapshot:
        with self.changed:
            labelled = [one for one in self._answers.values() if one.labels is not None]
            return Snapshot(labelled, self.topics, self.version)

    def examples(self) -> Counter[str]:
        """How many answers have each topic."""
        return Counter(label for one in self.snapshot().answers for label in one.labels or ())

    def found_or_given_up(self) -> Counter[str]:
        with self.changed:
            return self.examples() + Counter(it for it, n in self._tries.items() if n >= TRIES)

    def open_places(self) -> np.ndarray:
        return self.chooser.open_places(self._closed.copy())

    def unanswered(self) -> np.ndarray:
        return np.flatnonzero(~self._closed)

    def left(self) -> int:
        return int((~self._closed).sum())

    def document(self, digest: str) -> Answer:
        """Its answer so far. The document itself may be gone, or not in the pile."""
        if known := self._answers.get(digest):
            return known
        if (place := self.pile.places.get(digest)) is None:
            raise OptionError("that document is not among this session's; reload the page")
        return Answer(self.pile.texts[place], None, self.pile.ids[place])

    def next(self, browser: str, only_random: bool = False) -> Question | None:
        """The same again until it is answered, and never one that another browser has."""
        with self.changed:
            closed, now = self._closed.copy(), time.monotonic()
            own, _ = self._held.pop(browser, (None, 0))
            self._held = {key: it for key, it in self._held.items() if now - it[1] < HELD_FOR}
            closed[[self.pile.places[question.hash] for question, _ in self._held.values()]] = True
            if not own or closed[self.pile.places[own.hash]]:
                own = self._choose(closed, None if only_random else self.doubts)
            if own:
                self._held[browser] = own, now
            return own

    def keep(self, browser: str, question: Question | None = None) -> None:
        """The browser is still there, perhaps with a question that it has gone back to."""
        with self.changed:
            question = question or self._held.get(browser, (None, 0))[0]
            if question and question.hash in self.pile.places:
                self._held[browser] = question, time.monotonic()

    def release(self, browser: str) -> None:
        with self.changed:
            self._held.pop(browser, None)

    def _choose(self, closed: np.ndarray, doubts: Doubts | None) -> Question | None:
        places = self.chooser.open_places(closed)
        if not len(places):
            return None
        self._asked += 1
        doubts = doubts if self._asked % RANDOM_EVERY else None
        hard = self.chooser.hard(doubts, places, AT_ONCE, self._random) if doubts else []
        if not doubts or not hard:
            return Question(self.pile.hashes[places[0]], RANDOM)
        place = hard[self._random.integers(len(hard))]
        self._tries.update(doubts.sought_in(place))
        return Question(self.pile.hashes[place], CHOSEN)

    def answer(
        self,
        digest: str,
        labels: Sequence[str] | None,
        by: str,
        asked: str = SEARCHED,
        skipped: bool = False,
    ) -> Answer:
        """Returns the answer that it replaces, once it is on the disk. No labels take one back."""
        with self.changed:
            before = self.document(digest)
            if labels is not None:
                labels = tuple(dict.fromkeys(map(self._edits.current, labels)))
            # Changing an answer does not change how its document came to be asked about.
            asked = asked if before.labels is None else before.asked or SEARCHED
            when = datetime.now().astimezone().isoformat(timespec="seconds")
            skipped = skipped and labels is None
            self._write({digest: Answer(before.text, labels, before.id, by, when, skipped, asked)})
            return before

    def add_topic(self, name: str, description: str = "") -> str:
        return self._edit(lambda: self._edits.add(name, description))

    def rename_topic(self, id: str, name: str, description: str | None = None) -> str:
        return self._edit(lambda: self._edits.rename(id, name, description))

    def merge_topic(self, id: str, into: str) -> str:
        return self._edit(lambda: self._edits.merge(id, into))

    def _edit(self, change: Callable[[], str]) -> str:
        with self.changed:
            id = change()
            self.topics_version += 1
            self._follow_topics()
            return id

    def _follow_topics(self) -> None:
        """Put the answers in today's ids. In the file too, so that it is right on its own."""
        old = {digest: one for digest, one in self._answers.items() if one.labels}
        labels = self.topics.resolved([one.labels or () for one in old.values()])
        pairs = zip(old.items(), labels, strict=True)
        new = {key: one._replace(labels=now) for (key, one), now in pairs if now != one.labels}
        self._remember(new)
        if moved := [new[key] for key in new if self._edits.replaces(old[key].labels or ())]:
            self.log.append(moved)

    def _write(self, answers: Mapping[str, Answer]) -> None:
        self.log.append(answers.values())
        for digest in answers:
            self._answers.pop(digest, None)
        self._remember(answers)

    def _remember(self, answers: Mapping[str, Answer]) -> None:
        with self.changed:
            self._answers.update(answers)
            for digest, one in answers.items():
                if (place := self.pile.places.get(digest)) is not None:
                    self._closed[place] = one.labels is not None or one.skipped
            self.version, self.last_change = self.version + 1, time.monotonic()
            self.changed.notify_all()
