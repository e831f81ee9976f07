"""Long texts: a topic that one passage is plainly about is a topic of the whole."""

import math

import numpy as np

from textcat.learners.ranking import Ranking, logistic
from textcat.loops import inlined, loop

# The best passage's log-odds and support count for less the more passages there are, and the more
# they agree: a text on one subject strays in places, and is better judged whole. The weights are
# from a logistic regression on held-out Reuters training stories, alone and joined. That of the
# count was then lowered, until twenty joined stories had a precision of 0.9.
ODDS, SUPPORT, AGREEMENT, COUNT, BIAS = 0.48, 0.15, -3.45, -0.35, 0.88
UNSEEN = -np.inf


def raise_scores(
    whole: Ranking, documents: np.ndarray, passages: Ranking, thresholds: np.ndarray
) -> bool:
    """Raise the scores in `whole` to what the passages say, and its support to their mean.

    `documents` has each passage's, in order; `thresholds` has each label's. Returns False if a
    document lacked the room for all its labels that pass.
    """
    room = np.full(len(thresholds), UNSEEN), np.zeros(len(thresholds))
    return not _raise(whole, documents, passages, thresholds, *room)


@inlined
def _pool(passages: Ranking, first: int, last: int, best: np.ndarray, sums: np.ndarray) -> float:
    """Fill in each label's best evidence, and return what to add to it for its log-odds."""
    squares, count = 0.0, float(last - first)
    for passage in range(first, last):
        total, support = 0.0, float(passages.support[passage])  # type: ignore[index]
        for score in passages.scores[passage]:
            total += float(score)
        for place in range(passages.scores.shape[1]):
            label, score = passages.labels[passage, place], float(passages.scores[passage, place])
            odds, share = math.log(score / (1 - score)), math.sqrt(score / total)
            # An unlikely topic gains nothing from the support for another.
            best[label] = max(best[label], min(ODDS * odds + SUPPORT * support, odds))
            squares += share * (2 * sums[label] + share)
            sums[label] += share
    # The mean Bhattacharyya coefficient of two passages' topics.
    agreement = (squares - count) / max(count * count - count, 1)
    return min(AGREEMENT * agreement + COUNT * math.log(count) + BIAS, 0)


@inlined
def _merit(score: float, threshold: float) -> float:
    return float(score) + int(score > threshold)


@loop
def _raise(
    whole: Ranking,
    documents: np.ndarray,
    passages: Ranking,
    thresholds: np.ndarray,
    best: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Returns how many labels passed and found no room."""
    first = crowded_out = 0
    for last in range(1, len(documents) + 1):
        if last < len(documents) and documents[last] == documents[first]:
            continue
        document, shift = documents[first], _pool(passages, first, last, best, sums)
        labels, scores = whole.labels[document], whole.scores[document]
        bars, support = whole.thresholds[document], 0.0
        for place in range(len(labels)):
            if best[labels[place]] > UNSEEN:
                scores[place] = max(scores[place], logistic(best[labels[place]] + shift))
                best[labels[place]] = UNSEEN
        for passage in range(first, last):
            support += float(passages.support[passage]) / (last - first)  # type: ignore[index]
            for label in passages.labels[passage]:
                evidence, best[label], sums[label] = best[label], UNSEEN, 0
                if evidence == UNSEEN:
                    continue
                score, worst = logistic(evidence + shift), 0
                for place in range(len(labels)):
                    if _merit(scores[place], bars[place]) < _merit(scores[worst], bars[worst]):
                        worst = place
                crowded_out += int(score > thresholds[label] and scores[worst] > bars[worst])
                if _merit(score, thresholds[label]) > _merit(scores[worst], bars[worst]):
                    labels[worst], scores[worst], bars[worst] = label, score, thresholds[label]
        whole.support[document] = max(float(whole.support[document]), support)  # type: ignore[index]
        first = last
    return crowded_out
