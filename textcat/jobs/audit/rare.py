"""Labels with too few training documents to be learned."""

from collections import Counter, defaultdict
from difflib import get_close_matches
from itertools import chain

from textcat.corpus.corpus import Corpus
from textcat.corpus.wording import counted
from textcat.jobs.audit.findings import Finding

LEAST_EXAMPLES = 5
# A rare label may be a misspelling of one of this many common ones.
SPELLINGS, LIKENESS = 300, 0.8


def find_rare_labels(corpus: Corpus) -> list[Finding]:
    """Probable misspellings first, and then the rarest."""
    counts = Counter(chain.from_iterable(corpus.training_part().labels))
    carriers = defaultdict(list)
    for document, labels in enumerate(corpus.labels):
        for label in labels:
            if counts[label] < LEAST_EXAMPLES:
                carriers[label].append(document)
    # Codes differ by one digit on purpose.
    common = [
        label
        for label, count in counts.most_common(SPELLINGS)
        if count >= LEAST_EXAMPLES and not any(map(str.isdigit, label))
    ]
    found = []
    for label in sorted(carriers, key=lambda label: (counts[label], label)):
        reason = f"'{label}' has {counted(counts[label], 'training document')}"
        meant = next(iter(get_close_matches(label, common, 1, LIKENESS)), None)
        reason += f", and is spelled like '{meant}'" if meant else ""
        found.append(Finding("rare", carriers[label], reason, label, meant))
    return sorted(found, key=lambda finding: finding.suggestion is None)
