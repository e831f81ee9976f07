"""Any number of texts, of any length, in chunks of a size that is quick to tokenize."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from textcat.features.keys import run_starts
from textcat.features.rows import starts_of

# Big enough to hide the cost of each call, small enough to stay in the processor's cache.
CHUNK_CHARACTERS = 200_000


@dataclass(frozen=True)
class Chunk:
    """Passages of text that are tokenized together. Only a very long document has several."""

    passages: list[str]
    documents: np.ndarray  # the number of each passage's document
    opening: np.ndarray  # whether each passage is its document's first


def chunks(texts: Sequence[str]) -> Iterator[Chunk]:
    passages, documents = list(texts), np.arange(len(texts))
    if max(map(len, passages), default=0) > CHUNK_CHARACTERS:
        split = [list(passages_of(text)) for text in passages]
        passages = [passage for some in split for passage in some]
        documents = np.repeat(documents, list(map(len, split)))
    opening = np.diff(documents, prepend=-1) > 0
    starts = starts_of(np.fromiter(map(len, passages), np.int64, len(passages)) + 1)
    firsts = run_starts(starts[:-1] // CHUNK_CHARACTERS).tolist()
    for first, last in pairwise([*firsts, len(passages)]):
        yield Chunk(passages[first:last], documents[first:last], opening[first:last])


def passages_of(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > CHUNK_CHARACTERS:
        end = start + CHUNK_CHARACTERS
        end = max(text.rfind(gap, end - 1000, end) for gap in " \n\r\t") + 1 or end
        yield text[start:end]
        start = end
    yield text[start:]
