"""The documents to ask about: each text once, in random order."""

import heapq
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from textcat.corpus.review_table import text_hash
from textcat.features.tokens import fold
from textcat.progress import Progress, no_progress

# A larger pile is sampled.
MOST_DOCUMENTS, MOST_CHARACTERS = 200_000, 200_000_000


def sample_by_hash[Item](
    items: Iterable[Item],
    text_of: Callable[[Item], str],
    kept: Container[str] = (),
    sizes: tuple[int, int] = (1, MOST_DOCUMENTS),
    progress: Progress = no_progress,
) -> dict[str, Item]:
    """The items whose texts have the lowest hashes, in order of those: a random sample, which is
    the same each time and wherever the documents have moved. Those with a `kept` hash stay too.

    `sizes` has the least and the most to take; long texts make it fewer than the most.
    """
    sample: dict[str, Item] = {}
    others: dict[str, Item] = {}
    characters, size = 1, sizes[1]
    for number, item in enumerate(items, 1):
        digest, characters = text_hash(text := text_of(item)), characters + len(text)
        size = max(min(sizes[1], MOST_CHARACTERS * number // characters), sizes[0])
        (others if digest in kept else sample).setdefault(digest, item)
        if len(sample) > 1.5 * size:
            sample = {digest: sample[digest] for digest in heapq.nsmallest(size, sample)}
        if not number % 100:
            progress("Reading", number, None)
    others.update((digest, sample[digest]) for digest in heapq.nsmallest(size, sample))
    return {digest: others[digest] for digest in sorted(others)}


@dataclass(frozen=True)
class Pile:
    hashes: Sequence[str]
    ids: Sequence[str]
    texts: Sequence[str]

    @classmethod
    def of(
        cls,
        documents: Iterable[tuple[Any, str]],
        answered: Container[str] = (),
        progress: Progress = no_progress,
    ) -> Self:
        found = sample_by_hash(documents, lambda pair: pair[1], answered, progress=progress)
        pairs = found.values()
        return cls(list(found), [str(id) for id, _ in pairs], [text for _, text in pairs])

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def places(self) -> dict[str, int]:
        return {digest: place for place, digest in enumerate(self.hashes)}

    def search(self, query: str) -> Iterator[int]:
        matches = matcher(query)
        return (place for place, text in enumerate(self.texts) if matches(text, self.ids[place]))


def search_terms(query: str) -> list[str]:
    """Its words, and its phrases in quotes."""
    return [fold(phrase or word) for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', query)]


def matcher(query: str) -> Callable[..., bool]:
    """Whether some texts hold all of the query's terms between them, in any case."""
    terms = search_terms(query)

    def matches(*texts: str) -> bool:
        folded = fold(" ".join(texts))
        return all(term in folded for term in terms)

    return matches
