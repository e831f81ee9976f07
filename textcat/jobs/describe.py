"""The facts about a corpus or a model, as JSON."""

from collections import Counter
from itertools import chain
from typing import Any

from textcat.corpus.corpus import Corpus
from textcat.model.model import Model

EXAMPLE_LENGTH = 75


def describe_corpus(corpus: Corpus) -> dict[str, Any]:
    sizes = Counter(map(len, corpus.labels))
    facts = {
        "kind": "corpus",
        "description": corpus.description,
        "notes": corpus.notes,
        "documents": corpus.documents_read,
        "labelled": len(corpus),
        "training": len(corpus) - sum(corpus.in_test),
        "test": sum(corpus.in_test),
        "several_labels": len(corpus) - sizes[0] - sizes[1],
        "no_label": sizes[0],
        "details": corpus.details,
        "labels": dict(Counter(chain.from_iterable(corpus.labels)).most_common()),
    }
    if corpus.texts:
        text = " ".join(corpus.texts[0][: 10 * EXAMPLE_LENGTH].split())[:EXAMPLE_LENGTH]
        text = text.encode(errors="replace").decode()
        facts["example"] = {"id": corpus.ids[0], "labels": corpus.labels[0], "text": text}
    return facts


def describe_model(model: Model) -> dict[str, Any]:
    """`thresholds` is empty for a learner whose threshold depends on the document."""
    about = dict(model.about)
    corpus = about.pop("corpus")
    own = model.scorer.label_thresholds
    thresholds = [] if own is None else own.astype(float).round(6).tolist()
    return {
        "kind": "model",
        "format": model.file_format,
        **about,
        **corpus,
        "labels": dict(Counter(corpus["labels"]).most_common()),
        "thresholds": dict(zip(model.labels, thresholds, strict=False)),
        "min_labels": model.limits.least,
        "max_labels": model.limits.most,
    }
