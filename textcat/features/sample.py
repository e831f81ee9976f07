"""The part of a corpus on which its features are chosen, tokenized once."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from textcat.features.keys import KeyIndex, distinct, distinct_pairs, run_starts
from textcat.features.lexicon import LONGEST_STEMMED
from textcat.features.rows import Rows
from textcat.features.tokens import (
    NUMBER,
    UNSPACED,
    TextBatch,
    Tokens,
    text_batches,
    tokenize,
    word_keys,
)
from textcat.parallel import thread_map

SAMPLE_CHARACTERS, SAMPLE_DOCUMENTS = 100_000_000, 200_000
COMMON_WORDS = 200_000

Occurring = tuple[np.ndarray, np.ndarray]
"""Keys, text by text; and where each text's keys start, then where the last ones end."""


class Sample:
    """Labelled documents, which `targets` are of, and then unlabelled ones."""

    def __init__(
        self,
        texts: Sequence[str],
        targets: Rows,
        pool: Sequence[str],
        symbols: bool,
        jobs: int | None,
    ) -> None:
        probe = [len(texts[index]) + 1 for index in range(0, len(texts), len(texts) // 500 + 1)]
        size = int(np.clip(SAMPLE_CHARACTERS / np.mean(probe), 2, SAMPLE_DOCUMENTS))
        if size < len(texts):
            chosen = np.sort(np.random.default_rng(0).choice(len(texts), size, replace=False))
            texts, targets = [texts[index] for index in chosen.tolist()], targets.take(chosen)
        texts = [*texts, *pool] if pool else texts
        self.targets, self._count, self._jobs = targets, len(texts), jobs
        self._parts = thread_map(
            lambda c: (c, tokenize(c.texts, symbols).compact()), text_batches(texts), jobs
        )
        self.has_split_documents = not all(batch.opening.all() for batch, _ in self._parts)
        self.token_count = sum(len(tokens.keys) for _, tokens in self._parts)

    def __len__(self) -> int:
        return self._count

    def map[Outcome](self, function: Callable[[TextBatch, Tokens], Outcome]) -> list[Outcome]:
        return thread_map(lambda part: function(*part), self._parts, self._jobs)

    def labelled(self, by_document: Rows) -> Rows:
        return by_document.part(slice(0, len(self.targets)))

    def common_words(self) -> list[str]:
        """Roughly from the commonest down."""

        def spell(_: TextBatch, tokens: Tokens) -> list[str]:
            places = distinct(tokens.keys)
            short = tokens.ends[places] - tokens.starts[places] <= LONGEST_STEMMED
            return tokens.spell(places[short & (tokens.keys[places] != NUMBER)])

        counts: Counter[str] = Counter()
        for words in self.map(spell):
            counts.update(words)
        return [word for word, _ in counts.most_common(COMMON_WORDS)]

    def share_of(self, words: Sequence[str]) -> float:
        """The share of the tokens, numbers apart, that are one of these."""
        keys = np.concatenate([tokens.keys for tokens in self._some_tokens()])
        found = KeyIndex.of(np.sort(word_keys(words))).find(keys) >= 0
        return found.sum() / max((keys != NUMBER).sum(), 1)

    def unspaced(self) -> tuple[float, bool]:
        """The share of tokens in scripts without spaces, and whether they are a few letters, as
        in Thai, rather than thousands of signs, as in Chinese.
        """
        some = self._some_tokens()
        keys = np.concatenate([tokens.keys[tokens.kinds == UNSPACED] for tokens in some])
        counts = np.sort(np.unique(keys, return_counts=True)[1])
        share = len(keys) / max(sum(len(tokens.keys) for tokens in some), 1)
        return share, bool(counts[-100:].sum() > 0.75 * len(keys))

    def presence(self, occurring: Callable[[Tokens], Occurring]) -> tuple[np.ndarray, Rows]:
        """The sorted keys that `occurring` finds; and documents by those keys, 1 where one is."""

        def once_each(batch: TextBatch, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
            keys, starts = occurring(tokens)
            return distinct_pairs(batch.documents.astype(np.uint32).repeat(np.diff(starts)), keys)

        documents, keys = map(np.concatenate, zip(*self.map(once_each), strict=True))
        found = np.sort(keys)
        found = found[run_starts(found)]
        cells = np.sort(documents.astype(np.int64) << 32 | KeyIndex.of(found).find(keys))
        cells, shape = cells[run_starts(cells)], (len(self), len(found))
        return found, Rows.from_cells(cells >> 32, cells, np.ones(len(cells)), shape)

    def _some_tokens(self) -> list[Tokens]:
        return [tokens for _, tokens in self._parts[:: len(self._parts) // 8 + 1]]
