"""Measuring a model on a corpus."""

from typing import NamedTuple

from textcat.corpus.corpus import Corpus
from textcat.errors import CorpusError
from textcat.features.inputs import inputs_of
from textcat.model.evaluate import tally_model
from textcat.model.fingerprint import fingerprint
from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.parallel import Progress


class Evaluation(NamedTuple):
    overall: dict[str, float]
    per_topic: dict[str, dict[str, float]]  # commonest first
    notes: list[str]


def evaluate_corpus(
    model: Model, corpus: Corpus, policy: Policy, jobs: int | None, progress: Progress
) -> Evaluation:
    inputs = inputs_of(corpus)
    names, tally = tally_model(model, inputs, corpus.labels, policy, jobs, progress)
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
