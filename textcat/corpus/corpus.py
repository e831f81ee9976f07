"""Labelled documents, however they were stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from textcat.corpus.texts import pick


@dataclass(frozen=True, eq=False)
class Corpus:
    """Only labelled documents are here; an empty tuple of labels means that no topic applies.

    A numeric corpus has a SciPy CSR `matrix` and no `texts`. A part of a corpus keeps the whole's
    `label_names`, and its account of the reading.
    """

    ids: Sequence[str] = field(repr=False)
    texts: Sequence[str] = field(repr=False)
    labels: Sequence[tuple[str, ...]] = field(repr=False)
    label_names: tuple[str, ...] = field(repr=False)
    matrix: Any = field(default=None, repr=False)
    feature_names: tuple[str, ...] = field(default=(), repr=False)
    in_test: Sequence[bool] = field(default=(), repr=False)  # empty where there is no split
    documents_read: int = 0  # labelled or not, in or out of the split
    description: str = ""
    notes: list[str] = field(default_factory=list)
    details: dict[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, indices: Iterable[int]) -> "Corpus":
        """These documents, as a corpus with no split."""
        chosen = list(map(int, indices))
        return replace(
            self,
            ids=[self.ids[index] for index in chosen],
            texts=pick(self.texts, chosen) if self.matrix is None else (),
            labels=[self.labels[index] for index in chosen],
            matrix=None if self.matrix is None else self.matrix[chosen],
            in_test=(),
        )

    def training_part(self) -> "Corpus":
        if not any(self.in_test):
            return self
        return self.take(index for index, held in enumerate(self.in_test) if not held)

    def test_part(self) -> "Corpus | None":
        if not any(self.in_test):
            return None
        return self.take(index for index, held in enumerate(self.in_test) if held)
