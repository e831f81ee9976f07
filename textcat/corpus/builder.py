"""A corpus in the making: readers add documents to it, and it settles their labels."""

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any

from textcat.corpus.corpus import Corpus
from textcat.corpus.labels.cells import Splits, split_cells
from textcat.corpus.labels.placeholders import looks_blank
from textcat.corpus.labels.spelling import Written, are_vectors, common_spellings
from textcat.corpus.options import ReadOptions
from textcat.corpus.texts import Spool, Texts
from textcat.corpus.wording import counted, quoted, some
from textcat.errors import CorpusError
from textcat.progress import Progress

NOT_LABELLED = "left out as not labelled yet (--blank-labels none reads them as having no topic)"
NO_TEXT = "left out for having no text"
EXAMPLES = 3


class CorpusBuilder:
    def __init__(self, options: ReadOptions, progress: Progress) -> None:
        self.options = options
        self.progress = progress
        # One entry for each document added.
        self.ids: list[str] = []
        self.labels: list[Written] = []
        self.in_test: list[bool] = []
        self.spool = Spool()
        # A numeric corpus has these in place of texts.
        self.matrices: list[Any] = []
        self.feature_names: tuple[str, ...] = ()
        self.declared_labels: tuple[str, ...] = ()
        # The account of the reading.
        self.documents_read = 0
        self.details: Counter[str] = Counter()
        self.notes: list[str] = []
        self.plural_labels = False  # whether a column of label cells is named like "tags"
        self._described: dict[str, list[str]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], list[str]] = {}
        self._distinct: dict[Written, Written] = {}

    def add(self, id: str, text: str, labels: Written, in_test: bool = False) -> None:
        self.spool.add(text)
        self.ids.append(id)
        self.labels.append(self._distinct.setdefault(labels, labels))
        self.in_test.append(in_test)
        self.documents_read += 1
        if not len(self.ids) % 1000:
            self.progress("Reading", len(self.ids), None)

    def leave_out(self, what: str, why: str, where: str) -> None:
        """Count a document that was read but is not used."""
        self.documents_read += 1
        self.count(what, why, where)

    def count(self, what: str, happening: str, where: str) -> None:
        """Toward a note such as "2 rows left out for having no text: line 4; line 9"."""
        self._counts[what, happening] += 1
        examples = self._examples.setdefault((what, happening), [])
        if len(examples) < EXAMPLES:
            examples.append(where)

    def describe(self, path: Path, read_as: str) -> None:
        self._described.setdefault(read_as, []).append(str(path))

    def finish(self, source: str) -> Corpus:
        labels, how_split = self._settle_labels(source)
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
            documents_read=self.documents_read,
            description="; ".join(described + [f"labels {how_split}"] * bool(how_split)),
            notes=self._all_notes(),
            details=dict(self.details),
        )

    def _settle_labels(self, source: str) -> tuple[list[tuple[str, ...] | None], str]:
        """Split cells and merge spellings, once for each distinct way that labels were written."""
        uses = Counter(self.labels)
        cells = dict.fromkeys(cell for written in uses for cell in written.cells)
        splits, how = split_cells(cells, self.options.label_separator, self.plural_labels, source)
        found: dict[Written, list[str]] = {}
        for written in uses:
            parts = [split for cell in written.cells if (split := splits[cell]) is not None]
            if parts or written.names or not written.cells or self.options.blank_labels == "none":
                names = chain(written.names, *parts)
                found[written] = [name for name in names if name.strip()]
        if not self.declared_labels and are_vectors(found.values()):
            how = "numbered from 0 by their places in lists of 0/1"
            found = {w: [str(at) for at, x in enumerate(found[w]) if x == "1"] for w in found}
        chosen = self._spellings(found, uses)
        settled = {w: tuple(dict.fromkeys(map(chosen.__getitem__, found[w]))) for w in found}
        self._note_placeholders(splits)
        if len(settled) < len(uses):
            for id, written in zip(self.ids, self.labels, strict=True):
                if written not in settled:
                    self.count("row", NOT_LABELLED, f"id {id} has {quoted(written.cells[0])}")
        return list(map(settled.get, self.labels)), how

    def _spellings(self, found: dict[Written, list[str]], uses: Counter[Written]) -> dict[str, str]:
        counts: Counter[str] = Counter()
        for written, names in found.items():
            for name in names:
                counts[name] += uses[written]
        if self.declared_labels:
            return {name: name for name in counts}
        chosen, merges = common_spellings(counts)
        if merges:
            self.notes.append(f"merged labels that differ in case or spacing: {some(merges, 10)}")
        return chosen

    def _note_placeholders(self, splits: Splits) -> None:
        """Either reading of such a cell may be the wrong one, so each is told with its remedy."""
        blank = {cell.strip() for cell in splits if splits[cell] is None}
        kept = {cell.strip() for cell in splits if splits[cell] and looks_blank(cell.strip())}
        if blank:
            self.notes.append(
                f"read as blank: {some(sorted(map(quoted, blank)), 10)}; "
                f"if one is a label, write it as {[min(blank)]}, or give --label-separator none"
            )
        if kept:
            self.notes.append(
                f"read as a label: {some(sorted(map(quoted, kept)), 10)}; "
                "if one means no topic, write [] instead, and if not labelled yet, empty the cell"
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
