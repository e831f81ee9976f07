"""The model file: safetensors, with one JSON description of how its arrays make a model.

Loading builds only the dataclasses in CLASSES and FITTED, so a file can never run code.
"""

import dataclasses
import re
import zlib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np
import orjson

from textcat.atomic import bears, check_replaceable, replacing
from textcat.errors import ModelError
from textcat.features.rows import Rows
from textcat.learners.fitted.scorer import Scorer
from textcat.learners.fitted.weights import WeightTable
from textcat.model.model import Model

FORMAT = 1
# What follows the header's length in every model file.
SIGNATURE = b'{"__metadata__":{"textcat":'
LONGEST_HEADER = 100_000_000

# Any other class is a learner's, such as RuleTree in FITTED's rule_tree.py.
FITTED = "textcat.learners.fitted"
CLASSES = {
    "Model": "textcat.model.model",
    "Limits": "textcat.model.assignment",
    "Familiarity": "textcat.features.familiarity",
    "TrackRecord": "textcat.model.review",
    "PrecisionCurve": "textcat.model.review",
    "Vectorizer": "textcat.features.vectorizer",
    "Recipe": "textcat.features.recipe",
    "Lexicon": "textcat.features.lexicon",
    "Embedding": "textcat.features.embedding",
    "Encoder": "textcat.features.encoder.encoder",
    "Scaler": "textcat.features.scaling",
    "Rows": "textcat.features.rows",
    "WeightTable": "textcat.learners.fitted.weights",
    "ReluNetwork": "textcat.learners.fitted.network",
    "Witnesses": "textcat.learners.fitted.signs",
    "LinearPath": "textcat.learners.fitted.signs",
    "LabelCorrections": "textcat.learners.fitted.decision_stage",
    "Judge": "textcat.learners.fitted.decision_stage",
}
DTYPES = {"BOOL": "?"} | {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "iuf" for size in (1, 2, 4, 8)
}
ACCEPTED = {float: int | float, bool: int}

Arrays = dict[str, np.ndarray]


def is_model(path: Path) -> bool:
    """Whether this is a model file, whole or not."""
    return path.is_file() and bears(path, SIGNATURE, offset=8)


def check_destination(path: Path) -> None:
    """Refuse a place where saving would fail, or would destroy something other than a model."""
    check_replaceable(path, "a textcat model", SIGNATURE, offset=8)


def save_model(model: Model, path: Path) -> None:
    from safetensors.numpy import save

    check_destination(path)
    arrays: Arrays = {}
    unchecked: list[str] = []
    description = {"format": FORMAT, "model": _describe(model, "model", arrays, unchecked)}
    description["unchecked"] = unchecked
    description["checksum"] = _checksum(description, arrays)
    with replacing(path) as draft:
        draft.write_bytes(save(arrays, {"textcat": _json(description).decode()}))


def load_model(path: Path, lazily: bool = False) -> Model:
    """`lazily` reads and checks weights only when they are used. That is for a short run alone,
    since nothing may write into the file meanwhile.
    """
    try:
        if not is_model(path):
            problem = "is not a textcat model" if path.exists() else "does not exist"
            raise ModelError(f"{path} {problem}; run `textcat train` or name a model with -m")
        # Mapped copy-on-write, because read-only arrays would have every loop compiled anew.
        content = np.memmap(path, mode="c") if lazily else np.fromfile(path, np.uint8)
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
    try:
        return _parse(content.data, path, lazily)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, error: Exception) -> ModelError:
    fault = " ".join(str(error)[:200].split())
    return ModelError(f"{path} is damaged ({fault}); restore it or train again")


def _parse(content: memoryview, path: Path, lazily: bool) -> Model:
    start = 8 + int.from_bytes(content[:8], "little")
    if start > min(len(content), LONGEST_HEADER):
        raise ValueError("it is cut short")
    header = orjson.loads(content[8:start])
    description = orjson.loads(header.pop("__metadata__")["textcat"])
    if description["format"] > FORMAT:
        raise ModelError(
            f"{path} was saved by a newer textcat (format {description['format']}; "
            f"this one reads {FORMAT}); upgrade textcat"
        )
    arrays: Arrays = {}
    for name, entry in header.items():
        first, last = entry["data_offsets"]
        if start + last > len(content):
            raise ValueError("it is cut short")
        stored = np.frombuffer(content, np.uint8, last - first, start + first)
        arrays[name] = stored.view(DTYPES[entry["dtype"]]).reshape(entry["shape"])
    checksum = description.pop("checksum")
    if checksum != _checksum(description, arrays):
        raise ValueError("its checksum is wrong")
    model = dataclasses.replace(_build(description["model"], arrays, lazily), identity=checksum)
    model.check_parts()
    return model


def _json(description: dict[str, Any]) -> bytes:
    return orjson.dumps(description, default=lambda number: number.item())


def _checksum(description: dict[str, Any], arrays: Arrays) -> str:
    checksum = zlib.crc32(_json(description))
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        if name not in description["unchecked"]:
            checksum = zlib.crc32(array.reshape(-1).data, checksum)
    return f"{checksum:08x}"


def _describe(value: Any, name: str, arrays: Arrays, unchecked: list[str]) -> Any:
    """JSON for `value`. Its arrays go to `arrays`, named by their place in the model."""
    if isinstance(value, np.ndarray):
        # safetensors saves an array that is not contiguous without complaint, and wrongly.
        arrays[name] = np.asarray(value, order="C")
        return {"array": name}
    if dataclasses.is_dataclass(value):
        fields = {}
        for field in dataclasses.fields(value):
            place = f"{name}.{field.name}"
            if field.metadata.get("checks_itself"):
                unchecked.append(place)
            if field.metadata.get("stored", True):
                fields[field.name] = _describe(getattr(value, field.name), place, arrays, unchecked)
        return {"class": type(value).__name__, "fields": fields}
    if isinstance(value, tuple):
        return [_describe(item, f"{name}.{i}", arrays, unchecked) for i, item in enumerate(value)]
    if isinstance(value, dict):
        return {"json": value}
    return value


def _build(described: Any, arrays: Arrays, lazily: bool) -> Any:
    if isinstance(described, list):
        return tuple(_build(item, arrays, lazily) for item in described)
    if not isinstance(described, dict):
        return described
    if "array" in described:
        return arrays[described["array"]]
    if "json" in described:
        return described["json"]
    kind = _class_named(described["class"])
    parts = {name: _build(item, arrays, lazily) for name, item in described["fields"].items()}
    for field in dataclasses.fields(kind):
        if field.name in parts and not _fits(parts[field.name], field.type):
            raise ValueError(f"its {field.name} is of the wrong type")
    built = kind(**parts)
    if isinstance(built, Rows) or (isinstance(built, WeightTable) and not lazily):
        built.check()
    return built


def _class_named(name: str) -> Any:
    module = CLASSES.get(name) or f"{FITTED}.{'_'.join(re.findall('[A-Z][a-z0-9]*', name)).lower()}"
    kind = getattr(import_module(module), name, None) if find_spec(module) else None
    if not (dataclasses.is_dataclass(kind) and kind.__module__ == module):
        raise ValueError(f"textcat knows no part named {name}")
    return kind


def _fits(value: Any, declared: Any) -> bool:
    if isinstance(declared, UnionType):
        return any(_fits(value, choice) for choice in get_args(declared))
    if get_origin(declared) is tuple:
        item_type = get_args(declared)[0]
        return isinstance(value, tuple) and all(_fits(item, item_type) for item in value)
    if isinstance(declared, str) or declared is Scorer:  # neither is a class to test against
        return dataclasses.is_dataclass(value)
    return isinstance(value, ACCEPTED.get(declared) or get_origin(declared) or declared)
