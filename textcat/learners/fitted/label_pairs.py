"""Signs from which labels go together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textcat.features.keys import KeyIndex, mixed

# Co-occurrence is looked up with this many of a document's best labels.
LEADERS = 4


@dataclass(frozen=True)
class LabelPairs:
    """How many training documents carry each pair of labels."""

    keys: np.ndarray  # sorted `label_pair_keys`
    counts: np.ndarray  # for each key, and a last 0 for any other pair
    companions: np.ndarray  # for each label, the other labels that its documents have on average
    documents: int

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def together(self, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        keys = label_pair_keys(firsts, seconds)
        return self.counts.take(self._index.find(keys.ravel())).reshape(keys.shape)


def label_pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return mixed((firsts.astype(np.int64) << 32 | seconds).view(np.uint64))


def pair_signs(
    pairs: LabelPairs, labels: np.ndarray, counts: np.ndarray, chance: np.ndarray
) -> list[np.ndarray]:
    # Each array below is leaders by documents by candidates.
    leaders, leader_counts, likely = (a.T[:LEADERS, :, None] for a in (labels, counts, chance))
    together = pairs.together(np.ascontiguousarray(leaders), labels)
    expected = leader_counts * counts / pairs.documents
    attraction = np.log((together + 0.5) / (expected + 0.5)) * (leaders != labels)
    implies = together / (counts + 2)
    return [
        (together / (leader_counts + 2) * likely).max(axis=0),
        (implies * likely).max(axis=0),
        (implies * (1 - likely)).max(axis=0),
        (attraction * likely).sum(axis=0),
        pairs.companions.take(labels),
    ]
