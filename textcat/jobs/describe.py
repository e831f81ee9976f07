"""The facts about a corpus or a model, as JSON."""

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any

from textcat.categorizer import Categorizer
from textcat.corpus.corpus import Corpus
from textcat.corpus.topics import TopicSet
from textcat.model.file import is_model

EXAMPLE_LENGTH = 75


def describe_corpus(corpus: Corpus) -> dict[str, Any]:
    sizes = Counter(map(len, corpus.labels))
    facts = {
        "kind": "corpus",
        "description": corpus.description,
        "notes": corpus.notes,
        "layouts": corpus.layouts,
        "documents": corpus.documents_read,
        "labelled": len(corpus),
        "training": len(corpus) - sum(corpus.in_test),
        "test": sum(corpus.in_test),
        "several_labels": len(corpus) - sizes[0] - sizes[1],
        "no_label": sizes[0],
        "details": corpus.details,
        "labels": dict(Counter(chain.from_iterable(corpus.labels)).most_common()),
        "names": _names(corpus.topics),
    }
    if corpus.texts:
        text = " ".join(corpus.texts[0][: 10 * EXAMPLE_LENGTH].split())[:EXAMPLE_LENGTH]
        text = text.encode(errors="replace").decode()
        facts["example"] = {"id": corpus.ids[0], "labels": corpus.labels[0], "text": text}
    return facts


def names_a_model(path: Path) -> bool:
    """A missing or broken `.textcat` file counts, so that its error is not about a corpus."""
    return is_model(path) or path.suffix == ".textcat"


def describe_model(categorizer: Categorizer) -> dict[str, Any]:
    """`thresholds` is empty for a learner whose threshold depends on the document."""
    model = categorizer.model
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
        "names": _names(model.topics),
        "thresholds": dict(zip(model.labels, thresholds, strict=False)),
        "min_labels": model.limits.least,
        "max_labels": model.limits.most,
    }


def _names(topics: TopicSet) -> dict[str, str]:
    return {id: topics.shown(id) for id, name in topics.names.items() if name}
