"""The rows of a review table, for CSV and XLSX alike."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from textcat.corpus import review_table
from textcat.corpus.options import DEFAULTS
from textcat.corpus.tables.formats import open_raw_table
from textcat.corpus.tables.records import as_text
from textcat.corpus.tables.table import Table
from textcat.errors import CorpusError, OutputError
from textcat.jobs.label.batches import Items
from textcat.jobs.label.inputs import Input
from textcat.jobs.label.outputs.output import Output
from textcat.model.results import Result


class Sheet(Output):
    def __init__(self, inputs: Sequence[Input]) -> None:
        tables = [given for given in inputs if isinstance(given, Table)]
        self.theirs = list(dict.fromkeys(name for table in tables for name in table.all_columns()))
        self.ours = review_table.our_columns(self.theirs)
        id_columns = {table.layout.id_column or "" for table in tables}
        if len(tables) == len(inputs) and [name.casefold() for name in id_columns] == ["id"]:
            del self.ours["id"]
        self.columns = [*self.theirs, *self.ours.values()]

    def rows(self, items: Items, results: Sequence[Result]) -> Iterator[list[Any]]:
        for id, text, cells, source, result in zip(
            items.ids, items.texts, items.cells, items.sources, results, strict=True
        ):
            labels = review_table.labels_to_cell(result.labels)
            ours = {
                "id": id,
                "status": result.status,
                "predicted": labels,
                "labels": labels,
                "scores": "; ".join([f"{top.label} {top.score:.3f}" for top in result.topics]),
                "reason": result.reason,
                "source": source,
                "hash": review_table.text_hash(text) if text else None,
            }
            yield [*map(cells.get, self.theirs), *map(ours.get, self.ours)]

    def is_earlier_output(self, path: Path) -> bool:
        return is_review_table(path)


def is_review_table(path: Path) -> bool:
    """Raises OutputError for one that holds corrections, since it is about to be replaced."""
    try:
        source = open_raw_table(path, DEFAULTS)
        header = source.columns or ()
        places = review_table.find_columns(header)
        if places is None:
            return False
        names = [header[places[name]] for name in ("predicted", "labels", "confirmed")]
        rows = ([as_text(row.get(name)) for name in names] for row in source.well_formed())
        corrected = any(review_table.is_truth(*row) for row in rows)
    except CorpusError:
        return False
    if corrected:
        raise OutputError(
            f"{path} holds corrections, which would be lost; choose another name, or delete it"
        )
    return True


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)
