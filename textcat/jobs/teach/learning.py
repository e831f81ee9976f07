"""The two models of a teaching session.

The quick one takes about a second, and makes the suggestions and chooses the questions. The full
one is what `train` would make of the answers and the rest of the pile: it is measured and saved.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, filterfalse
from typing import Any, NamedTuple, cast

import numpy as np

from textcat.corpus.answers import RANDOM, Answer
from textcat.corpus.review_table import text_hash
from textcat.corpus.topics import TopicSet
from textcat.errors import CorpusError
from textcat.features.fitting import fit_vectorizer
from textcat.features.rows import Rows
from textcat.jobs.teach.choosing import Doubts
from textcat.jobs.teach.first_model import FirstModel
from textcat.jobs.teach.pile import Pile
from textcat.model.model import Model
from textcat.progress import Progress, no_progress
from textcat.training.estimate import MEASURABLE
from textcat.training.label_spreading import centred
from textcat.training.prepare import Preparer
from textcat.training.self_training import POOL_CHARACTERS, POOL_DOCUMENTS
from textcat.training.settings import Settings, choose_settings
from textcat.training.train import train_model

# These bound the time that the quick model takes. It learns from so many answers, the newest; with
# hardly any, from so many documents of the pile; and it chooses questions among so many.
QUICK_ANSWERS, QUICK_POOL, JUDGED = 2500, 1500, 10_000
QUICK_CHARACTERS = 4000  # of each text
ENCODED_AT_ONCE = 20_000  # characters: about a second's work


class Snapshot(NamedTuple):
    """All that people have said, at one moment."""

    answers: Sequence[Answer]  # those with labels, oldest first
    topics: TopicSet
    version: int  # rises with every change


class Teacher:
    """A pretrained encoder, which reads the pile a little at a time and remembers it."""

    def __init__(self, name: str) -> None:
        self.preparer = Preparer(1, no_progress, {})
        self._cached, self._vectors = self.preparer.encoder(name), dict[str, np.ndarray]()

    def encode(self, texts: Sequence[str], jobs: int | None = None) -> np.ndarray:
        """As `Encoder.encode`, in whose place it stands in the quick model."""
        if new := list(filterfalse(self._vectors.__contains__, texts)):
            self._vectors.update(zip(new, self._cached.encode(new), strict=True))
        width = self._cached.encoder.width
        return np.array([self._vectors[text] for text in texts], np.float32).reshape(-1, width)


@dataclass
class Learning:
    pile: Pile
    settings: Settings
    first: FirstModel | None = None

    def __post_init__(self) -> None:
        name = self.settings.features.teacher
        self.teacher = Teacher(name) if name else None
        self._encoders = self.teacher.preparer.encoders if self.teacher else {}
        sizes = np.cumsum([len(text) for text in self.pile.texts[:POOL_DOCUMENTS]])
        self.to_encode = int(sizes.searchsorted(POOL_CHARACTERS)) + 1 if name else 0
        self.to_encode, self.encoded = min(self.to_encode, len(sizes)), 0
        quick = choose_settings("fast", seed=self.settings.seed, encoder=name)
        self._quick, self._random = quick, np.random.default_rng(self.settings.seed)

    def encode_more(self) -> None:
        assert self.teacher
        end, size = self.encoded, 0
        while end < self.to_encode and size < ENCODED_AT_ONCE:
            end, size = end + 1, size + len(self.pile.texts[end])
        self.teacher.encode(self.pile.texts[self.encoded : end])
        self.encoded = end

    @property
    def usable(self) -> int:
        """How many documents of the pile can be used without waiting for the teacher."""
        return self.encoded if self.teacher else len(self.pile)

    def quick(self, snapshot: Snapshot, progress: Progress = no_progress) -> Model | None:
        """None while there is nothing to learn from."""
        answers = snapshot.answers[-QUICK_ANSWERS:]
        if self.first:
            answers = [*self.first.guesses(snapshot, QUICK_ANSWERS - len(answers) - 1000), *answers]
        pool = self.pile.texts[: min(QUICK_POOL, self.usable)] if len(answers) < MEASURABLE else []
        if not self.teacher:  # which reads only so much in any case, and knows texts as they are
            answers = [one._replace(text=one.text[:QUICK_CHARACTERS]) for one in answers]
            pool = [text[:QUICK_CHARACTERS] for text in pool]
        try:
            model = self._train(answers, snapshot.topics, pool, self._quick, progress)
        except CorpusError:
            return None
        embedding = model.embedding and replace(model.embedding, encoder=cast(Any, self.teacher))
        return replace(model, embedding=embedding, passages=None)

    def doubts(self, model: Model, places: np.ndarray, examples: Counter[str]) -> Doubts | None:
        """About a fresh sample of these documents."""
        places = self._random.permutation(places[places < self.usable])[:JUDGED]
        sizes = np.cumsum([len(self.pile.texts[place]) for place in places.tolist()])
        places = places[: sizes.searchsorted(POOL_CHARACTERS) + 1]
        return Doubts.of(model, self.pile.texts, places, examples) if len(places) else None

    def full(self, snapshot: Snapshot, progress: Progress = no_progress) -> Model:
        """CorpusError says why, if there is too little to learn from."""
        answered = {text_hash(one.text) for one in snapshot.answers}
        usable = range(min(self.usable, POOL_DOCUMENTS + len(answered)))
        pool = [self.pile.texts[at] for at in usable if self.pile.hashes[at] not in answered]
        model = self._train(snapshot.answers, snapshot.topics, pool, self.settings, progress)
        if self.first and self.first.is_needed(snapshot, model):
            answers = [*self.first.guesses(snapshot), *map(self.first.if_fair, snapshot.answers)]
            return self._train(answers, snapshot.topics, (), self.settings, progress)
        return model

    def _train(
        self,
        answers: Sequence[Answer],
        topics: TopicSet,
        pool: Sequence[str],
        settings: Settings,
        progress: Progress,
    ) -> Model:
        return train_model(
            [one.text for one in answers],
            [one.labels or () for one in answers],
            settings,
            topics=topics,
            unlabelled=pool,
            chosen=[one.asked != RANDOM for one in answers],
            jobs=1,
            progress=progress,
            encoders=self._encoders,
        )

    def likeness(self, texts: Sequence[str], examples: Sequence[str]) -> np.ndarray:
        """Each text's highest cosine with an example, by words and by a teacher's vectors."""
        both = [text[:QUICK_CHARACTERS] for text in chain(texts, examples)]
        targets = Rows.from_dense(np.zeros((len(both), 1)))
        features = replace(self.settings.features, pairs=0, grams=0, lead=0, min_df=1)
        try:
            vectorizer = fit_vectorizer(both, targets, [[""]], features, 1, wanted=examples)[0]
        except CorpusError:  # no words
            return np.zeros(len(texts))
        rows = vectorizer.transform(both).rows
        lengths = np.sqrt(np.bincount(rows.owners(), rows.values**2, len(both))) + 1e-9
        cosines = rows.dot(rows.part(slice(len(texts), None)).transposed())
        cosines /= np.outer(lengths, lengths[len(texts) :])
        if self.teacher:
            vectors = self.teacher.encode([*texts, *examples])
            vectors = centred(vectors, vectors)
            cosines += vectors @ vectors[len(texts) :].T
        return cosines[: len(texts)].max(axis=1)
