"""Numbers and codes as they are written, such as 404, E11.9 and v2.

To the tokenizer all numbers look alike. These keys keep them apart, for the few that tell a label.
"""

from typing import Any

import numpy as np

from textcat.features.keys import BASE
from textcat.features.rows import Rows
from textcat.features.tokens import DIGIT, LETTER, Tokens
from textcat.loops import loop

# A code tells a label if chance would hardly bring them together so often, with all the pairs that
# are tried; and either most of its documents have the label, or the two are well correlated.
FALSE_FINDS = 0.05
LEAST_PRECISION, LEAST_CORRELATION = 0.8, 0.3
LEAST_LEAD = 0.15  # in correlation, over the best word


def code_keys(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """The keys, text by text; and where each text's keys start, then where the last ones end.

    Each run of digits has one. So has each beginning of a compound, once it has a digit:
    `E11.9` gives `11`, `e11`, `9` and `e11.9`.
    """
    keys, starts = np.empty(2 * len(tokens.keys), np.uint64), np.zeros_like(tokens.firsts)
    spans = tokens.firsts, tokens.starts, tokens.ends, tokens.kinds
    _find_codes(*spans, tokens.codes, keys, starts)
    return keys[: starts[-1]], starts


@loop
def _find_codes(
    firsts: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    characters: np.ndarray,
    keys: np.ndarray,
    key_starts: np.ndarray,
) -> None:
    total = 0
    for text in range(len(firsts) - 1):
        opening = read = 0  # where the compound starts, and how far `compound` has read it
        compound = np.uint64(1)  # not 0, or a lone "0" would be the key of every number
        for token in range(firsts[text], firsts[text + 1]):
            start, end = starts[token], ends[token]
            joined = False
            if token > firsts[text] and min(kinds[token], kinds[token - 1]) >= LETTER:
                gap, sign = start - ends[token - 1], characters[start - 1]
                joins = gap == 1 and (ord("-") <= sign <= ord("/") or sign == ord("_"))
                joined = (gap == 0 or joins) and max(kinds[token], kinds[token - 1]) <= DIGIT
            if not joined:
                opening, read, compound = start, start, np.uint64(1)
            if kinds[token] != DIGIT and read == opening:
                continue
            for place in range(read, end):
                compound = (compound + np.uint64(characters[place])) * BASE
            keys[total], read = compound, end
            total += 1
            if joined and kinds[token] == DIGIT:
                keys[total] = np.uint64(1)
                for place in range(start, end):
                    keys[total] = (keys[total] + np.uint64(characters[place])) * BASE
                total += 1
        key_starts[text + 1] = total


def telling_codes(presence: Rows, targets: Rows) -> np.ndarray:
    """The columns of `presence`, documents by codes, that tell some label."""
    count, both = len(presence), (targets.to_scipy().T @ presence.to_scipy()).tocoo()
    shared = both.data >= 2
    columns, together = both.col[shared], both.data[shared].astype(np.float64)
    code, label = presence.column_counts()[columns], targets.column_counts()[both.row[shared]]
    # Half the G statistic of the two-by-two table is about minus the log of its p-value.
    cells = np.array([together, code - together, label - together, count - code - label + together])
    expected = np.array(
        [x * y / count for x in (code, count - code) for y in (label, count - label)]
    )
    expected = np.maximum(expected, 1e-9)
    surprise = (cells * np.log(np.maximum(cells, 1e-9) / expected)).sum(axis=0)
    correlation = (together - expected[0]) / np.sqrt(expected[0] * expected[3])
    sure = (surprise > np.log(max(len(columns), 1) / FALSE_FINDS)) & (correlation > 0)
    strong = (together >= LEAST_PRECISION * code) | (correlation >= LEAST_CORRELATION)
    return np.unique(columns[sure & strong])


def tell_more(codes: Rows, words: Rows, targets: Rows) -> bool:
    """Whether, for some label, the `codes` that tell it are together a better guide than its best
    word. If not, they are not worth the time that looking for them takes.
    """
    labels, sizes = targets.to_scipy(), targets.column_counts()

    def correlations(presence: Any) -> Any:
        both = (labels.T @ presence).tocoo()
        own, size = presence.sum(axis=0)[both.col], sizes[both.row]
        spread = np.sqrt(own * size * (1 - own / len(targets)) * (1 - size / len(targets)))
        both.data = (both.data - own * size / len(targets)) / np.maximum(spread, 1e-9)
        return both

    found = codes.to_scipy()
    telling = (labels.T @ found).multiply(1 / np.maximum(found.sum(axis=0), 1)) >= 0.5
    together = correlations(
        (found @ telling.T.astype(np.float32) > 0).astype(np.float32)
    ).diagonal()
    best = correlations(words.to_scipy()).max(axis=1).toarray().ravel()
    # The lead must be beyond chance, which counts for more in a small label.
    return bool((together - best > LEAST_LEAD + 0.5 / np.sqrt(np.maximum(sizes, 1))).any())
