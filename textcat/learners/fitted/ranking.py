"""From scores to the best labels, and to chances."""

import numpy as np

from textcat.loops import loop


def best_labels(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` highest scores, best first; ties go to the first."""
    best = np.empty((len(scores), min(count, scores.shape[1])), np.int64)
    if best.size:
        _best(np.ascontiguousarray(scores, np.float32), best, np.empty(best.shape[1], np.float32))
    return best


@loop(microseconds=0.5)
def _best(scores: np.ndarray, best: np.ndarray, tops: np.ndarray) -> None:
    count = len(tops)
    for row in range(len(scores)):
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if column >= count and score <= tops[count - 1]:
                continue
            place = min(column, count - 1)
            while place > 0 and tops[place - 1] < score:
                tops[place], best[row, place] = tops[place - 1], best[row, place - 1]
                place -= 1
            tops[place], best[row, place] = score, column


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(scores, -30, 15)))
