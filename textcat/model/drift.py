"""Drift: whether many answers, taken together, differ from the model's held-out ones."""

from collections.abc import Callable, Mapping
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.interface import OutOfFold
from textcat.model.model import Model
from textcat.model.review import fits_no_topic
from textcat.model.verdicts import STATUSES_AND_REASONS, Verdict

MOST_TOPICS = 1000  # rarer ones are too rare to show a change
TOPICS_NAMED = 3
# A share counts as higher only by what lies beyond this many standard errors.
STANDARD_ERRORS = 2
# Set on the dev splits of twelve corpora. For 19 in 20 batches of their own documents, the review
# rate rose by 0.04 at most, and the topics shifted by 0.12 (Reuters, in order of time).
REVIEW_LIMIT, SHIFT_LIMIT = 0.1, 0.2
# Models of 40 documents passed those limits with their own kind; smaller batches were not tried.
LEAST_HELD_OUT, LEAST_DOCUMENTS = 100, 50

# The reasons for review that lie in the text. Others come from --precision, or a file's reading.
UNFAMILIAR = STATUSES_AND_REASONS[
    [Verdict.UNKNOWN, Verdict.FOREIGN, Verdict.NO_TOPIC_FITS, Verdict.NEAR_EMPTY, Verdict.ONE_WORD],
    1,
].tolist()


class Tally(NamedTuple):
    """Counts of the answers for some documents that had words."""

    documents: int
    reasons: Mapping[str, int]  # for review
    as_learned: int  # the documents for which no option changed which topics are assigned
    topics: Mapping[str, int]  # of those


class Rise(NamedTuple):
    share: float
    expected: float
    excess: float  # beyond what chance explains


class Drift(NamedTuple):
    review: Rise
    topics: dict[str, Rise]  # those with an excess, largest first
    shift: float  # their excesses, over the topics that a document is expected to have

    @property
    def in_review(self) -> bool:
        return self.review.excess > REVIEW_LIMIT

    @property
    def in_topics(self) -> bool:
        return self.shift > SHIFT_LIMIT

    def notes(self, shown: Callable[[str], str]) -> list[str]:
        """Nothing, unless the documents are clearly different."""
        notes = []
        if self.in_review:
            notes.append(
                f"Drift: {self.review.share:.0%} of these documents need review as unfamiliar, "
                f"where training expects {self.review.expected:.0%}. Check that this is the "
                "right model, or label some of them and train again."
            )
        if self.in_topics:
            listed = ", ".join(
                f"{shown(label)} {rise.share:.0%} (expected {rise.expected:.0%})"
                for label, rise in list(self.topics.items())[:TOPICS_NAMED]
            )
            notes.append(
                f"Drift: the topics' shares differ from training's: {listed}. "
                "The quality that training measured may not hold here."
            )
        return notes


def measure_drift(model: Model, tally: Tally) -> Drift | None:
    """None if there are too few documents to tell, here or in training."""
    expected = model.about.get("expected", {})
    held_out = expected.get("documents", 0)
    if held_out < LEAST_HELD_OUT or tally.documents < LEAST_DOCUMENTS:
        return None

    def rise(count: int, documents: int, usual: float) -> Rise:
        share = count / documents
        variance = share * (1 - share) / documents
        variance += max(usual, 1 / held_out) * (1 - usual) / held_out
        return Rise(share, usual, max(share - usual - STANDARD_ERRORS * sqrt(variance), 0))

    # "No topic" can be a sound answer for a text that fits none, until an option forces one on it.
    plain = tally.as_learned / tally.documents
    usual = plain * expected["review"] + (1 - plain) * expected["review_if_assigned"]
    unfamiliar = sum(tally.reasons.get(reason, 0) for reason in UNFAMILIAR)
    # A parent is counted with its children in some places and alone in others: leave it out.
    leaves = set(model.labels).difference(*map(model.topics.ancestors, model.labels))
    shares = {label: share for label, share in expected["topics"].items() if label in leaves}
    rises = [
        (label, rise(count, tally.as_learned, shares.get(label, 0)))
        for label, count in tally.topics.items()
        if label in leaves and tally.as_learned >= LEAST_DOCUMENTS
    ]
    risen = {label: one for label, one in sorted(rises, key=lambda r: -r[1].excess) if one.excess}
    shift = sum(one.excess for one in risen.values()) / max(sum(shares.values()), 1)
    return Drift(rise(unfamiliar, tally.documents, usual), risen, shift)


def expected_rates(model: Model, answers: OutOfFold, words: Rows | None) -> dict[str, Any]:
    """What a model's `about` holds as "expected": shares of the held-out documents.

    `words` has the words of some training texts.
    """
    count, domain = len(answers.documents), model.domain
    short = 0.0 if words is None else _share_with_fewer(words, domain.least_words if domain else 1)

    def review(assigned: np.ndarray) -> float:
        unfit = 0.0
        if domain and answers.support is not None:
            unfit = float(fits_no_topic(domain, answers.support, assigned.any(axis=1)).mean())
        return round(unfit + (1 - unfit) * short, 6)

    counts = np.bincount(answers.labels[answers.assigned], minlength=len(model.labels))
    commonest = np.argsort(-counts, kind="stable")[:MOST_TOPICS]
    return {
        "documents": count,
        "review": review(answers.assigned),
        "review_if_assigned": review(np.ones_like(answers.assigned)),
        "topics": {
            model.labels[label]: round(int(counts[label]) / count, 6)
            for label in commonest[counts[commonest] > 0].tolist()
        },
    }


def _share_with_fewer(words: Rows, least: int) -> float:
    """Of the texts, each judged as a new one would be: its rarest words would then be unknown."""
    frequencies = words.column_counts()[words.columns]
    known = words.where(frequencies > frequencies.min(initial=len(words))).lengths()
    return float(np.mean(known < max(least, 1)))
