"""Long texts: a topic that one passage is plainly about is a topic of the whole."""

import math
from collections.abc import Sequence

import numpy as np

from textcat.features.passages import PassageRule
from textcat.features.tokens import PIECE_CHARACTERS, text_batches, tokenize
from textcat.features.vectorizer import Vectorizer
from textcat.learners.ranking import VACANT, Ranking, logistic
from textcat.loops import inlined, loop

# A passage is half as long as the median training text, or this long.
SHORTEST_PASSAGE = 100
# A long text is judged whole if it holds together better than this share of the long training
# texts. Set on Reuters' training stories, alone and joined; the cohesion of joined ones is seldom
# above the least that is allowed here.
LOOSE_SHARE, LEAST_COHESION = 0.04, 0.05
LEAST_LONG, MOST_LONG = 20, 400  # texts, to learn that from
# The best passage's log-odds and support count for less the more passages there are. The weights
# were set on held-out Reuters training stories, alone and joined, for the best F1 at which twenty
# joined stories kept a precision of 0.9.
ODDS, SUPPORT, COUNT, BIAS = 0.38, 0.17, -0.55, 0.3
UNSEEN = -np.inf


def fit_rule(texts: Sequence[str], vectorizer: Vectorizer) -> PassageRule:
    sample = [texts[index] for index in range(0, len(texts), len(texts) // 4000 + 1)]
    rule = PassageRule(max(int(np.median(list(map(len, sample)))) // 2, SHORTEST_PASSAGE), 0.0)
    long = [text[:PIECE_CHARACTERS] for text in sample if len(text) > rule.long][:MOST_LONG]
    if len(long) < LEAST_LONG:
        return PassageRule(rule.length)
    found = []
    for batch in text_batches(long):
        tokens = tokenize(batch.texts, vectorizer.config.symbols)
        places, terms = vectorizer.lexicon.look_up(tokens)
        found += vectorizer.cohesions(tokens, terms, places, rule).tolist()
    return PassageRule(rule.length, max(float(np.quantile(found, LOOSE_SHARE)), LEAST_COHESION))


def raise_scores(
    whole: Ranking, documents: np.ndarray, passages: Ranking, thresholds: np.ndarray
) -> bool:
    """Raise the scores in `whole` to what the passages say, and its support to their mean.

    `documents` has each passage's, in order; `thresholds` has each label's. Returns False if a
    document lacked the room for all its labels that pass.
    """
    return not _raise(whole, documents, passages, thresholds, np.full(len(thresholds), UNSEEN))


@inlined
def _pool(passages: Ranking, first: int, last: int, best: np.ndarray) -> float:
    """Fill in each label's best evidence, and return the mean support."""
    total = 0.0
    for passage in range(first, last):
        support = float(passages.support[passage])  # type: ignore[index]
        for place in range(passages.scores.shape[1]):
            label, score = passages.labels[passage, place], float(passages.scores[passage, place])
            odds = math.log(score / (1 - score))
            # An unlikely topic gains nothing from the support for another.
            best[label] = max(best[label], min(ODDS * odds + SUPPORT * support, odds))
        total += support
    return total / (last - first)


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
) -> int:
    """Returns how many labels passed and found no room."""
    first = crowded_out = 0
    for last in range(1, len(documents) + 1):
        if last < len(documents) and documents[last] == documents[first]:
            continue
        document, support = documents[first], _pool(passages, first, last, best)
        labels, scores = whole.labels[document], whole.scores[document]
        bars, shift = whole.thresholds[document], min(COUNT * math.log(last - first) + BIAS, 0)
        for place in range(len(labels)):
            if best[labels[place]] > UNSEEN and scores[place] > VACANT:
                scores[place] = max(scores[place], logistic(best[labels[place]] + shift))
                best[labels[place]] = UNSEEN
        for passage in range(first, last):
            for label in passages.labels[passage]:
                evidence, best[label] = best[label], UNSEEN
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
