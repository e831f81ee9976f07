"""From what was read to a result for each document, the same for every interface."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from textcat.corpus.extract.formats import Extracted
from textcat.features.inputs import Inputs
from textcat.model.results import Result


class Documents(NamedTuple):
    """Documents in order, of which some may have been unreadable."""

    inputs: Inputs  # the readable ones
    unread: Mapping[int, Extracted]  # the others, by their places among all, in rising order

    @classmethod
    def of(cls, found: Sequence[Extracted]) -> Self:
        unread = {place: one for place, one in enumerate(found) if one.status != "ok"}
        return cls([one.text for one in found if one.status == "ok"], unread)

    def results(self, classified: Iterable[Result]) -> list[Result]:
        """A result for every document, given those for `inputs`."""
        results = list(classified)
        for place, one in self.unread.items():
            results.insert(place, Result(one.status, [], [], one.reason))
        return results
