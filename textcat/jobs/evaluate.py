"""Measuring a model on a corpus."""

from collections.abc import Callable
from typing import NamedTuple

from textcat.corpus.corpus import Corpus
from textcat.errors import CorpusError
from textcat.evaluation.metrics import Tally
from textcat.features.inputs import inputs_of
from textcat.model.evaluate import Graded, grade, label_numbers
from textcat.model.fingerprint import fingerprint
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.parallel import Progress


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
    inputs = inputs_of(corpus)
    names, _ = label_numbers(model, corpus.labels)
    tally = Tally(len(names))
    for block in grade(model, inputs, corpus.labels, policy, jobs, progress):
        tally.add(block.truth, block.scores, block.assigned)
        if watch:
            watch(block)
    columns = {metric: values.tolist() for metric, values in tally.per_label().items()}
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
    trained = model.about.get("corpus", {})
    if trained.get("documents") == len(corpus) and trained["fingerprint"] == fingerprint(
        inputs, corpus.labels
    ):
        notes.append("The model was trained on these very documents: new ones will score lower.")
    order = sorted(range(len(names)), key=lambda label: -support[label])
    per_topic = {names[i]: {metric: values[i] for metric, values in columns.items()} for i in order}
    return Evaluation(tally.overall(), per_topic, notes)
