"""Telling one corpus from another without keeping any of it."""

import hashlib
from collections.abc import Sequence

import orjson

from textcat.features.inputs import Inputs
from textcat.features.rows import Rows
from textcat.parallel import slices


def fingerprint(inputs: Inputs, labels: Sequence[Sequence[str]]) -> str:
    digest = hashlib.sha256(orjson.dumps([sorted(some) for some in labels]))
    if isinstance(inputs, Rows):
        for array in (inputs.starts, inputs.columns, inputs.values):
            digest.update(array.data)
    else:
        for part in slices(len(inputs), 1000):
            digest.update("\0".join([*inputs[part], ""]).encode("utf-8", "surrogatepass"))
    return digest.hexdigest()
