"""A model that was there before the session. Its training documents are not, so what it knows is
passed on as its answers for the pile, for as long as people's answers alone make a worse model.
"""

from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from textcat.corpus.answers import RANDOM, Answer
from textcat.jobs.teach.pile import Pile
from textcat.model.model import Model
from textcat.training.estimate import MEASURABLE, micro_f1

if TYPE_CHECKING:
    from textcat.jobs.teach.learning import Snapshot

GUESSES = 5000


class FirstModel:
    def __init__(self, model: Model, made: float, pile: Pile) -> None:
        """`made` is when its file was written."""
        self.model, self._made, self._pile = model, made, pile
        self.micro_f1: float | None = None  # on the random questions
        self._needed, self._doubted = True, set[str]()

    @cached_property
    def _answers(self) -> list[Answer]:
        texts = self._pile.texts[: GUESSES // 5 if self.model.embedding else GUESSES]
        pairs = zip(texts, self.model.classify(texts, jobs=1), strict=True)
        return [Answer(text, tuple(one.labels)) for text, one in pairs if one.status == "ok"]

    def guesses(self, snapshot: Snapshot, most: int = GUESSES) -> list[Answer]:
        """For documents that no person has answered, in today's topics."""
        topics, taken = snapshot.topics, self._doubted | {one.text for one in snapshot.answers}
        usable = [
            one
            for one in (self._answers if self._needed else ())
            if one.text not in taken and all(map(topics.find, one.labels or ()))
        ]
        return usable[: max(most, 0)]

    def if_fair(self, answer: Answer) -> Answer:
        """An answer that is older than the model may have been trained on, and measures nothing."""
        try:
            is_newer = datetime.fromisoformat(answer.at).timestamp() >= int(self._made)
        except ValueError:
            is_newer = False
        return answer if is_newer else answer._replace(asked="")

    def is_needed(self, snapshot: Snapshot, alone: Model) -> bool:
        """`alone` has learned from people's answers only."""
        topics = snapshot.topics
        fair = [one for one in map(self.if_fair, snapshot.answers) if one.asked == RANDOM]
        if len(fair) >= MEASURABLE:
            results = self.model.classify([one.text for one in fair], jobs=1)
            said = topics.resolved([result.labels for result in results])
            self.micro_f1 = micro_f1(said, [one.labels or () for one in fair])
            self._needed = self.micro_f1 > alone.about["held_out"].get("micro_f1", 0)
        # It cannot know a topic that people have added, and gives such documents another.
        old = {id for own in topics.resolved([self.model.labels]) for id in own}
        texts = [one.text for one in self._answers]
        found = zip(texts, alone.classify(texts, jobs=1), strict=True) if texts else ()
        self._doubted = {text for text, result in found if not old.issuperset(result.labels)}
        return self._needed
