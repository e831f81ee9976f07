"""Signs from a label's own name showing in the text."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows


@dataclass(frozen=True)
class LabelNames:
    """Where labels' names show, and how well that marked each label in training.

    The statistics have two rows: for the whole name, and for any part or completion of it.
    """

    cues: Rows
    precision: np.ndarray
    recall: np.ndarray


class NameHits(NamedTuple):
    """One entry for each document and label whose name shows in it."""

    documents: np.ndarray
    labels: np.ndarray
    own: np.ndarray  # the share of the name's words that occur
    completed: np.ndarray  # the same, counting longer words that begin with them
    lead: np.ndarray
    weight: np.ndarray  # of those words in the document's row

    def marks(self) -> np.ndarray:
        """Matches the rows of `LabelNames`."""
        return np.stack([self.own > 0.99, self.completed > 0])


def name_hits(rows: Rows, cues: Rows) -> NameHits:
    label_count, lengths = cues.width // 3, cues.lengths()
    # An encoder's columns lie past the last cue.
    places = np.flatnonzero(np.append(lengths > 0, False).take(rows.columns, mode="clip"))
    found = cues.take(rows.columns[places])
    places = np.repeat(places, found.lengths())
    runs, labels = np.divmod(found.columns, label_count)
    documents = rows.starts.searchsorted(places, "right") - 1
    cells, entry = np.unique(documents * label_count + labels, return_inverse=True)
    own, longer, lead = (np.bincount(entry, found.values * (runs == run)) for run in range(3))
    weight = np.bincount(entry, found.values * rows.values[places] * (runs < 2))
    shares = np.minimum([own, own + longer, lead], 1)
    return NameHits(
        cells // label_count, cells % label_count, shares[0], shares[1], shares[2], weight
    )


def name_signs(names: LabelNames, labels: np.ndarray, rows: Rows) -> list[np.ndarray]:
    hits = name_hits(rows, names.cues)
    entries, places = np.nonzero(labels[hits.documents] == hits.labels[:, None])

    def by_candidate(values: np.ndarray) -> np.ndarray:
        spread = np.zeros((len(values), *labels.shape), np.float32)
        spread[:, hits.documents[entries], places] = values[:, entries]
        return spread

    amounts = by_candidate(np.stack([hits.own, hits.completed, hits.lead, hits.weight]))
    marks = by_candidate(hits.marks())
    present = names.precision.take(labels, axis=1) * marks
    absent = names.recall.take(labels, axis=1) * (1 - marks)
    rivals = present[0].sum(axis=1, keepdims=True) - present[0]
    return [*amounts, *present, *absent, rivals]
