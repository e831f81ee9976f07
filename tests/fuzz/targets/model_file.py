"""Model files. Two bytes choose a released model and a kind of damage; each next four, one edit.

Plain damage must be refused, or change no answer. A forgery, whose checksum is made right again,
may answer anything, but must be refused or classify without a crash.
"""

import copy
import json
import struct
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from textcat import Categorizer, loops
from textcat.model.file import _checksum

MODELS = sorted((Path(__file__).parents[2] / "released").glob("*/*.textcat"))
TEXTS = ["Wheat and grain exports rose, and the bank said that crude oil prices fell 5 pct.", "zq"]
VALUES = [None, True, 0, 1, -1, 2, 1000, 2**31, 2**63, 0.5, -1e300, "", "a", [], [1], {"json": {}}]
ARRAY_EDITS = [
    *(lambda array, _, kind=kind: array.astype(kind) for kind in ("?", "i1", "i4", "u8", "f2")),
    lambda array, n: array[: n % 3],
    lambda array, n: array[1:],
    lambda array, n: array[..., 1:],
    lambda array, n: array[None],
    lambda array, n: array[0],
    lambda array, n: array[::-1],
    lambda array, n: array.T,
    lambda array, n: np.concatenate([array, array]),
    lambda array, n: np.full_like(array, np.array(n - 8)),
    lambda array, n: array + np.array(n - 8).astype(array.dtype),
    lambda array, n: array * np.array(2 ** (4 * n)).astype(array.dtype),
]
SEEDS = [bytes([model, kind, 0, 9, 0, 1]) for model in range(len(MODELS)) for kind in range(4)]


def check(data):
    if len(data) < 2:
        return
    source, kind = MODELS[data[0] % len(MODELS)], data[1] % 4
    edits = [struct.unpack_from(">HBB", data, at) for at in range(2, min(len(data) - 3, 18), 4)]
    content, description, arrays = opened(source)
    with np.errstate(all="ignore"):
        try:
            if kind == 0:
                content = with_bytes_changed(content, edits)
            elif kind == 1:
                content = with_header_forged(content, edits)
            else:
                content = with_parts_forged(copy.deepcopy(description), dict(arrays), edits)
        except Exception:  # these edits make no file
            return
        path = Path("fuzzed.textcat")
        path.unlink(missing_ok=True)
        path.write_bytes(content)
        found = answers(path)
    assert kind or found == true_answers(source)


def answers(path):
    # Python's loops raise IndexError where compiled ones would read out of bounds.
    with loops.running("in Python"):
        results = Categorizer.load(path).classify(TEXTS, precision=0.8)
    assert all(isinstance(label, str) for result in results for label in result.labels)
    return results


true_answers = cache(answers)


@cache
def opened(path):
    content = path.read_bytes()
    header = json.loads(content[8 : header_end(content)])
    return content, json.loads(header["__metadata__"]["textcat"]), load(content)


def header_end(content):
    return 8 + int.from_bytes(content[:8], "little")


def with_bytes_changed(content, edits):
    changed = bytearray(content)
    for place, block, byte in edits:
        span = header_end(content) if block % 4 else len(content)
        changed[(block // 4 << 16 | place) % span] = byte
    return bytes(changed)


def with_header_forged(content, edits):
    content = with_bytes_changed(content, [(place, 1, byte % 128) for place, _, byte in edits])
    description = json.loads(
        json.loads(content[8 : header_end(content)])["__metadata__"]["textcat"]
    )
    return signed(description, load(content))


def with_parts_forged(description, arrays, edits):
    for place, way, amount in edits:
        if way % 2:
            name = sorted(arrays)[place % len(arrays)]
            edit = ARRAY_EDITS[way // 2 % len(ARRAY_EDITS)]
            arrays[name] = np.array(edit(arrays[name], amount % 16), order="C")
            continue
        slots = list(slots_of(description))
        holder, key = slots[place % len(slots)]
        if way % 8 == 0:
            del holder[key]
        elif way % 8 == 2:
            other, other_key = slots[amount % len(slots)]
            holder[key] = copy.deepcopy(other[other_key])
        else:
            holder[key] = copy.deepcopy(VALUES[amount % len(VALUES)])
    return signed(description, arrays)


def slots_of(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list) and key not in ("settings", "held_out"):
            yield from slots_of(value)


def signed(description, arrays):
    description.pop("checksum", None)
    with suppress(KeyError, TypeError):
        description["checksum"] = _checksum(description, arrays)
    return save(arrays, {"textcat": json.dumps(description)})
