"""From what was read to a result for each document, the same for every interface."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from textcat.corpus.extract.extracted import Extracted
from textcat.features.inputs import Inputs
from textcat.model.results import Result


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
            reason = "; ".join(filter(None, (loss, results[place].reason)))
            results[place] = results[place]._replace(status="review", reason=reason)
        return results
