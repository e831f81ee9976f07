"""A whole audit of one corpus."""

from dataclasses import replace

import numpy as np

from textcat.corpus.corpus import Corpus
from textcat.errors import CorpusError
from textcat.evaluation.copies import duplicate_groups
from textcat.features.inputs import inputs_of
from textcat.features.vectorizer import Vectorizer
from textcat.jobs.audit.copies import Copies
from textcat.jobs.audit.findings import Audit
from textcat.jobs.audit.labels import find_mislabels, find_rare_labels
from textcat.progress import Progress, no_progress
from textcat.training.settings import Settings
from textcat.training.train import fit


def audit_corpus(
    corpus: Corpus, seed: int = 0, jobs: int | None = None, progress: Progress = no_progress
) -> Audit:
    """Test documents are audited too: their wrong labels distort every measurement."""
    inputs, settings = inputs_of(corpus), Settings(seed=seed)
    mislabels, wordings, notes = [], None, []
    try:
        model, answers, data = fit(
            inputs, corpus.labels, settings, held_out=len(corpus), jobs=jobs, progress=progress
        )
    except CorpusError as error:
        notes.append(f"Wrong and missing labels were not looked for: {error}")
    else:
        assert answers is not None
        mislabels = find_mislabels(answers, data.targets, model.labels, corpus.topics.shown)
        if isinstance(model.featurizer, Vectorizer):
            words = model.featurizer.words_of(data.rows)
            # Of a text with no known word, the model says only which labels are common.
            known = words.lengths() > 0
            mislabels = [finding for finding in mislabels if known[finding.documents[0]]]
            wordings = duplicate_groups(replace(words, values=np.ones_like(words.values)))
    progress("Looking for copies", 0, None)
    copies, rare = Copies(corpus, wordings, jobs), find_rare_labels(corpus)
    return Audit(
        corpus, mislabels, copies.conflicts(), copies.leaks(), rare, copies.groups(), notes
    )
