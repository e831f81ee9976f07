"""A topic model with many labels.

Label frequencies follow Zipf's law. Labels fall into themes, and those of one theme tend to occur
together and to share words. Most of a document's words are background, which holds topic words too.
"""

from collections.abc import Iterator

import numpy as np

from benchmarks.inputs.words import CHUNK, Document, coin_all, zipf_ranks

THEME_LABELS, THEME_WORDS, LABEL_WORDS = 25, 150, 20
TOPIC_VOCABULARY = (200, 40_000)  # the background's ranks from which topic words come
MORE_LABELS = 2.4  # drawn after the first, on average; some are repeats
SAME_THEME = 0.75
FROM_LABEL, FROM_THEME = 0.12, 0.10  # shares of a document's words
MEDIAN_WORDS = 100


def topic_documents(label_count: int, count: int) -> Iterator[Document]:
    random = np.random.default_rng(0)
    themes = -(-label_count // THEME_LABELS)
    theme_of = random.permutation(label_count) % themes
    odds = 1 / (np.arange(label_count) + 10)
    # Labels sorted by theme, so that a theme is one stretch of the running sum of the odds.
    order = np.argsort(theme_of, kind="stable")
    theme_of, running = theme_of[order], np.cumsum(odds[order]) / odds.sum()
    edges = np.append(0, running[np.cumsum(np.bincount(theme_of)) - 1])

    theme_words = random.integers(*TOPIC_VOCABULARY, (themes, THEME_WORDS))
    shape = (label_count, LABEL_WORDS)
    shared = theme_words[theme_of[:, None], random.integers(THEME_WORDS, size=shape)]
    own = random.integers(*TOPIC_VOCABULARY, shape)
    label_words = np.where(random.random(shape) < 0.5, shared, own)

    for done in range(0, count, CHUNK):
        size = min(CHUNK, count - done)
        counts = 1 + random.poisson(MORE_LABELS, size)
        starts = np.cumsum(counts) - counts
        places = random.random(counts.sum()) * running[-1]
        theme = np.repeat(theme_of[np.searchsorted(running, places[starts])], counts)
        near = random.random(len(places)) < SAME_THEME
        near[starts] = False
        places[near] = random.uniform(edges[theme[near]], edges[theme[near] + 1])
        labels = np.searchsorted(running, places)

        lengths = 5 + random.lognormal(np.log(MEDIAN_WORDS), 0.6, size).astype(int)
        total = lengths.sum()
        about = labels[np.repeat(starts, lengths) + random.integers(np.repeat(counts, lengths))]
        source = random.random(total)
        words = np.select(
            [source < FROM_LABEL, source < FROM_LABEL + FROM_THEME],
            [
                label_words[about, (LABEL_WORDS * random.random(total) ** 2).astype(int)],
                theme_words[theme_of[about], random.integers(THEME_WORDS, size=total)],
            ],
            zipf_ranks(random, total, 1.4, 20),
        )
        texts = np.split(coin_all(words), np.cumsum(lengths)[:-1])
        for text, some in zip(texts, np.split(labels, starts[1:]), strict=True):
            yield Document(" ".join(text), tuple(f"t{label}" for label in np.unique(some)))
