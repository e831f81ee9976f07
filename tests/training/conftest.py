import random
import string

import pytest


@pytest.fixture(scope="session")
def invent():
    """Texts of made-up words: each label has a few of its own, among words that all share."""

    def invent(labels, seed=0, alphabet=string.ascii_lowercase, gap=" ", own=3, shared=5):
        def words_of(name, count):
            rng = random.Random(name)
            return ["".join(rng.choices(alphabet, k=5)) for _ in range(count)]

        rng, filler, texts = random.Random(seed), words_of("", 200), []
        for some in labels:
            words = [word for name in some for word in rng.choices(words_of(name, 6), k=own)]
            words += rng.choices(filler, k=shared)
            texts.append(gap.join(rng.sample(words, len(words))))
        return texts

    return invent
