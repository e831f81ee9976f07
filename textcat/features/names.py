"""Where a label's own name shows in a text."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from textcat.features.lexicon import STOPPED, Lexicon
from textcat.features.rows import Rows
from textcat.features.tokens import LETTER, UNSPACED, tokenize
from textcat.features.vectorizer import LEAD, WORDS, Vectorizer, feature_keys

# Names are often cut short ("acq", "alum"), so a longer word that begins with one counts too.
SHORTEST_PREFIX = 3
MOST_COMPLETIONS = 30

NameTerms = list[list[np.ndarray]]
"""For each label, for each word of its name, the terms that stand for it: its own first."""


def name_terms(names: Sequence[str], words: Sequence[str], lexicon: Lexicon) -> NameTerms:
    """`words` are the corpus's, for completing names that are cut short."""
    tokens = tokenize(names)
    places = np.flatnonzero(
        np.isin(tokens.kinds, (LETTER, UNSPACED)) & (lexicon.terms_of(tokens) != STOPPED)
    )
    ordered = sorted(words)
    families = tokenize([" ".join(_family(word, ordered)) for word in tokens.spell(places)])
    split = np.split(lexicon.terms_of(families), np.cumsum(families.counts))
    found: NameTerms = [[] for _ in names]
    for label, terms in zip(tokens.owners()[places].tolist(), split, strict=False):
        found[label].append(terms[terms != STOPPED])
    return found


def _family(word: str, ordered: Sequence[str]) -> list[str]:
    first = bisect_left(ordered, word)
    last = bisect_left(ordered, word + "\U0010ffff")
    if len(word) < SHORTEST_PREFIX or last - first > MOST_COMPLETIONS:
        return [word]
    return [word, *ordered[first:last]]


def name_cues(found: NameTerms, vectorizer: Vectorizer) -> Rows:
    """Features by three runs of labels: the share of a label's name that a feature shows.

    The runs are for the name's own words, for their completions, and for either in the lead.
    """
    from scipy import sparse

    keys, slots, shares = [np.zeros(0, np.uint64)], [], []
    for label, parts in enumerate(found):
        for terms in parts:
            others = np.setdiff1d(terms, terms[:1])
            runs = ((WORDS, terms[:1]), (WORDS, others), (LEAD, np.unique(terms)))
            for run, (block, members) in enumerate(runs):
                keys.append(feature_keys(block, members))
                slots += [run * len(found) + label] * len(members)
                shares += [1 / len(parts)] * len(members)
    columns = vectorizer.index.find(np.concatenate(keys))
    known = columns >= 0
    cells = (columns[known], np.array(slots, int)[known])
    shape = (vectorizer.width, 3 * len(found))
    return Rows.from_matrix(sparse.coo_array((np.array(shares)[known], cells), shape))
