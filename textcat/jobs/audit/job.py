"""A whole audit of one corpus."""

import numpy as np

from textcat.corpus.corpus import Corpus
from textcat.errors import CorpusError
from textcat.features.inputs import inputs_of, take_inputs
from textcat.jobs.audit.copies import find_conflicts, find_copies, find_leaks
from textcat.jobs.audit.findings import Audit, Finding
from textcat.jobs.audit.mislabels import find_mislabels
from textcat.jobs.audit.rare import find_rare_labels
from textcat.progress import Progress, no_progress
from textcat.training.settings import Settings
from textcat.training.train import fit


def audit_corpus(
    corpus: Corpus, seed: int = 0, jobs: int | None = None, progress: Progress = no_progress
) -> Audit:
    """Test documents are audited too: their wrong labels distort every measurement."""
    notes = []
    try:
        mislabels = _mislabels(corpus, seed, jobs, progress)
    except CorpusError as error:
        mislabels = []
        notes.append(f"Wrong and missing labels were not looked for: {error}")
    progress("Looking for copies", 0, None)
    copies = find_copies(corpus)
    conflicts, leaks = find_conflicts(corpus, copies), find_leaks(corpus, copies)
    return Audit(corpus, mislabels, conflicts, leaks, find_rare_labels(corpus), notes)


def _mislabels(corpus: Corpus, seed: int, jobs: int | None, progress: Progress) -> list[Finding]:
    inputs, settings = inputs_of(corpus), Settings(seed=seed)
    model, answers, data = fit(
        inputs, corpus.labels, settings, held_out=len(corpus), jobs=jobs, progress=progress
    )
    assert answers is not None
    found = find_mislabels(answers, data.targets, model.labels)
    # Of a text with no known word, the model says only which labels are common.
    suspects = np.array([finding.documents[0] for finding in found], int)
    known = model.features(take_inputs(inputs, suspects)).known
    return [finding for finding, judged in zip(found, known, strict=True) if judged]
