"""JSON Lines: textcat's fields, then the user's."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from textcat.jobs.label.batches import Items
from textcat.jobs.label.inputs import Input
from textcat.jobs.label.outputs.output import Output
from textcat.model.results import Result

FIELDS = ("status", "labels", "reason", "topics")


class JsonLines(Output):
    def __init__(self, inputs: Sequence[Input]) -> None:
        # Ids from different inputs may be the same.
        self.with_source = len(inputs) > 1
        self.fields = frozenset([*FIELDS, "source"] if self.with_source else FIELDS)

    def render(self, items: Items, results: Sequence[Result]) -> bytes:
        lines, sources = [], iter(items.sources)
        for id, cells, result in zip(items.ids, items.cells, results, strict=True):
            row = result.as_json(id)
            if self.with_source:
                row["source"] = next(sources)
            if cells.get("id", id) is not id or not self.fields.isdisjoint(cells):
                cells = self._renamed(cells, id)
            row.update(cells)
            lines.append(json_line(row))
        return b"".join(lines)

    def _renamed(self, cells: dict[str, Any], id: Any) -> dict[str, Any]:
        renamed = {}
        for name, value in cells.items():
            if name in self.fields or (name == "id" and value is not id):
                while name in cells:
                    name = f"input_{name}"
            renamed[name] = value
        return renamed

    def is_earlier_output(self, path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(6) == b'{"id":' and b'"topics":[' in file.readline(2**20)


def json_line(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=str, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # a huge integer, half a surrogate pair, or very deep nesting
        return json.dumps(value, default=str, separators=(",", ":")).encode() + b"\n"
