"""Copies and near-copies: their groups, their conflicting labels, and leaks across the split."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from textcat.corpus.corpus import Corpus
from textcat.corpus.review_table import text_hash
from textcat.evaluation.copies import copy_groups, duplicate_groups
from textcat.features.inputs import inputs_of
from textcat.features.tokens import tokenize
from textcat.jobs.audit.findings import Finding

LIKENESSES = ("the same content", "the same words", "largely the same text")


class Copies:
    def __init__(self, corpus: Corpus, wordings: np.ndarray | None, jobs: int | None) -> None:
        """Documents with different numbers in `wordings` do not have the same words, whatever their
        tokens: the model tells them apart by a code.
        """
        self._corpus, inputs = corpus, inputs_of(corpus)
        self._words = duplicate_groups(inputs) * len(corpus) + (0 if wordings is None else wordings)
        self._groups = self._listed(copy_groups(inputs, jobs))
        self._content = {
            document: text_hash(corpus.texts[document].casefold()) if corpus.texts else ""
            for group in self._groups
            for document in group
        }

    def groups(self) -> list[Finding]:
        """The largest first."""
        return [
            Finding("copies", group, f"{len(group):,} documents have {self._described(group)}")
            for group in sorted(self._groups, key=len, reverse=True)
        ]

    def conflicts(self) -> list[Finding]:
        """Exact copies first, and then the largest groups."""
        found = []
        for group in sorted(self._listed(self._words), key=lambda g: (self._likeness(g), -len(g))):
            if (ways := len({frozenset(self._corpus.labels[document]) for document in group})) > 1:
                reason = f"{len(group):,} documents with {self._described(group)}"
                found.append(Finding("conflict", group, f"{reason} are labelled {ways:,} ways"))
        return found

    def leaks(self) -> list[Finding]:
        """One for each test document that has a copy in the training part; exact copies first."""
        groups = self._groups if self._corpus.in_test else []
        pairs = [pair for group in groups for pair in self._across(group)]
        return [
            Finding("leak", pair, f"a training document has {self._described(pair)}")
            for pair in sorted(pairs, key=lambda pair: (self._likeness(pair), pair))
        ]

    def _across(self, group: list[int]) -> Iterator[list[int]]:
        training = [document for document in group if not self._corpus.in_test[document]]
        same, alike = (
            {kind[one]: one for one in training} for kind in (self._content, self._words)
        )
        for test in group if training else ():
            if self._corpus.in_test[test]:
                yield [
                    test,
                    same.get(self._content[test], alike.get(self._words[test], training[0])),
                ]

    def _listed(self, numbers: np.ndarray) -> list[list[int]]:
        _, numbers, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
        groups, texts = defaultdict(list), self._corpus.texts
        for document in np.flatnonzero(sizes[numbers] > 1).tolist():
            groups[numbers[document]].append(document)
        # Texts with no word at all are not copies of each other.
        return [one for one in groups.values() if not texts or tokenize([texts[one[0]]]).counts[0]]

    def _likeness(self, group: list[int]) -> int:
        """A place in LIKENESSES."""
        return sum(len({kind[one] for one in group}) > 1 for kind in (self._content, self._words))

    def _described(self, group: list[int]) -> str:
        return LIKENESSES[self._likeness(group)]
