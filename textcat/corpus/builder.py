"""The readers add documents to a `CorpusBuilder`, which resolves their labels at the end."""

from collections import Counter
from collections.abc import Callable
from itertools import compress
from pathlib import Path
from typing import Any

from textcat.corpus.corpus import Corpus, Spool, Texts
from textcat.corpus.label_cells import ResolvedLabels, resolve_labels
from textcat.corpus.labels import RawLabels
from textcat.corpus.options import ReadOptions
from textcat.corpus.topics import TopicSet
from textcat.corpus.wording import counted, quoted, some
from textcat.errors import CorpusError
from textcat.progress import Progress

NOT_LABELLED = "left out as not labelled yet (--blank-labels none reads them as having no topic)"
NO_TEXT = "left out for having no text"
EXAMPLES = 3  # in a note


class CorpusBuilder:
    def __init__(
        self, options: ReadOptions, progress: Progress, topics: Callable[[], TopicSet] = TopicSet
    ) -> None:
        self.options, self.given_topics = options, topics
        self.progress = progress
        # One entry for each document added.
        self.ids: list[str] = []
        self.labels: list[RawLabels] = []
        self.in_test: list[bool] = []
        self.spool = Spool()
        self.chosen: dict[int, bool] = {}  # by document, where it is known; see `Corpus.chosen`
        # The texts that are not labelled yet, and whether training may use each.
        self.unlabelled = Spool()
        self.usable: list[bool] = []
        self.text_columns: set[tuple[str, ...]] = set()  # of each table with a header
        self.topics = TopicSet()  # the names and groups that come with the files
        # A numeric corpus has these in place of texts.
        self.matrices: list[Any] = []
        self.feature_names: tuple[str, ...] = ()
        self.declared_labels: tuple[str, ...] = ()
        # What the user is told about the reading.
        self.documents_read = 0
        self.details: Counter[str] = Counter()
        self.notes: list[str] = []
        self.layouts: list[dict[str, Any]] = []
        self.plural_labels = False  # whether a column of label cells is named like "tags"
        self._described: dict[str, list[str]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], list[str]] = {}
        self._distinct: dict[RawLabels, RawLabels] = {}  # so that equal labels share memory

    def add(self, id: str, text: str, labels: RawLabels, in_test: bool = False) -> None:
        self.spool.add(text)
        self.ids.append(id)
        self.labels.append(self._distinct.setdefault(labels, labels))
        self.in_test.append(in_test)
        self.documents_read += 1
        if not len(self.ids) % 1000:
            self.progress("Reading", len(self.ids), None)

    def add_unlabelled(self, text: str, usable: bool = True) -> None:
        self.unlabelled.add(text)
        self.usable.append(usable and bool(text))

    def leave_out(self, what: str, why: str, where: str) -> None:
        """Count a document that was read but is not used."""
        self.documents_read += 1
        self.count(what, why, where)

    def count(self, what: str, happening: str, where: str) -> None:
        """Add to a note such as "2 rows left out for having no text: line 4; line 9"."""
        self._counts[what, happening] += 1
        examples = self._examples.setdefault((what, happening), [])
        if len(examples) < EXAMPLES:
            examples.append(where)

    def describe(self, path: Path, read_as: str) -> None:
        self._described.setdefault(read_as, []).append(str(path))

    def finish(self, source: str) -> Corpus:
        """`source` is what messages call the corpus."""
        if self.declared_labels:
            resolved = ResolvedLabels([written.names for written in self.labels], "", [])
        else:
            resolved = resolve_labels(self.labels, self.options, self.plural_labels, source)
        labels, how_split, notes, marks = resolved
        self.notes += notes
        if self.topics:  # corrections name them
            labels = [names and self.topics.resolved([names])[0] for names in labels]
        for index in (index for index, names in enumerate(labels) if names is None):
            cell = quoted(self.labels[index].cells[0])
            self.count("row", NOT_LABELLED, f"id {self.ids[index]} has {cell}")
            self.add_unlabelled(self.spool.read(index), usable=not self.in_test[index])
        kept = [index for index, names in enumerate(labels) if names is not None]
        if not kept:
            reasons = "; ".join(self._all_notes()) or "give files with texts and their labels"
            raise CorpusError(f"{source} has no labelled document: {reasons}")
        in_test = [self.in_test[index] for index in kept]
        if all(in_test):
            self.notes.append("every document is marked as a test document, so there is no split")
        used = {name for names in set(labels) for name in names or ()}
        described = [
            f"{some(paths, EXAMPLES)} as {what}" for what, paths in self._described.items()
        ]
        return Corpus(
            ids=[self.ids[index] for index in kept],
            texts=() if self.matrices else Texts(self.spool, kept),
            labels=[names for names in labels if names is not None],
            label_names=self.declared_labels or tuple(sorted(used)),
            matrix=self._matrix(),
            feature_names=self.feature_names,
            in_test=in_test if any(in_test) and not all(in_test) else (),
            chosen=[self.chosen.get(index, False) for index in kept] if self.chosen else (),
            unlabelled=Texts(self.unlabelled, compress(range(len(self.usable)), self.usable)),
            text_columns=min(self.text_columns) if len(self.text_columns) == 1 else (),
            topics=self.topics.only(used),
            layouts=[layout | {"label_separators": [*marks]} for layout in self.layouts],
            documents_read=self.documents_read,
            description="; ".join(described + [f"labels {how_split}"] * bool(how_split)),
            notes=self._all_notes(),
            details=dict(self.details),
        )

    def _matrix(self) -> Any:
        if not self.matrices:
            return None
        from scipy import sparse

        if sum(matrix.shape[0] for matrix in self.matrices) != len(self.ids):
            raise CorpusError("numeric rows and texts cannot be one corpus; give one or the other")
        return sparse.vstack(self.matrices, format="csr")

    def _all_notes(self) -> list[str]:
        notes = list(dict.fromkeys(self.notes))
        for (what, happening), count in self._counts.items():
            first, *others = self._examples[what, happening]
            # Such as "a.csv, line 4; line 9", since the file is usually the same.
            file = first[: first.rfind(", ") + 2] if ", " in first else ""
            shown = [first, *(other.removeprefix(file) for other in others)]
            examples = "; ".join(shown + ["..."] * (count > EXAMPLES))
            notes.append(f"{counted(count, what)} {happening}: {examples}")
        return notes
