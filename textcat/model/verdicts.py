"""The checks that decide whether an answer is `ok`."""

from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from textcat.features.vectorizer import Features
from textcat.learners.ranking import Ranking
from textcat.loops import loop
from textcat.model.review import DomainLimits, fits_no_topic

# An answer is doubted if one word gives this share of its evidence, in a text of this many known
# words whose rarity is this near the limit. That costs under 1% of four corpora's own documents.
ONE_WORD_SHARE, WORDY, NEARLY_FOREIGN = 0.85, 8, -0.7
# Names make a headline's words rare. So where support passes its limit by this much, rarity may
# pass its own by that much.
CLEAR_SUPPORT, RARITY_SLACK = 4.0, 0.25


class Verdict(IntEnum):
    """Why a document has its status."""

    OK = 0
    EMPTY = 1
    UNKNOWN = 2
    FOREIGN = 3
    UNSURE = 4
    UNSURE_OF_NONE = 5
    NO_TOPIC_FITS = 6
    NEAR_EMPTY = 7
    ONE_WORD = 8
    UNMEASURED = 9


STATUSES_AND_REASONS = np.array(
    [
        ("ok", None),
        ("empty", "it has no words"),
        ("review", "the model knows none of its words"),
        ("review", "it is unlike the documents that the model was trained on"),
        ("review", "its topics are not sure enough for the precision asked for"),
        ("review", "no topic reached its threshold, but one may apply"),
        ("review", "it fits none of the model's topics well"),
        ("review", "the model knows too few of its words"),
        ("review", "its topic rests on one word, in a text unlike the training documents"),
        ("review", "it was judged by the topics' names, which no person's answers have tested"),
    ],
    object,
)


class Checks(NamedTuple):
    """A model's limits, as a loop takes them."""

    has_domain: bool
    domain: DomainLimits
    unmeasured: np.ndarray  # a mask of the labels, or empty
    all_unmeasured: bool
    knows_any_word: bool  # as an encoder does, which knows words that the training texts lacked

    @classmethod
    def of(
        cls, domain: DomainLimits | None, unmeasured: np.ndarray | None, knows_any_word: bool
    ) -> Self:
        mask = np.zeros(0, bool) if unmeasured is None else unmeasured
        every = bool(len(mask) and mask.all())
        return cls(bool(domain), domain or DomainLimits(0.0, False, 0), mask, every, knows_any_word)

    def judge(
        self, features: Features, ranking: Ranking, assigned: np.ndarray, verdicts: np.ndarray
    ) -> int:
        """Overrule `verdicts` where a check fails, and clear the labels of unknown texts.

        Returns how many are now ONE_WORD, which is only a suspicion for the caller to test.
        """
        support = NO_SUPPORT if ranking.support is None else ranking.support
        labels = np.ascontiguousarray(ranking.labels)
        return _judge(self, *features[1:4], support, labels, assigned, verdicts)


NO_SUPPORT = np.zeros(0, np.float32)


@loop
def _judge(
    checks: Checks,
    filled: np.ndarray,
    known_words: np.ndarray,
    rarity: np.ndarray,
    support: np.ndarray,
    labels: np.ndarray,
    assigned: np.ndarray,
    verdicts: np.ndarray,
) -> int:
    suspects, has_domain = 0, checks.has_domain and len(support) > 0
    for document in range(len(verdicts)):
        words, has_topic, untried = known_words[document], False, checks.all_unmeasured
        for place in range(assigned.shape[1]):
            has_topic |= assigned[document, place]
            if len(checks.unmeasured) and assigned[document, place]:
                untried |= checks.unmeasured[labels[document, place]]
        is_odd = has_domain and rarity[document] > NEARLY_FOREIGN and words >= WORDY
        is_clear = has_domain and support[document] > checks.domain.least_support + CLEAR_SUPPORT
        if not filled[document] or not (words or checks.knows_any_word):
            verdicts[document] = Verdict.UNKNOWN if filled[document] else Verdict.EMPTY
            for place in range(assigned.shape[1]):
                assigned[document, place] = False
        elif rarity[document] > RARITY_SLACK * is_clear or not words:
            verdicts[document] = Verdict.FOREIGN
        elif untried:
            verdicts[document] = Verdict.UNMEASURED
        elif has_domain and words < checks.domain.least_words:
            verdicts[document] = Verdict.NEAR_EMPTY
        elif has_domain and fits_no_topic(checks.domain, float(support[document]), has_topic):
            verdicts[document] = Verdict.NO_TOPIC_FITS
        elif is_odd and verdicts[document] == Verdict.OK:
            verdicts[document], suspects = Verdict.ONE_WORD, suspects + 1
    return suspects
