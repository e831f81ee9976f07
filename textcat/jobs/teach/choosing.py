"""Which documents to ask a person about: active learning by margin sampling.

The chosen documents are the hard ones, so they would make a model look worse than it is. One
question in five is drawn at random instead, and only those measure it.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from textcat.corpus.answers import CHOSEN, RANDOM
from textcat.corpus.corpus import pick
from textcat.evaluation.copies import copy_groups
from textcat.features.keys import run_starts
from textcat.learners.ranking import best_labels
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.model.results import SCALE
from textcat.parallel import one_blas_thread, slices

RANDOM_EVERY = 5
# Random questions have the first fifth of the pile to themselves, up to this many documents.
# Otherwise the hard documents would be gone before they were drawn, and the estimate too high.
RESERVED = 1000
# Questions are drawn from this many times as many of the least sure documents.
SHORTLIST = 5
# At most this share of the chosen questions look for topics that have no example yet.
SEEKING = 0.3
CANDIDATES = 5
# An answer with no topic has this margin, less its best score. On Reuters' training part, 0.5
# here or a longer shortlist did no better; seeking no topics lost a point of micro-F1.
NONE = 0.8
ON_COPIES = 2000  # characters of each text, by which copies are found


class Doubts(NamedTuple):
    """What a model makes of some documents of the pile."""

    places: np.ndarray
    margins: np.ndarray  # between the weakest assigned topic and the strongest other
    best: np.ndarray  # each one's best label, or -1
    # For the labels that have no example: their likeliest documents, label by label, best first.
    sought_labels: np.ndarray
    sought_places: np.ndarray
    ids: Sequence[str]  # of the labels

    @classmethod
    def of(
        cls, model: Model, texts: Sequence[str], places: np.ndarray, examples: Mapping[str, int]
    ) -> Self:
        """`examples` counts the documents that people have given each label."""
        lacking = np.array([not examples.get(label) for label in model.labels])
        margins, best, sought = [], [], []
        for part in slices(len(places), model.batch_size):
            with one_blas_thread():
                answers = model.answers(pick(texts, places[part].tolist()), Policy(CANDIDATES))
            shown, labels = np.diff(answers.starts), answers.topics.labels
            firsts, scores = answers.starts[:-1], np.append(answers.topics.scores / SCALE, 0)
            edges = firsts + answers.assigned
            weakest = np.where(answers.assigned > 0, scores[edges - 1], 0)
            rival = np.where(shown > answers.assigned, scores[edges], 0)
            margins.append(np.where(answers.assigned > 0, weakest - rival, NONE - rival))
            best.append(np.where(shown > 0, np.append(labels, -1)[firsts], -1))
            cells = np.flatnonzero(lacking[labels])
            sought.append((labels[cells], places[part].repeat(shown)[cells], scores[cells]))
        labels, found, scores = map(np.concatenate, zip(*sought, strict=True))
        order = np.lexsort((-scores, labels))
        sure, tops = np.hstack(margins), np.hstack(best)
        return cls(places, sure, tops, labels[order], found[order], model.labels)

    def sought_in(self, place: int) -> list[str]:
        """The labels with no example of which this document is among the likeliest."""
        cells = np.flatnonzero(self.sought_places == place)
        labels = self.sought_labels[cells]
        likeliest = labels[cells - self.sought_labels.searchsorted(labels) < SHORTLIST]
        return [self.ids[label] for label in likeliest.tolist()]


class Chooser:
    """Chooses among texts that are in random order, as the order of their hashes is."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.reserved = texts, min(len(texts) // RANDOM_EVERY, RESERVED)
        self.groups = self._firsts = np.arange(len(texts))

    def find_copies(self) -> None:
        """From now on, only the first of each group of near-copies is asked about."""
        groups = copy_groups([text[:ON_COPIES] for text in self.texts], 1)
        self.groups, self._firsts = groups, np.sort(np.unique(groups, return_index=True)[1])

    def open_places(self, closed: np.ndarray) -> np.ndarray:
        """The documents that may still be asked about. Copies are, once nothing else is left."""
        groups, firsts = self.groups, self._firsts
        done = np.zeros(len(groups), bool)
        done[groups[closed]] = True
        places = firsts[~done[groups[firsts]]]
        return places if len(places) else np.flatnonzero(~closed)

    def questions(
        self,
        doubts: Doubts | None,
        closed: np.ndarray,
        count: int,
        random: np.random.Generator,
    ) -> list[tuple[int, str]]:
        """Each one's place, and how it was picked. `closed` marks the documents to pass over."""
        places = self.open_places(closed)
        at_random = np.arange(1, count + 1) % RANDOM_EVERY == 0
        hard = self.hard(doubts, places, int((~at_random).sum()), random) if doubts else []
        drawn = places[~np.isin(places, hard)][:count].tolist()
        queues = [(place, CHOSEN) for place in hard], [(place, RANDOM) for place in drawn]
        found = []
        for is_random in at_random.tolist():
            if queue := queues[is_random] or queues[not is_random]:
                found.append(queue.pop(0))
        return found

    def hard(
        self, doubts: Doubts, places: np.ndarray, count: int, random: np.random.Generator
    ) -> list[int]:
        """Among the open `places`: uncertain documents of varied topics, best first."""
        allowed = np.zeros(len(self.texts), bool)
        allowed[places[places >= self.reserved]] = True
        kept = allowed[doubts.sought_places]
        sought = doubts.sought_places[kept][run_starts(doubts.sought_labels[kept])]
        sought = random.permutation(np.unique(sought))[: round(SEEKING * count)]
        allowed[sought] = False

        rows = np.flatnonzero(allowed[doubts.places])
        if len(rows) > SHORTLIST * count > 0:
            rows = rows[best_labels(-doubts.margins[None, rows], SHORTLIST * count)[0]]
        # Each topic has its turn before any has a second.
        rows = random.permutation(rows)
        rows = rows[np.argsort(doubts.best[rows], kind="stable")]
        turns = np.arange(len(rows)) - doubts.best[rows].searchsorted(doubts.best[rows])
        rows = rows[np.lexsort((random.random(len(rows)), turns))][: count - len(sought)]
        unsure = doubts.places[rows[np.argsort(doubts.margins[rows], kind="stable")]]
        ranks = np.hstack([np.linspace(0, 1, len(some)) for some in (sought, unsure)])
        both = list(chain(sought.tolist(), unsure.tolist()))
        return [both[place] for place in np.argsort(ranks, kind="stable")]
