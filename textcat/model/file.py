"""The model file: safetensors, whose metadata holds a JSON description of the model.

Loading builds only the parts that `schema` lists, so a file can never run code.
"""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from textcat.atomic import bears, check_replaceable, replacing
from textcat.errors import DamagedWeightsError, ModelError
from textcat.model.model import Model
from textcat.model.schema import Arrays, decode, encode

FORMAT = 2
# What follows the header's length in every model file.
SIGNATURE = b'{"__metadata__":{"textcat":'
LONGEST_HEADER = 100_000_000

DAMAGE = (DamagedWeightsError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError)
DTYPES = {"BOOL": "?"} | {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "iuf" for size in (1, 2, 4, 8)
}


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
    description = {"format": FORMAT, "model": encode(model, "model", arrays)}
    # Quantized weights are checked row by row as they are read.
    description["unchecked"] = [name for name in arrays if name.endswith(".codes")]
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
    except DAMAGE as error:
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
    stored = description["model"]
    if description["format"] == 1:
        from textcat.model.migration import from_format_1

        stored = from_format_1(stored)
    model = decode(stored, arrays, lazily)
    return replace(model, identity=checksum, file_format=description["format"])


def _json(description: dict[str, Any]) -> bytes:
    return orjson.dumps(description, default=lambda number: number.item())


def _checksum(description: dict[str, Any], arrays: Arrays) -> str:
    checksum = zlib.crc32(_json(description))
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        if name not in description["unchecked"]:
            checksum = zlib.crc32(array.reshape(-1).data, checksum)
    return f"{checksum:08x}"
