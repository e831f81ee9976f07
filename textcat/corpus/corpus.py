"""A corpus: labelled documents, whose texts go to a temporary file if they are many."""

import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from tempfile import SpooledTemporaryFile, gettempdir
from threading import Lock
from typing import Any, overload

from textcat.corpus.topics import NO_TOPICS, TopicSet
from textcat.errors import CorpusError


@dataclass(frozen=True, eq=False)
class Corpus:
    """Labelled documents; an empty tuple of labels means that no topic applies.

    `unlabelled` holds the texts that are not labelled yet, apart from those of the test part.

    A numeric corpus has a SciPy CSR `matrix` and no `texts`. A part of a corpus keeps the whole's
    `label_names`, `description` and `notes`.
    """

    ids: Sequence[str] = field(repr=False)
    texts: Sequence[str] = field(repr=False)
    labels: Sequence[tuple[str, ...]] = field(repr=False)
    label_names: tuple[str, ...] = field(repr=False)
    matrix: Any = field(default=None, repr=False)
    feature_names: tuple[str, ...] = field(default=(), repr=False)
    in_test: Sequence[bool] = field(default=(), repr=False)  # empty where there is no split
    unlabelled: Sequence[str] = field(default=(), repr=False)
    text_columns: tuple[str, ...] = ()  # by name, if all its tables agree on them
    documents_read: int = 0  # labelled or not, in or out of the split
    description: str = ""
    notes: list[str] = field(default_factory=list)
    details: dict[str, int] = field(default_factory=dict)
    topics: TopicSet = field(default=NO_TOPICS, repr=False)  # if the files name their labels
    layouts: list[dict[str, Any]] = field(
        default_factory=list, repr=False
    )  # how each table was read
    # Whether each was put to a person for being hard, and so is no fair test. Empty if unknown.
    chosen: Sequence[bool] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, indices: Iterable[int]) -> Corpus:
        """These documents, as a corpus with no split."""
        chosen = list(map(int, indices))
        return replace(
            self,
            ids=[self.ids[index] for index in chosen],
            texts=pick(self.texts, chosen) if self.matrix is None else (),
            labels=[self.labels[index] for index in chosen],
            matrix=None if self.matrix is None else self.matrix[chosen],
            in_test=(),
            chosen=[self.chosen[index] for index in chosen] if self.chosen else (),
        )

    def training_part(self) -> Corpus:
        if not any(self.in_test):
            return self
        return self.take(index for index, held in enumerate(self.in_test) if not held)

    def test_part(self) -> Corpus | None:
        if not any(self.in_test):
            return None
        part = self.take(index for index, held in enumerate(self.in_test) if held)
        return replace(part, unlabelled=())


IN_MEMORY_BYTES = 16 * 2**20
BLOCK_BYTES = 2**18


class Spool:
    """Numbered texts, in memory or on disk. One thread adds them; then any may read."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES, buffering=0)  # noqa: SIM115
        self._written = 0
        self._unwritten = bytearray()
        self._ends = array("q", [0])
        self._lock = Lock()
        weakref.finalize(self, self._file.close)

    def add(self, text: str) -> None:
        self._unwritten += text.encode("utf-8", "surrogatepass")
        self._ends.append(self._written + len(self._unwritten))
        if len(self._unwritten) > BLOCK_BYTES:
            self._write()

    def _write(self) -> None:
        try:
            self._file.seek(self._written)
            while self._unwritten:
                size = self._file.write(self._unwritten)
                self._written += size
                del self._unwritten[:size]
        except OSError as error:
            raise CorpusError(
                f"cannot hold the corpus in {gettempdir()}: {error.strerror}; "
                "set TMPDIR to a folder with room"
            ) from error

    def read(self, number: int) -> str:
        start, end = self._ends[number], self._ends[number + 1]
        if start >= self._written:
            data = bytes(self._unwritten[start - self._written : end - self._written])
        else:
            with self._lock:
                self._file.seek(start)
                data = self._file.read(end - start)
        return data.decode("utf-8", "surrogatepass")


class Texts(Sequence[str]):
    """A read-only list of some of a spool's texts."""

    def __init__(self, spool: Spool, numbers: Iterable[int]) -> None:
        self._spool = spool
        self._numbers = array("q", numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(map(self._spool.read, self._numbers[index]))
        return self._spool.read(self._numbers[index])

    def __iter__(self) -> Iterator[str]:
        return map(self._spool.read, self._numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process cannot open this one's temporary file.
        return list, (self[:],)


def pick(texts: Sequence[str], indices: Iterable[int]) -> Sequence[str]:
    """The texts at these indices, left on disk if that is where they are."""
    if isinstance(texts, Texts):
        return Texts(texts._spool, map(texts._numbers.__getitem__, indices))
    return [texts[index] for index in indices]


def chained(first: Sequence[str], second: Sequence[str]) -> Sequence[str]:
    """Both, likewise."""
    if isinstance(first, Texts) and isinstance(second, Texts) and first._spool is second._spool:
        return Texts(first._spool, first._numbers + second._numbers)
    return [*first, *second]
