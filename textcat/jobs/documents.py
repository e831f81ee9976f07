"""From what was read to a result for each document, the same for every interface."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from textcat.corpus.extract.extracted import Extracted
from textcat.features.inputs import Inputs
from textcat.model.results import Answers, Result


class Documents(NamedTuple):
    """Documents in order, of which some may have been unreadable, or read only in part.

    The mappings are by a document's place among all of them, in rising order.
    """

    inputs: Inputs  # those that have a text
    unread: Mapping[int, Extracted]  # the others
    losses: Mapping[int, str | None] = {}  # what was not read of those that have a text

    @classmethod
    def of(cls, found: Sequence[Extracted]) -> Self:
        return cls(
            [one.text for one in found if one.text],
            {place: one for place, one in enumerate(found) if not one.text},
            {place: one.reason for place, one in enumerate(found) if one.status == "review"},
        )

    def results(self, classified: Iterable[Result]) -> list[Result]:
        """A result for every document, given those for `inputs`."""
        results = list(classified)
        for place, one in self.unread.items():
            results.insert(place, Result(one.status, [], [], one.reason))
        for place, loss in self.losses.items():
            reason = _with_loss(loss, results[place].reason)
            results[place] = results[place]._replace(status="review", reason=reason)
        return results

    def answers(self, given: Answers) -> Answers:
        """The same in columns. Each of these documents has a verdict of its own."""
        if not (self.unread or self.losses):
            return given
        before = np.array(list(self.unread), int) - np.arange(len(self.unread))
        own = len(given.outcomes) + np.arange(len(self.unread) + len(self.losses))
        verdicts = np.insert(given.verdicts, before, own[: len(before)])
        outcomes = [(one.status, one.reason) for one in self.unread.values()]
        for place, loss in self.losses.items():
            outcomes.append(("review", _with_loss(loss, given.outcomes[verdicts[place], 1])))
        verdicts[list(self.losses)] = own[len(before) :]
        return Answers(
            verdicts,
            np.insert(given.starts, before, given.starts[before]),
            np.insert(given.assigned, before, 0),
            given.topics,
            np.vstack([given.outcomes, np.array(outcomes, object)]),
        )


def _with_loss(loss: str | None, doubt: str | None) -> str:
    return "; ".join(filter(None, (loss, doubt)))
