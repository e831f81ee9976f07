"""What a worker does with one batch: read, classify, render."""

from dataclasses import dataclass
from typing import NamedTuple

from textcat.jobs.label.batches import Batch
from textcat.jobs.label.outputs.output import Output
from textcat.jobs.label.tally import Tally
from textcat.model.model import Model
from textcat.model.policy import Policy


@dataclass(frozen=True)
class Labeller:
    model: Model
    policy: Policy
    output: Output


class Piece(NamedTuple):
    """One batch's part of the output."""

    fingerprint: str
    data: bytes
    tally: Tally


def label_batch(labeller: Labeller, batch: Batch) -> Piece:
    items = batch.read()
    results = []
    if len(items.inputs):
        results = labeller.model.classify(items.inputs, labeller.policy, jobs=1)
    for place, result in items.unread.items():
        results.insert(place, result)
    data = labeller.output.render(items, results)
    return Piece(batch.fingerprint(), data, Tally.of(items.ids, results))
