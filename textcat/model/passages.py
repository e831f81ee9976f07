"""Long texts: a topic that one passage is plainly about is a topic of the whole."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from textcat.learners.ranking import Ranking, sigmoid

# A passage is as long as the median training text, and a text this many times longer is cut up.
SHORTEST_PASSAGE, LONG = 200, 3.25
# The best passage's log-odds and support count for less the more passages there are, and the more
# they agree: a text on one subject strays in places, and is better judged whole. The weights are
# from a logistic regression on held-out Reuters training stories, alone and joined. That of the
# count was then lowered, until twenty joined stories had a precision of 0.9.
ODDS, SUPPORT, AGREEMENT, COUNT, BIAS = 0.48, 0.15, -3.45, -0.35, 0.88
# Where to cut, if no blank line is near: best first.
BREAKS = ("\n ", "\n\t", ".\n", ".\r\n", ". ", "。", "।", "\n", " ")

Span = tuple[int, int]


def passage_length(texts: Sequence[str]) -> int:
    lengths = [len(texts[index]) for index in range(0, len(texts), len(texts) // 2000 + 1)]
    return max(int(np.median(lengths)), SHORTEST_PASSAGE)


def spans_of(text: str, length: int) -> Iterator[Span]:
    start, blank = 0, "\n\r\n" if "\r" in text else "\n\n"
    has_blank = blank in text
    while len(text) - start > 1.5 * length:
        end = start + length
        if has_blank and (found := text.find(blank, start + length // 4, end + length // 2)) >= 0:
            end = found + len(blank)
        else:
            for mark in BREAKS:
                if (found := text.find(mark, end - length // 4, end + length // 4)) >= 0:
                    end = found + len(mark)
                    break
        yield start, end
        start = end
    yield start, len(text)


def pooled(
    batches: Iterable[tuple[np.ndarray, Ranking]], shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Texts by labels: what their passages say; and each text's mean `Ranking.support`.

    A batch is the text that each passage is from, and the passages' ranking.
    """
    best, sums = np.full(shape, -30, np.float32), np.zeros(shape, np.float32)
    counts, support = np.zeros((2, shape[0]), np.float32)
    for texts, (labels, scores, _, own) in batches:
        assert own is not None
        cells, odds = (texts[:, None] * shape[1] + labels).ravel(), np.log(scores / (1 - scores))
        # An unlikely topic gains nothing from the support for another.
        evidence = np.minimum(ODDS * odds + SUPPORT * own[:, None], odds)
        np.maximum.at(best.ravel(), cells, evidence.ravel())
        np.add.at(sums.ravel(), cells, np.sqrt(scores / scores.sum(axis=1, keepdims=True)).ravel())
        np.add.at(counts, texts, np.float32(1))
        np.add.at(support, texts, own)
    # The mean Bhattacharyya coefficient of two passages' topics.
    agreement = ((sums**2).sum(axis=1) - counts) / np.maximum(counts**2 - counts, 1)
    best += np.minimum(AGREEMENT * agreement + COUNT * np.log(counts) + BIAS, 0)[:, None]
    return sigmoid(best), support / counts


def raised(
    ranking: Ranking,
    long: np.ndarray,
    found: np.ndarray,
    support: np.ndarray,
    thresholds: np.ndarray,
) -> Ranking:
    """The ranking, with the `long` texts' scores as high as `pooled` found them."""
    labels, scores, bars = (np.array(array) for array in ranking[:3])
    higher = np.maximum(np.take_along_axis(found, labels[long], axis=1), scores[long])
    np.put_along_axis(found, labels[long], higher, axis=1)
    merits = -found - (found > thresholds)  # whatever passes must stay
    labels[long] = np.sort(np.argpartition(merits, labels.shape[1] - 1)[:, : labels.shape[1]])
    scores[long], bars[long] = np.take_along_axis(found, labels[long], 1), thresholds[labels[long]]
    if ranking.support is not None:
        ranking.support[long] = np.maximum(ranking.support[long], support)
    return Ranking(labels, scores, bars, ranking.support)
