import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textcat.corpus.topics import TopicSet
from textcat.learners.ranking import Ranking
from textcat.model.hierarchy import Family, under_ancestors

TOPICS = TopicSet(dict.fromkeys("abcde", ""), parents={"b": ["a"], "c": ["b", "e"], "d": ["a"]})
tenths = st.lists(st.integers(1, 9), min_size=5, max_size=5)


@given(tenths, tenths)
def test_a_label_that_passes_brings_its_ancestors(scores, thresholds):
    scores, thresholds = np.float32([scores]) / 10, np.float32([thresholds]) / 10 + 0.05
    ranking = under_ancestors(Ranking.of(scores, thresholds), Family.of("abcde", TOPICS).matrix)
    before, after = (
        {label for label, passes in zip("abcde", mask[0], strict=True) if passes}
        for mask in (scores > thresholds, ranking.scores > ranking.thresholds)
    )
    assert before <= after >= {up for label in after for up in TOPICS.ancestors(label)}
