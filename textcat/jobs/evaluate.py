"""Measuring a model on a corpus."""

from collections.abc import Callable
from typing import NamedTuple

from textcat.corpus.corpus import Corpus
from textcat.errors import CorpusError
from textcat.features.inputs import fingerprint, inputs_of
from textcat.model.evaluate import Graded, label_numbers, measure
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.progress import Progress

# On this many documents, under this share of the held-out error is too good to be true.
TELLING_DOCUMENTS, SUSPECT_ERROR = 100, 1 / 3


class Evaluation(NamedTuple):
    overall: dict[str, float]
    per_topic: dict[str, dict[str, float]]  # commonest first
    notes: list[str]

    def topics_seen(self) -> dict[str, dict[str, float]]:
        """Those that are true of some document, or were assigned to one."""
        return {
            name: row for name, row in self.per_topic.items() if row["support"] or row["predicted"]
        }


def evaluate_corpus(
    model: Model,
    corpus: Corpus,
    policy: Policy,
    jobs: int | None,
    progress: Progress,
    watch: Callable[[Graded], None] | None = None,
) -> Evaluation:
    """`watch` is shown each block of documents as it is graded."""
    names, _ = label_numbers(model, corpus.labels)
    metrics = measure(model, inputs_of(corpus), corpus.labels, policy, jobs, progress, watch)
    columns = {metric: values.tolist() for metric, values in metrics.per_label().items()}
    support, known = columns["support"], len(model.labels)
    if any(support[known:]) and not any(support[:known]):
        raise CorpusError(
            f"the corpus's labels, such as '{names[known]}', are none of the model's, such as "
            f"'{names[0]}'; check -m and --label-column"
        )
    notes = []
    if unknown := names[known:]:
        listed = ", ".join(unknown[:5]) + (", ..." if len(unknown) > 5 else "")
        notes.append(f"Topics that the model does not know count as missed: {listed}")
    overall = metrics.overall()
    if doubt := _doubt_of_novelty(model, corpus, overall["micro_f1"]):
        notes.append(doubt)
    order = sorted(range(len(names)), key=lambda label: -support[label])
    per_topic = {names[i]: {metric: values[i] for metric, values in columns.items()} for i in order}
    return Evaluation(overall, per_topic, notes)


def _doubt_of_novelty(model: Model, corpus: Corpus, micro_f1: float) -> str | None:
    """A note if the model was, or seems to have been, trained on this corpus."""
    trained = model.about.get("corpus", {})
    if trained.get("documents") == len(corpus) and trained["fingerprint"] == fingerprint(
        inputs_of(corpus), corpus.labels
    ):
        return "The model was trained on these very documents: new ones will score lower."
    expected = (model.about.get("held_out") or {}).get("micro_f1", 1)
    if len(corpus) >= TELLING_DOCUMENTS and 1 - micro_f1 < SUSPECT_ERROR * (1 - expected):
        return (
            f"This is far above the model's held-out micro-F1 of {expected:.2f}: "
            "if it was trained on these documents, new ones will score lower."
        )
    return None
