"""Which words to leave out."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from textcat.corpus.extract.decode import NotTextError, decode_text
from textcat.errors import TextcatError
from textcat.features.rows import Rows
from textcat.features.tokens import DIGIT, tokenize, word_keys
from textcat.installation import bundled

# A stop word tells a label if it goes with it nearly as closely as the label's best word does.
TELLING_SHARE = 0.8
LEAST_CORRELATION = 0.3
LEAST_EXAMPLES = 10


def read_stoplist(name: str, symbols: bool) -> list[str]:
    """The words of `smart` or of a file, spelled as the tokenizer will meet them."""
    path = bundled("stoplists/smart.txt") if name == "smart" else Path(name)
    try:
        text = path.read_text("ascii") if name == "smart" else decode_text(path.read_bytes())
    except OSError as error:
        raise TextcatError(
            f"{path}: {error.strerror}; --stoplist takes auto, smart, none or a file of words"
        ) from error
    except NotTextError as error:
        raise TextcatError(f"{path}: {error}; --stoplist takes a text file of words") from error
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    tokens = tokenize(lines, symbols)
    return sorted(set(tokens.spell(np.flatnonzero(tokens.kinds != DIGIT))))


def harmless(stoplist: Sequence[str], keys: np.ndarray, presence: Rows, targets: Rows) -> list[str]:
    """The stop-list without the words that tell this corpus's labels apart.

    `presence` is documents by the words with these `keys`.
    """
    stop_keys = word_keys(stoplist)
    telling = keys[_telling_words(presence, targets, np.isin(keys, stop_keys))]
    return list(compress(stoplist, ~np.isin(stop_keys, telling)))


def _telling_words(presence: Rows, targets: Rows, is_stop_word: np.ndarray) -> np.ndarray:
    """The columns of the stop words that are among the best signs of some label."""
    count = len(presence)
    words = presence.column_counts() / count
    labels = targets.column_counts() / count
    both = (targets.to_scipy().T @ presence.to_scipy()).tocoo()
    word, label = words[both.col], labels[both.row]
    spread = np.sqrt(word * (1 - word) * label * (1 - label))
    correlation = (both.data / count - word * label) / np.maximum(spread, 1e-9)
    best = np.zeros(targets.width)
    np.maximum.at(best, both.row, correlation)
    close = correlation >= np.maximum(TELLING_SHARE * best[both.row], LEAST_CORRELATION)
    return np.unique(both.col[close & is_stop_word[both.col] & (both.data >= LEAST_EXAMPLES)])
