"""Real AdaBoost.MH: on an alternating decision tree (ADTBoost.MH), or on stumps (BoosTexter)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from textcat.compiling import kernel
from textcat.features.rows import Rows, starts_of
from textcat.learners.estimator import COUNT, POSITIVE, Estimator, Range, check_limit
from textcat.learners.scorers import RuleTree
from textcat.progress import Progress

# Boosting keeps a weight for every pair of a document and a label.
MOST_PAIRS = 50_000_000


class SortedLists(NamedTuple):
    """List `2c` holds the documents where column `c` is positive, list `2c + 1` where negative.

    Each is in order of falling size, so that every rule is "the first few of one list" and no
    search ever visits a zero.
    """

    starts: np.ndarray
    documents: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, rows: Rows) -> SortedLists:
        lists, sizes = 2 * rows.columns + (rows.values < 0), np.abs(rows.values)
        order = np.lexsort((-sizes, lists))
        starts = starts_of(np.bincount(lists, minlength=2 * rows.width))
        return cls(starts, rows.owners()[order].astype(np.int32), sizes[order])

    def above(self, index: int, threshold: float) -> np.ndarray:
        span = slice(self.starts[index], self.starts[index + 1])
        return self.documents[span][self.sizes[span] > np.float64(threshold)]


class Rule(NamedTuple):
    parent: int
    list_index: int
    threshold: float


@dataclass(kw_only=True, eq=False, repr=False)
class BoosTexter(Estimator):
    """Schapire and Singer's booster: each of the `rounds` adds the stump that most lowers the loss.

    A search of every column costs stored values times labels. Where that would take the whole fit
    past `max_work`, each round searches a random share of the columns; None always searches all.
    """

    grows_a_tree: ClassVar[bool] = False
    ranges: ClassVar[dict[str, Range]] = {"rounds": COUNT, "max_work": POSITIVE}

    rounds: int = 500
    max_work: float | None = 1e10
    random_state: int | None = 0

    def _parents(self, count: int, random: np.random.Generator) -> Iterable[int]:
        """Those of the nodes so far under which this round looks for a rule."""
        return [0]

    def _learn(self, rows: Rows, labels: Rows, jobs: int | None, progress: Progress) -> RuleTree:
        check_limit(len(rows) * labels.width, MOST_PAIRS, "documents times labels")
        lists, random = SortedLists.of(rows), np.random.default_rng(self.random_state)
        filled = np.flatnonzero(np.diff(lists.starts))
        weights = np.where(labels.to_dense() > 0, 1.0, -1.0) / (len(rows) * labels.width)
        nodes = [np.ones(len(rows), bool)]
        votes = _vote(weights, nodes)
        rules: list[Rule] = []

        for done in range(self.rounds):
            progress("Boosting", done, self.rounds)
            parents = {node: nodes[node] for node in self._parents(len(nodes), random)}
            # The search skips a document that is not under the node, at the cost of about a label.
            shares = (members.mean() for members in parents.values())
            work = len(rows.values) * sum(1 + labels.width * share for share in shares)
            share = (self.max_work or np.inf) / self.rounds / max(work, 1)
            rule = _best_rule(lists, filled[random.random(len(filled)) < share], weights, parents)
            if rule is None:
                continue
            holds = np.zeros(len(rows), bool)
            holds[lists.above(rule.list_index, rule.threshold)] = True
            children = [nodes[rule.parent] & holds, nodes[rule.parent] & ~holds]
            votes += _vote(weights, children)
            nodes += children if self.grows_a_tree else []
            rules.append(rule)

        chosen = np.array([rule.list_index for rule in rules], np.int64)
        return RuleTree(
            parents=np.array([rule.parent for rule in rules], np.int64),
            columns=chosen // 2,
            signs=(1 - 2 * (chosen % 2)).astype(np.int8),
            splits=np.array([rule.threshold for rule in rules]),
            votes=np.array(votes),
        )


@dataclass(kw_only=True, eq=False, repr=False)
class ADTBoostMH(BoosTexter):
    """De Comité, Gilleron and Tommasi's alternating decision tree: a rule may hang under another.

    Each round searches under the root and `max_nodes` other nodes, drawn at random. None searches
    under all, at a cost that grows with the square of the rounds. The BP-MLL paper's settings are
    `rounds=50, max_nodes=None`, but 50 rules are too few for dozens of labels.
    """

    grows_a_tree = True
    ranges: ClassVar[dict[str, Range]] = BoosTexter.ranges | {"max_nodes": COUNT}

    max_nodes: int | None = 4

    def _parents(self, count: int, random: np.random.Generator) -> Iterable[int]:
        if self.max_nodes is None or count <= 1 + self.max_nodes:
            return range(count)
        return [0, *(1 + random.choice(count - 1, self.max_nodes, replace=False)).tolist()]


def _best_rule(
    lists: SortedLists, candidates: np.ndarray, weights: np.ndarray, parents: dict[int, np.ndarray]
) -> Rule | None:
    """The rule that most lowers the loss: from its parent's whole weight to Z."""
    best, best_gain = None, 0.0
    for parent, members in parents.items():
        totals = weigh(weights, members)
        if totals.sum() > best_gain:
            z, list_index, threshold = best_split(
                tuple(lists), candidates, weights, members, totals
            )
            if totals.sum() - z > best_gain:
                best, best_gain = Rule(parent, list_index, threshold), totals.sum() - z
    return best


def _vote(weights: np.ndarray, nodes: list[np.ndarray]) -> list[np.ndarray]:
    """Each new node's votes, half the smoothed log odds. The weights are updated to match."""
    votes = []
    for members in nodes:
        true, false = weigh(weights, members) + 1 / weights.size
        votes.append(np.log(true / false) / 2)
        reweigh(weights, members, votes[-1])
    weights /= np.abs(weights).sum()
    return votes


@kernel
def weigh(weights: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The members' total weight for each label: where it is true, and where it is false."""
    totals = np.zeros((2, weights.shape[1]))
    for document in range(len(weights)):
        if members[document]:
            for label in range(weights.shape[1]):
                totals[0, label] += max(weights[document, label], 0.0)
                totals[1, label] += max(-weights[document, label], 0.0)
    return totals


@kernel
def best_split(
    lists: tuple[np.ndarray, np.ndarray, np.ndarray],
    candidates: np.ndarray,
    weights: np.ndarray,
    members: np.ndarray,
    totals: np.ndarray,
) -> tuple[float, int, float]:
    """The split of the members with the least Z, as (Z, list, threshold); list -1 is no split.

    Each list holds documents by falling value, all above 0. A weight is negative where its label is
    false. Z is twice the sum, over both sides and all labels, of sqrt(true weight * false weight).
    """
    starts, documents, values = lists
    label_count = weights.shape[1]
    true_above, false_above = np.empty(label_count), np.empty(label_count)
    true_total, false_total = totals[0], totals[1]
    member_count = members.sum()
    # Not infinity, which fast arithmetic assumes away. Weights add up to 1, so no Z is above it.
    best_z, best_list, best_threshold = 2.0, -1, 0.0

    for candidate in candidates:
        true_above[:], false_above[:] = 0, 0
        passed, last_value, end = 0, 0.0, starts[candidate + 1]
        # One step past the end stands for all the documents that are not in the list.
        for place in range(starts[candidate], end + 1):
            if place < end and not members[documents[place]]:
                continue
            value = values[place] if place < end else 0.0
            if value < last_value and passed < member_count:
                half_z = 0.0
                for label in range(label_count):
                    true, false = true_above[label], false_above[label]
                    below = (true_total[label] - true) * (false_total[label] - false)
                    half_z += np.sqrt(true * false) + np.sqrt(max(below, 0.0))
                if 2 * half_z < best_z:
                    best_z, best_list, best_threshold = (
                        2 * half_z,
                        candidate,
                        (last_value + value) / 2,
                    )
            if place < end:
                document = documents[place]
                for label in range(label_count):
                    true_above[label] += max(weights[document, label], 0.0)
                    false_above[label] += max(-weights[document, label], 0.0)
                passed, last_value = passed + 1, value
    return best_z, best_list, best_threshold


@kernel
def reweigh(weights: np.ndarray, members: np.ndarray, votes: np.ndarray) -> None:
    """Multiply the members' weights by exp(-vote) where the label is true, else by exp(vote)."""
    if_true, if_false = np.exp(-votes), np.exp(votes)
    for document in range(len(weights)):
        if members[document]:
            for label in range(weights.shape[1]):
                weight = weights[document, label]
                weights[document, label] *= if_true[label] if weight > 0 else if_false[label]
