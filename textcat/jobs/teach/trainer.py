"""Keeps a session's two models up to date, each on a thread of its own, so that nobody waits."""

import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from textcat.errors import CorpusError, TextcatError
from textcat.jobs.teach.curve import Curve
from textcat.jobs.teach.learning import QUICK_POOL, Learning, Snapshot
from textcat.jobs.teach.session import Session
from textcat.jobs.teach.suggestions import suggest
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.training.estimate import MEASURABLE

PRECISIONS = (0.8, 0.9, 0.95, 0.98)
SHARE_SAMPLE = 2000  # open documents
# The full model is trained again after this many changes, or this many seconds without one.
CHANGES, PAUSE = 10, 4


class Measured(NamedTuple):
    model: Model
    version: int  # of the session
    answers: int
    shares: dict[float, float]  # of the open documents that are `ok`, at each precision


class StoppedError(Exception):
    """Ends a training midway."""


class Trainer:
    def __init__(self, session: Session, learning: Learning, keep: Callable[[Model], None]) -> None:
        """`keep` is given each full model, to save."""
        self.session, self.learning, self._keep = session, learning, keep
        self.quick: Model | None = None
        self.quick_version = 0
        self.full: Measured | None = None
        self.problem = ""  # of training in the background
        self.curve = Curve()
        self._training, self._stopped = threading.Lock(), threading.Event()
        self._tried = self._kept = (0, 0)  # the version, and how much the teacher had read
        self._threads = [
            threading.Thread(target=self._repeat, args=[step], daemon=True)
            for step in (self._quick_step, self._full_step)
        ]
        self._quick_encoded, self._copies_found, self._rest_until = 0, False, 0.0

    def start(self) -> None:
        # A request lets go of the interpreter many times, and would wait 5 ms for it each time.
        sys.setswitchinterval(0.0005)
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopped.set()
        with self.session.changed:
            self.session.changed.notify_all()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(5)

    @property
    def is_training(self) -> bool:
        return self._training.locked()

    def train_quick(self) -> None:
        session, snapshot = self.session, self.session.snapshot()
        model = self.learning.quick(snapshot, self._check)
        if model and not self.quick:  # loads the loops that the first request would wait for
            suggest(model, session.pile.texts[0], snapshot.topics)
        self.quick, self.quick_version = model, snapshot.version
        if model:
            places, found = session.open_places(), session.found_or_given_up()
            session.doubts = self.learning.doubts(model, places, found)

    def train_full(self) -> Measured:
        """Train, measure and save a model of all the answers so far, unless that is done."""
        with self._training:
            snapshot = self.session.snapshot()
            state = snapshot.version, self.learning.encoded
            if not self.full or self._kept != state:
                self._tried = state
                self.full = self._measured(self._learned(snapshot), snapshot)
                self._keep(self.full.model)
                self._kept, self.problem = state, ""
            return self.full

    def _learned(self, snapshot: Snapshot) -> Model:
        if len(snapshot.topics.assignable(set(self.session.examples()))) < 2:
            raise CorpusError("a model needs two topics; add another")
        return self.learning.full(snapshot, self._check)

    def _measured(self, model: Model, snapshot: Snapshot) -> Measured:
        session, pile, count = self.session, self.session.pile, len(snapshot.answers)
        places = session.unanswered()[:SHARE_SAMPLE].tolist()
        unasked = {
            pile.hashes[at]: pile.texts[at] for at in places if at < session.chooser.reserved
        }
        self.curve.add(model, count, unasked)
        self.curve.grade(session.answers(), snapshot.topics)
        sample, shares = [pile.texts[at] for at in places], {}
        for precision in PRECISIONS if model.precision_curves and sample else ():
            results = model.classify(sample, Policy(precision=precision), jobs=1)
            shares[precision] = sum(one.status == "ok" for one in results) / len(sample)
        model = replace(model, about=model.about | {"curve": self.curve.shown})
        return Measured(model, snapshot.version, count, shares)

    def _quick_step(self) -> None:
        session, learning = self.session, self.learning
        with session.changed:
            is_current = session.version == self.quick_version
            # There is more to choose from each time that the teacher has read twice as much.
            if is_current and learning.encoded <= 2 * self._quick_encoded:
                session.changed.wait(0.5)
                return
        self._quick_encoded = learning.encoded
        self.train_quick()

    def _full_step(self) -> None:
        session, learning = self.session, self.learning
        if not self._copies_found:
            self._copies_found = True
            session.chooser.find_copies()
        reading, now = learning.encoded < learning.to_encode, time.monotonic()
        changes, more_read = session.version - self._tried[0], learning.encoded > self._tried[1]
        due = changes >= CHANGES or (changes and now - session.last_change > PAUSE)
        ready = now > self._rest_until and learning.encoded >= min(QUICK_POOL, learning.to_encode)
        if ready and (due or (more_read and not reading)) and self._has_enough():
            try:
                self.train_full()
            except TextcatError as error:
                self.problem = str(error)
            # Half of the time is left to the teacher, and to the other programs of this machine.
            self._rest_until = 2 * time.monotonic() - now
        elif reading:
            learning.encode_more()
        else:
            self._stopped.wait(0.2)

    def _has_enough(self) -> bool:
        return len(self.session.snapshot().answers) >= MEASURABLE

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stopped.is_set():
            try:
                step()
            except StoppedError:
                return
            except Exception as error:
                # People can go on answering. The error's message might quote a document.
                self.problem = f"training failed with {type(error).__name__}"
                frames = "".join(traceback.format_tb(error.__traceback__))
                print(f"error: {self.problem}\n{frames}", file=sys.stderr)
                self._stopped.wait(30)

    def _check(self, activity: str, done: int, total: int | None) -> None:
        if self._stopped.is_set():
            raise StoppedError
